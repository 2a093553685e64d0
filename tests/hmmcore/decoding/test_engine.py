import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore import Settings, train
from hmmcore.decoding.engine import Engine
from hmmcore.text.lists import batch_of

WORDS = st.text("abA1", min_size=1, max_size=2)
CORPORA = st.lists(
    st.lists(st.tuples(WORDS, st.sampled_from("NVDA")), min_size=1, max_size=6),
    min_size=1,
    max_size=15,
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=4)


@pytest.fixture(scope="module")
def model(sample_sentences):
    return train(sample_sentences * 3)


def enumerate_paths(reference, words):
    """Every path of the lattice with its probability there, and each word's coverage."""
    candidates, score = reference.candidates(words), reference.scorer(words)
    paths = np.array(list(itertools.product(*candidates)))
    weights = np.exp(0.85 * np.array([score(path) for path in paths]))
    shares = [reference.shares(word, position == 0) for position, word in enumerate(words)]
    coverage = [min(s[c].sum() / s.sum(), 0.9999) for s, c in zip(shares, candidates, strict=True)]
    return paths, weights / weights.sum(), np.array(coverage)


def assert_agrees_with_enumeration(reference, engine, words):
    paths, probabilities, coverage = enumerate_paths(reference, words)
    batch = batch_of([["a"], [], words])
    decoded = engine.decode(batch, None, True, 6)
    expected = probabilities @ (paths == decoded.tags[1:]) * coverage
    np.testing.assert_allclose(decoded.confidences[1:], expected, rtol=0.005)

    tags, log_probabilities = decoded.paths.T, decoded.log_probabilities
    found = np.exp(log_probabilities[2][: len(paths)]) / coverage.prod()
    np.testing.assert_allclose(found, np.sort(probabilities)[::-1][:6], rtol=0.005)
    assert np.isinf(log_probabilities[2][len(paths) :]).all()
    assert tags[0].tolist() == decoded.tags.tolist()
    by_path = dict(zip(map(tuple, paths), probabilities, strict=True))
    own = [by_path.pop(tuple(path[1:])) for path in tags[: len(found)]]
    np.testing.assert_allclose(found, own, rtol=0.005)


@given(CORPORA, SENTENCES)
def test_confidences_and_best_paths_agree_with_enumeration(reference, corpus, words):
    model = replace(train(corpus), caseless=None)
    assert_agrees_with_enumeration(reference(model), Engine(model), words)


def test_they_agree_with_every_table_in_use(reference, model, sample_sentences):
    scorer, engine = reference(model), Engine(model)
    for sentence in sample_sentences[::30]:
        assert_agrees_with_enumeration(scorer, engine, [w for w, _ in sentence[:5]] + ["zorbs"])


def test_a_word_with_one_candidate_is_not_certain(reference, model):
    assert len(reference(model).candidates(["the"])[0]) == 1
    assert 0.99 < Engine(model).decode(batch_of([["the"]]), confidence=True).confidences[0] < 1


def test_a_long_sentence_neither_overflows_nor_vanishes(model):
    engine, batch = Engine(model), batch_of([["The", "zorbs", "bark", "."] * 5000])
    confidences = engine.decode(batch, confidence=True).confidences
    np.testing.assert_allclose(confidences[-8:], confidences[392:400], atol=0.1)
    assert np.isfinite(engine.decode(batch, n_best=3).log_probabilities).all()


def test_an_allowed_tag_that_the_model_dropped_is_taken_and_sways_its_neighbours():
    model = train([[("the", "DET"), ("walk", "NOUN")], [("we", "PRON"), ("walk", "VERB")]] * 500)

    def tags(engine, fixed=None):
        decoded = engine.decode(batch_of([["the"], ["the", "walk"]]), fixed)
        return [model.tags[tag] for tag in decoded.tags]

    pronoun, free = model.tags.index("PRON"), Engine(model)
    assert tags(free) == ["DET", "DET", "NOUN"]
    assert tags(Engine(model, {"the": [pronoun]})) == ["PRON", "PRON", "VERB"]
    assert tags(free, np.array([-1, pronoun, -1], np.int32)) == ["DET", "PRON", "VERB"]
    assert tags(free) == ["DET", "DET", "NOUN"]


def test_the_papers_model_gives_the_same_paths_on_its_smaller_graph(sample_sentences):
    engine = Engine(train(sample_sentences, Settings("paper", 20, 1, "D")))
    batch = batch_of([["Dogs", "zorb", "the", "lawns"]])
    *_, tags, logs, _ = engine.decode(batch, n_best=50)
    confidences = engine.decode(batch, confidence=True).confidences
    engine.sequences = engine.sequences._replace(second_order=True)
    np.testing.assert_allclose(engine.decode(batch, n_best=50).log_probabilities, logs)
    np.testing.assert_allclose(
        engine.decode(batch, confidence=True).confidences, confidences, rtol=1e-5
    )
    assert tags[:, 0].tolist() == engine.decode(batch).tags.tolist()
