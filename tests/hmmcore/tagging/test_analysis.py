import math

import pytest

from hmmcore import Settings, Tagger, train
from hmmcore.errors import InputError, SettingsError

WORDS = ["The", "blorf", "runs", "."]


@pytest.fixture(scope="module")
def tagger(sample_sentences):
    return Tagger(train(sample_sentences))


def test_an_analysis_has_the_plain_tags_and_never_certainty(tagger):
    found = tagger.analyze(WORDS)
    assert list(zip(found.words, found.tags, strict=True)) == tagger.tag(WORDS)
    assert all(0 < confidence < 1 for confidence in found.confidences)
    assert found.unknown[:2] == [False, True]
    assert found.n_best == []


def test_the_sequences_that_have_a_tag_add_up_to_its_confidence(tagger):
    found = tagger.analyze(["The", "blorf"], n_best=100)
    assert 1 < len(found.n_best) < 100
    assert found.n_best[0].tags == found.tags
    agreeing = sum(each.probability for each in found.n_best if each.tags[1] == found.tags[1])
    assert agreeing == pytest.approx(found.confidences[1], abs=0.01)


def test_many_sentences_give_what_each_gives_alone(tagger, monkeypatch):
    monkeypatch.setattr("hmmcore.decoding.engine._WORDS_AT_ONCE", 3)
    sentences, fixed = [WORDS, [], WORDS[1:], WORDS * 3], [None, {}, {0: "ADV"}, {5: "DET"}]
    alone = [tagger.analyze(w, n_best=3, fixed=f) for w, f in zip(sentences, fixed, strict=True)]
    assert tagger.analyze_sents(sentences, n_best=3, fixed=fixed) == alone
    assert (alone[2].tags[0], alone[3].tags[5]) == ("ADV", "DET")
    assert tagger.analyze_sents([]) == []


def test_a_fixed_tag_holds_for_its_position_alone(tagger):
    tagged = tagger.tag(["the", "dog", "and", "the", "cat"], fixed={0: "VERB"})
    assert (tagged[0][1], tagged[3][1]) == ("VERB", "DET")


def test_a_probability_too_small_for_a_float_is_not_zero(tagger):
    (best,) = tagger.analyze(["the", "blorf", "zib", "wug"] * 1250, n_best=1).n_best
    assert best.probability is None
    assert -math.inf < best.log_probability < -700


@pytest.mark.parametrize(
    ("words", "options", "error", "message"),
    [
        (WORDS, {"fixed": {4: "DET"}}, InputError, "no position 4"),
        (WORDS, {"fixed": {-1: "DET"}}, InputError, "no position -1"),
        (WORDS, {"fixed": {"The": "DET"}}, InputError, "no position 'The'"),
        (WORDS, {"fixed": {1: "NN"}}, InputError, "word 1: the model has no tag 'NN'"),
        (WORDS, {"fixed": ["DET"]}, TypeError, "maps positions to tags"),
        (WORDS, {"n_best": 0}, SettingsError, "from 1 to 100"),
        (WORDS, {"n_best": 101}, SettingsError, "from 1 to 100"),
        (["a"] * 5001, {"n_best": 1}, InputError, "more than 5,000 words"),
    ],
)
def test_what_the_decoder_would_trust_is_checked(tagger, words, options, error, message):
    with pytest.raises(error, match=message):
        tagger.analyze(words, **options)


def test_the_papers_model_copes_with_a_hundred_candidates_a_word():
    corpus = [[(f"w{number}", f"T{number}") for number in range(100)]]
    confidences = Tagger(train(corpus, Settings("paper"))).analyze(["zz"] * 1000).confidences
    assert len(confidences) == 1000
    assert all(0 < confidence < 1 for confidence in confidences)
