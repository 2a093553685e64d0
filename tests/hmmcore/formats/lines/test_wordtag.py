import pytest

from hmmcore.errors import InputError


def test_the_tag_follows_the_last_separator(read):
    assert read("x.pos", "1/2/NUM //SYM _/_\n") == [[("1/2", "NUM"), ("/", "SYM"), ("_", "")]]


def test_another_separator_can_be_a_word_or_the_sign_for_no_tag(read):
    assert read("x.pos", "__SYM a__ a_b_X", separator="_") == [
        [("_", "SYM"), ("a", ""), ("a_b", "X")]
    ]


def test_an_escaped_slash_is_read_as_a_slash_and_kept_on_output(read, tag):
    assert read("x.pos", "1\\/é/CD \\/SYM") == [[("1/é", "CD"), ("\\", "SYM")]]
    assert tag("x.pos", "1\\/é/CD") == "1\\/é/A"


def test_tagging_replaces_the_tags(tag):
    assert tag("x.pos", "\ta/LONG  1/2/_ \n\nb/X") == "\ta/A  1/2/B \n\nb/A"


@pytest.mark.parametrize("token", ["dog", "dog/", "/NOUN", "/", "1/2/"])
def test_a_token_without_word_and_tag_is_reported(read, token):
    with pytest.raises(InputError, match=rf"^x\.pos:2: '{token}' is not a word with a tag"):
        read("x.pos", f"a/X\nb/X {token}\n")
