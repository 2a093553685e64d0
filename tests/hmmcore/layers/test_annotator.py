import itertools
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treebanks
from hmmcore import Model, Tagger, train
from hmmcore.errors import SettingsError
from hmmcore.layers import annotator

TRAINING, HELDOUT = treebanks.sentences_of("train"), treebanks.sentences_of("heldout")
WORDS = [[word for word, _ in sentence] for sentence in HELDOUT]
STEMS = ["".join(each) for each in itertools.product("bdklm", "aeo", "nrt")]


@pytest.fixture(scope="module")
def tagger():
    return Tagger(Model.from_bytes(treebanks.model_of("english", treebanks.LAYERS).to_bytes()))


def layers_of(tagger, text, **fixed):
    words = text.split()
    places = {words.index(word): tag for word, tag in fixed.items()}
    return tagger.analyze(words, fixed=places, layers="all").layers


def lemmatizer(pairs):
    tagger = Tagger(train([[(word, "X", {"lemma": lemma})] for word, lemma in pairs]))
    return lambda word: tagger.analyze([word], layers="lemma").layers["lemma"][0]


def test_a_new_word_gets_its_layers_from_its_spelling_and_its_sentence(tagger):
    found = layers_of(tagger, "The glorps were near a glorp .", glorps="NOUN", glorp="NOUN")
    assert found["lemma"] == ["the", "glorp", "be", "near", "a", "glorp", "."]
    assert found["xpos"][1::4] == ["nns", "nou"]
    assert found["feats"][1::4] == ["Definite=Def|Number=Plur", "Definite=Ind|Number=Sing"]


def test_a_known_word_in_another_casing_keeps_its_irregular_lemma(tagger):
    assert layers_of(tagger, "it WAS", WAS="AUX")["lemma"][1] == "be"


def test_the_layers_follow_a_fixed_tag_and_a_lexicon(tagger):
    assert layers_of(tagger, "the dogs", dogs="VERB")["xpos"][1] == "ver"
    limited = Tagger(tagger.model, {"dogs": ["ADJ"]})
    assert layers_of(limited, "the dogs")["xpos"][1] == "adj"


@pytest.mark.parametrize(
    "word",
    ["Bob@Cats.org/Dogs", "https://x.org/dogs", "example.cats", "1,000", "#Dogs", "x" * 300 + "s"],
)
def test_addresses_and_numbers_come_through_unharmed(tagger, word):
    assert layers_of(tagger, f"the {word}", **{word: "NOUN"})["lemma"][1] == word


@given(
    st.lists(
        st.text(st.characters(codec="utf-8"), min_size=1, max_size=9) | st.sampled_from(WORDS[0]),
        max_size=9,
    )
)
def test_any_word_gets_a_lemma_and_a_bundle_that_its_tag_had(tagger, words):
    found = tagger.analyze(words, layers="all")
    assert all(found.layers["lemma"])
    for tag, xpos, feats in zip(
        found.tags, found.layers["xpos"], found.layers["feats"], strict=True
    ):
        assert xpos == ("nns" if "Plur" in feats and xpos == "nns" else tag[:3].lower())
        assert (feats != "_") == (tag == "NOUN")


def test_the_result_depends_on_neither_the_cache_nor_the_thread(tagger, monkeypatch):
    expected = [Tagger(tagger.model).analyze(words, layers="all") for words in WORDS[:12]]
    monkeypatch.setattr(annotator, "_MOST_ENTRIES", 20)
    monkeypatch.setattr(annotator, "_WORDS_AT_ONCE", 15)
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda _: tagger.analyze_sents(WORDS[:12], layers="all"), range(6))
    assert list(found) == [expected] * 6


def test_an_interrupted_call_leaves_nothing_half_made(tagger, monkeypatch):
    fresh = Tagger(tagger.model)
    with monkeypatch.context() as patch:
        patch.setattr(annotator, "lemmas_of", mock.Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            fresh.analyze(WORDS[0], layers="all")
    assert fresh.analyze(WORDS[0], layers="all") == tagger.analyze(WORDS[0], layers="all")


def test_layers_change_no_tag(tagger):
    assert tagger.predict(WORDS) == Tagger(treebanks.model_of("english")).predict(WORDS)


def test_only_lemmas_that_the_rules_miss_are_stored(tagger):
    stored = tagger.model.layering.lemmas.irregular.split(b"\xff")
    assert b"be" in stored
    assert len(stored) < 10


def test_rules_edit_the_beginning_too():
    lemma = lemmatizer([(f"ge{stem}{stem}t", f"{stem}{stem}en") for stem in STEMS])
    assert lemma("gezupfzupt") == "zupfzupen"


def test_capitals_are_made_small_as_the_corpus_writes():
    pairs = [(f"{stem.title()}ılar", f"{stem}ı") for stem in STEMS]
    assert lemmatizer(pairs)("Irmaklar") == "ırmak"
    assert lemmatizer([(stem.upper(), stem) for stem in STEMS])("IRIS") == "iris"
    assert lemmatizer([(stem.upper(), stem) for stem in STEMS])("ΟΔΟΣ") == "οδος"


def test_a_missing_layer_is_refused_with_the_way_to_get_it():
    with pytest.raises(SettingsError, match=r"no lemma layer in the model.*LEMMA column"):
        Tagger(train(TRAINING[:20])).analyze(["a"], layers="lemma")
    with pytest.raises(SettingsError, match="no layer 'lemmas'"):
        Tagger(train(TRAINING[:20])).analyze(["a"], layers=["lemmas"])
