import random

import pytest

import treebanks
from hmmcore import Model, Tagger, train
from hmmcore.counts.counts import Counts
from hmmcore.counts.sampling import sample
from hmmcore.estimation.estimate import estimate
from hmmcore.evaluation.score import score
from hmmcore.text.lists import tagged_batch_of

TRAINING = treebanks.sentences_of("train")
(GOLD,) = treebanks.batches_of(
    treebanks.conllu(treebanks.sentences_of("heldout"), layers=treebanks.LAYERS)
)


def trained(*parts):
    text = "".join(
        treebanks.conllu(some, "english", 1000 * n, layers)
        for n, (some, layers) in enumerate(parts)
    )
    return Model.from_bytes(estimate(treebanks.counts_of(treebanks.batches_of(text))).to_bytes())


def accuracies(model):
    return {name: each.accuracy for name, each in score(Tagger(model), GOLD).layers.items()}


def test_the_bytes_are_the_same_for_any_order_and_grouping():
    parts = treebanks.batches_of(treebanks.conllu(TRAINING, layers=treebanks.LAYERS), 6000)
    random.Random(0).shuffle(parts)
    merged = Counts.merge(treebanks.counts_of(parts[n::3]) for n in range(3))
    assert estimate(merged).to_bytes() == treebanks.model_of("english", treebanks.LAYERS).to_bytes()


@pytest.mark.parametrize("layers", [(), ("lemma",), ("xpos",), ("feats",)])
def test_a_model_has_the_layers_of_its_corpus(layers):
    assert trained((TRAINING[:60], layers)).layers == ("upos", *layers)


@pytest.mark.parametrize(
    "layers", [[treebanks.LAYERS, ()], [treebanks.LAYERS, ["xpos"]], [["xpos", "lemma"], ["feats"]]]
)
def test_files_that_lack_a_layer_do_not_teach_that_it_is_empty(layers):
    whole = accuracies(treebanks.model_of("english", treebanks.LAYERS))
    found = accuracies(
        trained((TRAINING[::3], layers[0]), (TRAINING[1::3] + TRAINING[2::3], layers[1]))
    )
    # With no word that has both, each XPOS is paired with its tag's commonest features alone.
    assert all(found[layer] > whole[layer] - 0.06 for layer in treebanks.LAYERS), found


def test_thousands_of_values_train():
    words = [f"w{number}" for number in range(5000)]
    rows = [[(word, "N", {"xpos": word.upper(), "feats": f"Id={word}"})] * 2 for word in words]
    found = Tagger(train(rows)).analyze(["w17", "w4999", "new"], layers="all").layers
    assert found["xpos"][:2] == ["W17", "W4999"]
    assert found["feats"] == [f"Id={xpos.lower()}" for xpos in found["xpos"]]


def test_words_without_a_tag_or_a_value_are_passed_over():
    rows = [("a", None, {"lemma": "x"}), ("b", "N", {"lemma": None}), ("c", "N", {"lemma": "a\tb"})]
    model = train([[*rows, ("went", "V", {"lemma": "go", "xpos": "VBD"})]])
    found = Tagger(model).analyze(["b", "c", "went"], layers="all").layers
    assert found == {"xpos": ["_", "_", "VBD"], "lemma": ["b", "c", "go"]}


def test_a_third_item_that_is_not_layers_is_refused():
    with pytest.raises(TypeError, match="third item may map"):
        train([[("a", "N", {"lemmas": "a"})]])


@pytest.mark.parametrize("size", [1, 2, 5, 20])
def test_a_tiny_corpus_is_given_back(size):
    corpus = list(map(treebanks.with_layers, TRAINING[:size]))
    tagger = Tagger(train(corpus))
    for words, tags, values in (zip(*sentence, strict=True) for sentence in corpus):
        found = tagger.analyze(words, fixed=dict(enumerate(tags)), layers="all").layers
        assert found == {layer: [each[layer] for each in values] for layer in found}


def test_a_single_misspelling_teaches_nothing():
    slip = ("half", "N", {"lemma": "halfway", "feats": "Typo=Yes"})
    model = train([[slip, ("dog", "N", {"lemma": "dog", "feats": "Number=Sing"})]])
    found = Tagger(model).analyze(["half"], layers="all").layers
    assert found == {"feats": ["Number=Sing"], "lemma": ["half"]}


def test_loose_sentences_do_not_crowd_running_text_out_of_the_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_BYTES", 3000)
    running = treebanks.batches_of(treebanks.conllu(TRAINING[:99]))
    loose = tagged_batch_of(map(treebanks.with_layers, TRAINING))
    alone, mixed = (treebanks.counts_of(each).sample for each in (running, [loose, *running]))
    assert mixed.records.endswith(alone.records)
    assert len(mixed.hashes) > len(alone.hashes)
