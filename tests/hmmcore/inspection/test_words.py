import math

import pytest

from hmmcore import Settings, train
from hmmcore.inspection.words import explain


@pytest.fixture(scope="module")
def model(sample_sentences):
    return train(sample_sentences, Settings(whole_words=50))


def test_a_kept_word_is_its_counts_plus_the_guess(model, sample_sentences):
    why = explain(model, "the")
    count = sum(pair == ("the", "DET") for sentence in sample_sentences for pair in sentence)
    assert why.own["DET"] == count
    total = sum(why.own.values()) + 1
    expected = {tag: (why.own.get(tag, 0) + guess) / total for tag, guess in why.stand_in.items()}
    assert why.inside.shares == pytest.approx(expected, rel=1e-4)
    assert list(why.inside.scores) == ["DET"]


def test_a_discarded_word_is_known_but_guessed(model, sample_sentences):
    reports = (explain(model, word) for sentence in sample_sentences for word, _ in sentence)
    why = next(each for each in reports if not each.own)
    assert why.rank
    assert why.inside.shares == pytest.approx(why.stand_in, rel=1e-4)
    assert explain(model, "zorbling").rank is None


def test_a_first_word_borrows_from_its_other_casing(model):
    why = explain(model, "THE")
    assert why.opening.shares["DET"] > why.inside.shares["DET"]


def test_a_seen_word_keeps_to_its_own_tags_of_its_ending():
    corpus = [[("cafés", "N"), ("blés", "N"), ("clés", "V"), ("sun", "N")]]
    why = explain(train(corpus, Settings("paper", 0, 2, "A")), "cafe\u0301s")
    assert (why.rank, why.own, why.ending, why.stand_in) == (2, {}, "és", {"N": 2, "V": 1})
    assert why.inside.scores == pytest.approx({"N": math.log(2 / 3)}, abs=1e-3)
