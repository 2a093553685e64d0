import numpy as np
import pytest

from hmmcore.evaluation.bootstrap import paired_gain


def test_the_interval_is_that_of_the_paired_differences():
    # Leads of +1, -1 and 0 in 30%, 10% and 60% of sentences: mean 0.2, deviation 0.6.
    leads = np.repeat([1, -1, 0], [3000, 1000, 6000])
    baseline = np.random.default_rng(1).integers(1, 10, len(leads))
    gain = paired_gain(baseline + leads, baseline, np.full(len(leads), 10))
    margin = 1.96 * 0.6 / 100 / 10
    assert gain == pytest.approx((0.02, 0.02 - margin, 0.02 + margin), abs=margin / 20)


def test_the_words_of_a_sentence_are_drawn_together():
    words, baseline = np.full(20, 50), np.zeros(20, int)
    gain = paired_gain(np.append(50, baseline[1:]), baseline, words)
    assert (gain.value, gain.low) == (0.05, 0)


def test_order_and_unscored_sentences_change_nothing():
    counts = np.random.default_rng(2).integers((0, 0, 5), (5, 5, 9), (50, 3))
    padded = np.concatenate([counts[::-1], np.zeros((9, 3), int)])
    assert paired_gain(*counts.T) == paired_gain(*padded.T)
