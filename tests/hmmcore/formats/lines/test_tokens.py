import pytest

from hmmcore.errors import InputError


def test_tagging_gives_wordtag_with_the_spacing_kept(tag):
    assert tag("x.tok", "\ufeffa  b\t/ \r\n \n#") == "\ufeffa/A  b/B\t//A \r\n \n#/A"
    assert tag("x.tok", "a b\n", separator="|") == "a|A b|B\n"


def test_long_words_and_tags_are_copied_whole(tag):
    word, name = "é" * 50, "T" * 70
    assert tag("x.tok", f"{word} a\n", tags=(name,)) == f"{word}/{name} a/{name}\n"


def test_a_tag_that_would_be_misread_is_refused_only_when_it_is_used(tag):
    assert tag("x.tok", "a\n", tags=("A", "B/C")) == "a/A\n"
    with pytest.raises(InputError, match=r"x\.tok:2: the tag 'B/C' holds '/'"):
        tag("x.tok", "a\na b\n", tags=("A", "B/C"))


def test_it_cannot_be_trained_on(read):
    with pytest.raises(InputError, match="untagged text"):
        read("x.tok", "a b\n")


def test_a_line_joined_by_no_break_spaces_is_not_taken_for_a_word(read):
    assert read("x.tok", "1\xa0000\xa0000", gold=False) == [["1\xa0000\xa0000"]]
    with pytest.raises(InputError, match=r"^x\.tok:2: .*no-break spaces"):
        read("x.tok", "a\nDogs\xa0do\xa0bark", gold=False)
