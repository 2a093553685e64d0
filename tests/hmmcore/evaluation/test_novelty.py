from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hmmcore import Settings, Tagger, train
from hmmcore.evaluation.score import Score, score
from hmmcore.text.lists import tagged_batch_of


@pytest.fixture(scope="module")
def texts(sample):
    return [
        [[tuple(word.rsplit("/", 1)) for word in line.split()] for line in text.splitlines()]
        for text in ((sample / name).read_text("utf-8") for name in ("train.pos", "heldout.pos"))
    ]


@pytest.fixture(scope="module")
def tagger(texts):
    return Tagger(train(texts[0]))


def scored(tagger, *files):
    batches = (replace(tagged_batch_of(text), source=name) for name, text in files)
    return Score.merge(score(tagger, batch) for batch in batches)


@pytest.mark.parametrize(
    "settings", [Settings(), Settings(whole_words=0), Settings("paper", 10, strategy="C")]
)
def test_words_seen_once_are_found_though_their_counts_are_gone(texts, settings):
    seen, new = texts
    result = scored(Tagger(train(seen, settings)), ("seen", seen), ("new", new))
    frequencies = Counter(word for sentence in seen for word, _ in sentence)
    assert result.files["seen"].rare == list(frequencies.values()).count(1)
    assert result.trained_on == ["seen"]


@pytest.mark.parametrize("name", ["default.hmm", "paper.hmm"])
def test_a_released_model_knows_its_training_text(texts, name):
    tagger = Tagger.load(Path(__file__).parents[2] / "fixtures/version1" / name)
    assert scored(tagger, ("seen", texts[0]), ("new", texts[1])).trained_on == ["seen"]


def test_a_few_corrections_do_not_hide_training_text(tagger, texts):
    assert scored(tagger, ("a", [*texts[0], [("zyx", "X")] * 3])).trained_on == ["a"]


def test_short_training_files_are_judged_together(tagger, texts):
    files = [(f"{number:03}", [sentence]) for number, sentence in enumerate(texts[0])]
    assert scored(tagger, *files, ("new", texts[1])).trained_on == [name for name, _ in files]
    assert not scored(tagger, *((str(n), [each]) for n, each in enumerate(texts[1]))).trained_on


def test_a_short_text_of_known_words_is_no_evidence_however_often_it_is_repeated(tagger, texts):
    easy = [each for each in texts[1] if not scored(tagger, ("a", [each])).unknown][:5]
    result = scored(tagger, ("a", easy * 100))
    assert result.files["a"].rare >= 100
    assert not result.trained_on


def test_a_model_that_has_seen_every_word_of_its_language_raises_no_alarm():
    random = np.random.default_rng(1)
    shares = 1 / np.arange(1, 501)
    seen, new = (
        [[(f"w{word}", f"T{word % 5}") for word in sentence] for sentence in words.tolist()]
        for words in random.choice(500, (2, 5000, 10), p=shares / shares.sum())
    )
    result = scored(Tagger(train(seen, Settings("paper"))), ("new", new))
    assert not result.unknown
    assert not result.trained_on
