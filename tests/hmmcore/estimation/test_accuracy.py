from dataclasses import replace

import numpy as np
import pytest

from hmmcore import Tagger
from hmmcore.decoding.engine import Engine
from hmmcore.evaluation.raw.score import score_raw
from hmmcore.evaluation.score import Score, score
from hmmcore.kernels.vocabulary import distinct
from hmmcore.model.parts.splitting import Splitting
from real import batches, trained

pytestmark = pytest.mark.slow


def accuracy(model, gold):
    tagger = Tagger(model)
    return 100 * Score.merge(score(tagger, batch) for batch in gold).accuracy


def calibration_error(model, gold):
    """The mean gap between confidence and accuracy, in ten equal bins."""
    engine, gaps = Engine(model), np.zeros(10)
    for batch in gold:
        decoded = engine.decode(batch, confidence=True)
        confidences = decoded.confidences
        names, tags = distinct(batch.data, batch.tags)
        right = np.array(model.tags)[decoded.tags] == np.array(names)[tags]
        gaps += np.bincount((confidences * 10).astype(int), right - confidences, 10)
    return np.abs(gaps).sum() / sum(batch.word_count for batch in gold)


@pytest.mark.parametrize(
    ("name", "column", "floor", "most_bytes"),
    [
        ("en_ewt", None, 95.55, 1_550_000),
        ("en_ewt", "xpos", 94.7, 1_850_000),
        ("pt_bosque", None, 96.8, 1_400_000),
        ("hu_szeged", None, 95.75, 560_000),
        ("tr_imst", None, 92.9, 750_000),
        ("vi_vtb", None, 86.9, 600_000),
        ("brown", None, 97.55, 4_500_000),
    ],
)
def test_dev_accuracy_calibration_and_size_hold(corpora, name, column, floor, most_bytes):
    model, gold = trained(corpora, name, column), batches(corpora, f"{name}-dev", column)
    assert accuracy(model, gold) >= floor
    assert calibration_error(model, gold) <= 0.025
    assert len(replace(model, layering=None).to_bytes()) <= most_bytes


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("en_ewt", {"xpos": 94.85, "feats": 96.0, "lemma": 97.25}),
        ("pt_bosque", {"feats": 95.15, "lemma": 98.0}),
        ("fr_sequoia", {"feats": 96.8, "lemma": 98.55}),
        ("hu_szeged", {"feats": 92.2, "lemma": 95.1}),
        ("tr_imst", {"xpos": 92.6, "feats": 89.6, "lemma": 94.8}),
    ],
)
def test_dev_scores_of_the_layers_hold(corpora, name, floors):
    model = trained(corpora, name)
    found = Score.merge(score(Tagger(model), batch) for batch in batches(corpora, f"{name}-dev"))
    assert found.layers.keys() == floors.keys()
    assert all(100 * found.layers[layer].accuracy >= floors[layer] for layer in floors), (
        found.layers
    )
    assert len(model.to_bytes()) <= 3_000_000


@pytest.mark.parametrize(
    ("name", "words", "sentences", "tags"),
    [
        ("en_ewt", 99.25, 89.0, 94.95),
        ("pt_bosque", 99.7, 90.3, 96.55),
        ("fr_sequoia", 99.25, 90.0, 97.2),
        ("hu_szeged", 99.85, 98.0, 95.6),
        ("tr_imst", 98.0, 94.0, 91.25),
        ("vi_vtb", 89.0, 95.0, 78.5),
        ("th_tud", 90.2, 0, 80.9),
    ],
)
def test_dev_scores_from_raw_text_hold(corpora, name, words, sentences, tags):
    found = score_raw(Tagger(trained(corpora, name)), batches(corpora, f"{name}-dev"))
    assert 100 * found.words.f1 >= words
    assert 100 * found.sentences.f1 >= sentences
    assert 100 * found.tags.f1 >= tags


@pytest.mark.parametrize(
    ("name", "words", "sentences"),
    [("en_ewt", 98.9, 84.3), ("hu_szeged", 99.6, 98.0), ("vi_vtb", 83, 88), ("th_tud", 83.5, 0)],
)
def test_dev_scores_hold_with_the_lexicon_alone(corpora, name, words, sentences):
    model = replace(trained(corpora, name), splitting=Splitting.empty())
    found = score_raw(Tagger(model), batches(corpora, f"{name}-dev"))
    assert 100 * found.words.f1 >= words
    assert 100 * found.sentences.f1 >= sentences


@pytest.mark.parametrize(("name", "floor"), [("en_ewt", 93.9), ("pt_bosque", 95.65)])
def test_untagged_text_lifts_a_small_treebank(corpora, name, floor):
    model = trained(corpora, f"small/{name}", "upos", untagged=f"untagged/{name[:2]}/*")
    gold = batches(corpora, f"{name}-dev")
    assert accuracy(model, gold) >= floor
    assert calibration_error(model, gold) <= 0.025
    assert len(model.to_bytes()) <= 2_000_000


def test_two_thousand_whole_words_are_nearly_enough(corpora):
    model = trained(corpora, "en_ewt", "upos", whole_words=2000)
    assert np.count_nonzero(model.lexicon.counts.sizes) == 2000
    assert accuracy(model, batches(corpora, "en_ewt-dev")) >= 95.3


def test_brown_with_all_456_tags_trains_and_tags(corpora):
    model = trained(corpora, "brown_raw")
    assert len(model.tags) == 456
    assert accuracy(model, batches(corpora, "brown_raw-test")) >= 96
