import itertools
from dataclasses import replace

import numpy as np
import pytest

from hmmcore import Model, Tagger, train
from hmmcore.counts.counter import Counter
from hmmcore.estimation.estimate import estimate
from hmmcore.kernels.arrays import fields_of
from hmmcore.text.lists import tagged_batch_of
from hmmcore.text.spelling.letters import CASE_SHIFT, keys_of

CORPORA = {
    "one word": "a/N",
    "one sentence": "Dogs/N bark/V",
    "only words seen once": "a/D b/N c/V|d/N e/V|f/D g/A h/N",
    "no rare, capitalised or numeric word": "|".join(["the/D dog/N runs/V", "runs/N stop/V"] * 40),
    "every bigram seen": "a/N a/N|a/N",
    "tags only between gaps": "x/_ a/N y/_ b/V z/_",
}


@pytest.fixture(params=[*CORPORA, "sample"], scope="module")
def model(request, sample_sentences):
    if request.param == "sample":
        return train(sample_sentences)
    lines = CORPORA[request.param].split("|")
    trained = train([[pair.split("/") for pair in line.split()] for line in lines])
    return Model.from_bytes(trained.to_bytes())


WORDS = ["a", "the", "Dogs", "runs", "NASA", "3.5", "never-seen", "?"]


def assert_distribution(logs):
    assert np.isfinite(logs).all()
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-4)


def test_transitions_sum_to_one_and_rule_nothing_out(reference, model):
    scorer = reference(model)
    for first, second in itertools.product(range(len(model.tags) + 1), repeat=2):
        assert_distribution(scorer.bigram(second))
        assert_distribution(scorer.trigram(first, second))


def test_the_guess_sums_to_one(reference, model):
    for word in ["Zorbs", "NASAL", "3.51", "never-seen"]:
        shares = reference(model).shares(word)
        assert_distribution(np.log(shares[shares > 0]))
    assert reference(model).shares("¤").sum() == pytest.approx(1, abs=1e-4)


def test_the_tags_on_each_side_of_a_word_sum_to_one(reference, model):
    scorer, context = reference(model), model.context
    after = np.exp([scorer.bigram(tag) for tag in range(scorer.states)])
    joint = after * model.tag_counts[:, None]
    before = (joint / joint.sum(axis=0)).T
    keys = keys_of(model.lexicon.words)
    for word, tag in zip(*fields_of(context.neighbours.keys[::20], 2), strict=True):
        rows = [
            scorer.row(context.classes, keys.case[word] << CASE_SHIFT, tag),
            scorer.row(context.classes, keys.word_class[word], tag),
            scorer.row(context.neighbours, word, tag),
        ]
        bonuses, leftover = map(sum, zip(*rows, strict=True))
        sides = np.exp(bonuses).reshape(2, -1) * [before[tag], after[tag]]
        assert sides.sum(axis=1).prod() * np.exp(leftover) == pytest.approx(1, abs=0.01)


def test_any_sentence_has_a_path_of_some_probability(reference, model):
    tags = [model.tags.index(tag) for tag in Tagger(model).predict([WORDS])[0]]
    assert np.isfinite(reference(model).scorer(WORDS)(tags))


def test_a_model_knows_which_column_can_hold_its_tags():
    assert train([[("Dogs", "NOUN")]]).column == "upos"
    assert train([[("Dogs", "NNS")]]).column == "xpos"


def column_of(*sources):
    counter = Counter()
    for column, tags in sources:
        batch = tagged_batch_of([[("a", tag)] for tag in tags])
        counter.add(
            replace(batch, columns={column: batch.tags}, column=column) if column else batch
        )
    return Model.from_bytes(estimate(counter.counts()).to_bytes()).column


@pytest.mark.parametrize(
    ("sources", "column"),
    [
        ([(None, ["NOUN"] * 3 + ["Noun"])], "upos"),
        ([(None, ["NOUN"] * 900 + ["nn", "VE"] * 30)], "upos"),
        ([(None, ["NOUN"] * 800 + [".", "PRT"] * 100)], "xpos"),
        ([("xpos", ["NN"]), (None, ["NOUN"] * 9)], "upos"),
        ([("upos", ["NOUN"]), (None, ["NN"] * 9)], "xpos"),
        ([("upos", ["NOUN"] * 9), ("xpos", ["NN"])], "upos"),
        ([("upos", ["N"] * 9)], "upos"),
        ([("xpos", ["NOUN"] * 9)], "xpos"),
        ([("feats", ["Case=Nom"] * 9), (None, ["NOUN"])], "feats"),
    ],
)
def test_the_weight_of_words_decides_the_column(sources, column):
    assert column_of(*sources) == column
