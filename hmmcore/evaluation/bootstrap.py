"""The paired bootstrap over sentences: how much of one tagger's lead over another may be chance."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I64

RESAMPLES = 10_000
CONFIDENCE = 0.95
_AT_ONCE = 500


class Gain(NamedTuple):
    """A difference in accuracy and its percentile interval, as fractions of 1."""

    value: float
    low: float
    high: float


def paired_gain(correct: I64, baseline: I64, words: I64) -> Gain:
    """From each sentence's correct words under two taggers, and its scored words.

    Sentences of equal lead and length are interchangeable, so a resample is one multinomial draw
    over those kinds. Its cost does not follow the text's size, nor its result the text's order.
    """
    sentences = np.stack([correct - baseline, words], axis=1)[words > 0]
    kinds, sizes = np.unique(sentences, axis=0, return_counts=True)
    random, shares = np.random.default_rng(0), sizes / len(sentences)
    draws = (
        random.multinomial(len(sentences), shares, _AT_ONCE) for _ in range(RESAMPLES // _AT_ONCE)
    )
    leads, lengths = np.concatenate([draw @ kinds for draw in draws]).T
    low, high = np.quantile(leads / lengths, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    lead, length = sizes @ kinds
    return Gain(float(lead / length), float(low), float(high))
