import pytest

from hmmcore import Tagger, train

LINES = [
    "she/P said/V ``/Q we/P won/V ''/Q ./S",
    "it/P costs/V $/C 5/M --/D they/P paid/V ./S",
    "they/P sing/V (/B we/P dance/V )/B ./S",
]


@pytest.fixture(scope="module")
def tagger():
    return Tagger(train([[pair.rsplit("/", 1) for pair in line.split()] for line in LINES] * 60))


@pytest.mark.parametrize(
    ("mark", "tag"), [('"', "Q"), ("„", "Q"), ("—", "D"), ("₹", "C"), ("[", "B"), ("😄", "C")]
)
def test_a_new_mark_takes_the_tags_of_its_category_even_in_a_verbs_place(tagger, mark, tag):
    assert tagger.predict([["they", mark, "."]])[0][1] == tag


def test_a_word_with_a_letter_is_no_mark(tagger):
    assert tagger.predict([["they", "-A", "."]])[0][1] == "V"


def test_a_corpus_without_marks_still_tags_them():
    assert Tagger(train([[("a", "N")]])).predict([["—"]]) == [["N"]]
