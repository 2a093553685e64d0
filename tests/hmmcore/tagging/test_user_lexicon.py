import gzip
import io
import pickle

import pytest

from hmmcore import Tagger, UserLexicon, train
from hmmcore.errors import InputError

TAGS = ["NOUN", "VERB", "PUNCT", "TWO WORDS"]


def read(data, name="my.lex", most=3, **options):
    lexicon = UserLexicon.read(io.BytesIO(data), name, **options)
    allowed = lexicon.numbered(TAGS)
    lexicon.check_sizes(allowed, most)
    return allowed


@pytest.mark.parametrize(
    "text",
    [
        "café\tNOUN VERB\nNew York\tNOUN\n",
        "\ufeffcafé\tNOUN\tVERB\r\n\r\n New York \tNOUN\t\t",
        '"café"\t"NOUN VERB"\n"New York"\t"NOUN"\n',
        "word\ttags\ncafé  NOUN\nNew York\tNOUN\ncafe\u0301 VERB \n",
    ],
)
def test_a_file_is_read_however_it_was_saved(text):
    expected = {"café": {0, 1}, "New York": {0}}
    assert read(text.encode()) == expected
    assert read(text.encode("utf-16"), encoding="utf-16") == expected
    assert read(gzip.compress(text.encode()), "my.lex.gz") == expected


def test_marks_are_words():
    found = read(b'# PUNCT\n""""\tPUNCT\n","\tPUNCT\n1\\/2\tTWO WORDS\n')
    assert found == {"#": {2}, '"': {2}, ",": {2}, "1/2": {3}}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"dog NUON", "no tag 'NUON'"),
        (b"New York NOUN", "no tag 'York'.*Put a tab"),
        (b"dog", "not a word and its tags"),
        (b"dog,NOUN", "not a comma"),
        (b"caf\xe9 NOUN", "Pass `encoding`"),
        (b"cat VERB PUNCT", "more than 2 tags"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(InputError, match=f"my.lex:3: .*{message}"):
        read(b"cat NOUN\n\n" + line, most=2)


@pytest.mark.parametrize("words", [{"dog": []}, {"": ["NOUN"]}, {"dog": ["NOUN VERB"]}])
def test_a_bad_mapping_is_refused(words):
    with pytest.raises(InputError):
        UserLexicon.of(words).numbered(TAGS)


def test_a_lexicon_can_give_a_new_tag_and_the_neighbours_follow():
    corpus = [[("a", "A"), ("x", "AX")], [("b", "B"), ("x", "BX")]] * 50
    model = train(corpus)
    assert Tagger(model).predict([["a", "x"]]) == [["A", "AX"]]
    tagger = pickle.loads(pickle.dumps(Tagger(model, {"a": "B"})))
    assert tagger.predict([["a", "x"]]) == [["B", "BX"]]


def test_a_word_cannot_have_more_tags_than_the_decoder_tries():
    model = train([[("a", f"T{number}") for number in range(25)]])
    assert Tagger(model, {"b": model.tags[:24]}).tag(["b"])[0][1] in model.tags[:24]
    with pytest.raises(InputError, match="'b' has more than 24 tags"):
        Tagger(model, {"b": model.tags})


def test_an_empty_export_is_refused():
    with pytest.raises(InputError, match="has no words"):
        read(b"word\ttag\n")
