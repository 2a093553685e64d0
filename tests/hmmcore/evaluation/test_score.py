import io
import pickle

import pytest

from hmmcore import Tagger, train
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.evaluation.score import Score, score
from hmmcore.formats import ReadOptions


@pytest.fixture(scope="module")
def tagger():
    return Tagger(train([[("the", "DET"), ("dog", "NOUN"), ("barks", "VERB")]] * 30))


def scored(tagger, text):
    chunks = read_chunks(lambda: io.BytesIO(text.encode()), "x.pos", ReadOptions(), gold=True)
    return Score.merge(score(tagger, chunk.batch(), examples=True) for chunk in chunks)


LINES = [
    "the/DET dog/NOUN barks/VERB\n",
    "the/DET dog/VERB barks/VERB\n",
    "the/DET cat/NOUN barks/_\n",
    "the/DET fox/PROPN barks/VERB\n",
]


def test_words_and_sentences_are_counted_and_untagged_words_are_not(tagger):
    result = scored(tagger, "".join(LINES))
    assert (result.tokens, result.untagged, result.unknown) == (11, 1, 2)
    assert result.accuracy == 9 / 11
    assert (result.known_accuracy, result.unknown_accuracy) == (8 / 9, 1 / 2)
    assert result.sentence_accuracy == 1 / 3
    assert result.confusions == {
        ("DET", "DET"): 4,
        ("NOUN", "NOUN"): 2,
        ("VERB", "VERB"): 3,
        ("VERB", "NOUN"): 1,
        ("PROPN", "NOUN"): 1,
    }
    result.check_tag_set()


def test_pickled_parts_merge_to_the_score_of_the_whole(tagger):
    parts = [pickle.loads(pickle.dumps(scored(tagger, line))) for line in reversed(LINES)]
    assert Score.merge(parts) == scored(tagger, "".join(LINES))


def test_each_tag_has_its_precision_recall_and_f1(tagger):
    tags = {each.tag: each for each in scored(tagger, "".join(LINES)).by_tag()}
    assert (tags["NOUN"].precision, tags["NOUN"].recall, tags["NOUN"].f1) == (1 / 2, 1, 2 / 3)
    assert (tags["PROPN"].precision, tags["PROPN"].recall, tags["PROPN"].f1) == (None, 0, 0)


@pytest.mark.parametrize(
    "outcomes",
    [{(1, 1): 81, (1, 0): 182}, {(10, 10): 81, (10, 0): 182}],
    ids=["independent words", "words that are wrong ten at a time"],
)
def test_the_interval_is_wilsons_for_the_independent_units(outcomes):
    right, wrong = (words * sentences for (words, _), sentences in outcomes.items())
    result = Score({("A", "A"): right, ("A", "B"): wrong}, outcomes=outcomes)
    assert result.accuracy_interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_perfect_score_on_little_text_is_not_certain(tagger):
    assert scored(tagger, LINES[0]).accuracy_interval == pytest.approx((0.4385, 1), abs=1e-4)


def test_examples_keep_to_their_sentence_and_do_not_depend_on_the_parts(tagger):
    examples = scored(tagger, "".join(LINES)).examples
    assert examples["PROPN", "NOUN"] == (("the", "fox", "barks", False),)
    lines = [f"the/DET {letter}og/X barks/VERB\n" for letter in "bcfhjlmnt"]
    whole = scored(tagger, "".join(lines)).examples
    assert len(whole["X", "NOUN"]) == 4
    assert Score.merge(scored(tagger, line) for line in reversed(lines)).examples == whole


def test_an_accuracy_over_no_words_is_none(tagger):
    assert scored(tagger, LINES[0]).unknown_accuracy is None
    assert scored(tagger, "the/_\n").accuracy is None
    assert Score.merge([]).accuracy is None


def test_another_tag_set_is_named(tagger):
    with pytest.raises(InputError, match=r"another tag set.*DT NN VBZ.*DET NOUN VERB"):
        scored(tagger, "the/DT dog/NN barks/VBZ\n").check_tag_set()
