import pytest

import hmmcore
from hmmcore import Model, Settings, Tagger
from hmmcore.errors import SettingsError
from hmmcore.inspection.words import explain
from treebanks import sentences_of
from untagged import COINED, lines, word_lists

TRAINING = sentences_of("train")


@pytest.fixture(scope="module")
def hinted():
    return Model.from_bytes(hmmcore.train(TRAINING, untagged=lines()).to_bytes())


def likeliest(model, word):
    shares = explain(model, word).inside.shares
    return max(shares, key=shares.get)


def test_a_word_that_only_untagged_text_has_gets_the_tag_of_its_company(hinted):
    assert {likeliest(hinted, word): word for word in COINED.values()} == COINED
    plain = hmmcore.train(TRAINING)
    assert {likeliest(plain, word): word for word in COINED.values()} != COINED


def test_a_sentence_without_case_has_the_hints_too(hinted):
    assert Tagger(hinted).predict([["DORP"], ["QUIM"], ["BLICK"]]) == [["VERB"], ["ADV"], ["NOUN"]]


def test_such_a_word_is_still_unknown_and_its_spelling_is_not_stored(hinted):
    why = explain(hinted, "dorp")
    assert (why.is_hinted, why.rank) == (True, None)
    assert Tagger(hinted).analyze(["They", "dorp"]).unknown == [False, True]
    assert b"dorp" not in hinted.lexicon.words + hinted.caseless.lexicon.words


def test_a_word_whose_tags_would_not_change_has_no_hint(hinted):
    assert not explain(hinted, "the").is_hinted


def test_the_order_of_the_text_and_copies_of_it_change_no_byte(hinted):
    texts = [*reversed(lines()), None, *lines()[:500]]
    assert hmmcore.train(TRAINING, untagged=iter(texts)).to_bytes() == hinted.to_bytes()


def test_lists_of_words_teach_as_texts_do():
    assert likeliest(hmmcore.train(TRAINING, untagged=word_lists()), "dorp") == "VERB"


@pytest.mark.parametrize("untagged", [[], ["", "Too little to learn from."], ["a b c d e f " * 99]])
def test_next_to_no_text_changes_nothing(untagged):
    model = hmmcore.train(TRAINING[:50], untagged=untagged)
    assert model.to_bytes() == hmmcore.train(TRAINING[:50]).to_bytes()


def test_one_string_and_the_papers_model_are_refused():
    with pytest.raises(TypeError, match="not one string or a path"):
        hmmcore.train(TRAINING, untagged="feed/")
    with pytest.raises(SettingsError, match="cannot learn from `untagged` text"):
        hmmcore.train(TRAINING, Settings("paper"), lines())
