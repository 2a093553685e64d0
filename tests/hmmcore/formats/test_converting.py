import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.errors import InputError

every_target = pytest.mark.parametrize("target", ["conllu", "columns", "wordtag", "jsonl"])


def as_json(sentences):
    return "".join(json.dumps({"tokens": words}) + "\n" for words in sentences)


def read_back(read, tag, sentences, target):
    output = tag("x.jsonl", as_json(sentences), ("NOUN",), output_format=target)
    return [[word for word, _ in pairs] for pairs in read("x", output, format=target)]


def corpora(words):
    return st.lists(st.lists(words, min_size=1, max_size=4), max_size=3)


@every_target
@given(corpora(st.text("ab/_#1é.<%\u2028😀", min_size=1)))
def test_sentences_read_back_as_written(read, tag, target, sentences):
    assert read_back(read, tag, sentences, target) == sentences


awkward = st.lists(st.sampled_from([*'a \t\n\r\0\\/",\ufeff', "-DOCSTART-", "<s>"]), min_size=1)


@every_target
@given(corpora(awkward.map("".join)))
def test_any_word_reads_back_or_is_refused(read, tag, target, sentences):
    try:
        tag("x.jsonl", as_json(sentences), output_format=target)
    except InputError:
        assert target != "jsonl"
    else:
        assert read_back(read, tag, sentences, target) == sentences


@pytest.mark.parametrize(
    ("target", "word"),
    [
        ("wordtag", "10 000"),
        ("wordtag", "a\\/b"),
        ("wordtag", "\ufeffa"),
        ("wordtag", "a\xa0b\xa0c"),
        ("conllu", "a\tb"),
        ("conllu", "a "),
        ("columns", "a\nb"),
        ("columns", '""""'),
        ("columns", "-DOCSTART-"),
    ],
)
def test_a_word_that_the_format_cannot_hold_is_refused_with_its_line(tag, target, word):
    with pytest.raises(InputError, match=r"^x\.jsonl:2: the word .* --output-format jsonl"):
        tag("x.jsonl", as_json([["a"], [word]]), output_format=target)


@every_target
def test_each_format_converts(read, tag, target):
    output = tag("x.tok", "1\\/2 b\n\nc", ("NOUN", "X"), output_format=target)
    assert read("x", output, format=target) == [[("1/2", "NOUN"), ("b", "X")], [("c", "NOUN")]]


def test_json_escapes_what_it_must(tag):
    output = tag("x.tok", '"\\\x01é', ('T"',), output_format="jsonl")
    assert json.loads(output) == {"tokens": ['"\\\x01é'], "tags": ['T"']}


def test_a_first_row_is_not_mistaken_for_a_header(read, tag):
    assert read("x.tsv", tag("x.tok", "text", ("POS",), output_format="columns")) == [
        [("text", "POS")]
    ]


def test_the_sentences_of_one_record_have_different_ids(tag):
    output = tag("x.jsonl", '{"text": "A b. C d."}\n{"text": "E"}', output_format="conllu")
    comments = re.findall("# (?:sent_id|text) = (.*)", output)
    assert comments == ["x-0", "A b.", "x-1", "C d.", "x-22", "E"]
