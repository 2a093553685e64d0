import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.errors import InputError


def conllu(sentence):
    rows = (f"{i}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for i, (w, t) in enumerate(sentence, 1))
    return "".join(rows) + "\n"


WRITERS = {
    "x.conllu": conllu,
    "x.tsv": lambda sentence: "".join(f"{w}\t{t}\n" for w, t in sentence) + "\n",
    "x.pos": lambda sentence: " ".join(f"{w}/{t}" for w, t in sentence) + "\n",
}
SENTENCES = [
    [("Café", "A"), ("#", "B"), ("_", "A"), ("/", "B")],
    [("#", "A"), ("a\u2028b", "B"), ("10\xa0000", "A"), ("1/2", "B")],
]
UNTIDY = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "joined with boms": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff"),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\n \t\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\t\n"),
    "doubled spaces": lambda text: text.replace(" ", "  ").replace("\t", " \t "),
}
every_format = pytest.mark.parametrize("name", WRITERS)


def written(name, sentences=SENTENCES):
    return "".join(map(WRITERS[name], sentences))


@every_format
@pytest.mark.parametrize("untidy", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_file_reads_like_a_clean_one_and_keeps_its_bytes(read, tag, name, untidy):
    text = untidy(written(name))
    assert read(name.upper(), text) == SENTENCES
    assert read("ca01", text) == SENTENCES
    assert tag(name, text.replace("A", "OLD").replace("B", "_")) == text


@pytest.mark.parametrize("name", ["x.conllu", "x.tsv"])
def test_a_word_can_hold_a_space(read, name):
    assert read(name, written(name, [[("10 000", "NUM")]])) == [[("10 000", "NUM")]]


def test_columns_with_spaces_are_recognised(read):
    assert read("x.txt", written("x.tsv").replace("\t", " ")) == SENTENCES


@pytest.mark.parametrize("text", ["Dogs bark .\nSo do some old foxes .\n", "a,X\nb,Y\nc,Z\n"])
def test_a_training_file_that_fits_no_format_asks_for_one(read, text):
    with pytest.raises(InputError, match="--format"):
        read("x.txt", text)


@every_format
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gb18030"])
def test_another_encoding_is_read_when_named_and_refused_when_not(read, name, encoding):
    data = written(name).encode(encoding)
    assert read(name, data, encoding=encoding) == SENTENCES
    with pytest.raises(InputError, match=r":1: .*--encoding"):
        read(name, data)


@every_format
def test_line_ends_of_only_a_carriage_return_are_named(read, name):
    with pytest.raises(InputError, match="carriage return"):
        read(name, written(name).replace("\n", "\r"))


words = st.text("ab/_#1é.-\u2028\U0001f600", min_size=1, max_size=40)
corpora = st.lists(st.lists(st.tuples(words, st.sampled_from(["N", "V$", "."])), min_size=1))


@every_format
@given(corpora)
def test_sentences_read_back_as_written(read, name, sentences):
    assert read(name, written(name, sentences)) == sentences


debris = st.lists(
    st.sampled_from([*"\t\n /_#1a-.\\é", "\r\n", "\ufeff", "\t_" * 8, "-DOCSTART-", "word\ttag"]),
    max_size=40,
).map("".join)


@pytest.mark.parametrize("name", [*WRITERS, "x.tok"])
@given(debris)
def test_any_text_is_refused_or_tagged_with_its_words_intact(read, tag, name, text):
    with contextlib.suppress(InputError):
        read(name, text)
    try:
        before = read(name, text, gold=False)
    except InputError:
        return
    try:
        tagged = tag(name, text)
    except InputError as error:
        assert "would overwrite it" in str(error)  # noqa: PT017 (either outcome is right)
    else:
        assert read(name.replace(".tok", ".pos"), tagged, gold=False) == before
