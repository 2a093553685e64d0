"""Corpora in the layouts that their makers gave them."""

import io
import re
import shlex
from itertools import pairwise

import pytest

from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions

SENTENCES = [
    [("The", "DT"), ("owl", "NN"), ("slept", "VBD"), (".", "ST")],
    [('"', "QU"), ("Who", "WP"), ("?", "ST"), ('"', "QU")],
    [("Owls", "NNS"), ("!", "ST")],
]


def laid_out(word, between="\n", before="", after="\n\n", head=""):
    return head + "".join(
        before.format(s=s)
        + between.join(
            word.format(s=s, n=n, w=w, t=t, low=w.lower()) for n, (w, t) in enumerate(pairs, 1)
        )
        + after
        for s, pairs in enumerate(SENTENCES, 1)
    )


PLUS = "# global.columns = "
PENN = (
    "\n======\n\n[ The/DT owl/NN ]\nslept/VBD \n./. \n"
    '"/QU \n[ Who/WP ]\n?/. "/QU\n======\n[ Owls/NNS ]\n!/.\n'
).replace("/.", "/ST")
FILES = {
    "tiger.conll09": laid_out("{s}_{n}\t{w}\t{low}\t_\t{t}\t_\t_\t_\t0\t_\t--\t_\t_\t_\t_"),
    "2009.txt": laid_out("{n}\t{w}\t_\t_\t{t}\t_\t_\t_\t0\t0\tA\tA\t_\t_", before="# {s}\n"),
    "comments.tsv": laid_out("{w}\t{t}", before="# sent_id = {s}\n"),
    "plus.conllu": laid_out("{n}\t{t}\t{w}", before="# n = {s}\n", head=PLUS + "ID UPOS FORM\n"),
    "plus.txt": laid_out("{w}\t{t}", before="# sent_id = {s}\n", head=PLUS + "FORM XPOS\n"),
    "ranges.cupt": laid_out(
        "{n}\t{w}\t{t}\t_\t*",
        before="1-2\tx\t_\t_\t*\n",
        head=PLUS + "ID FORM UPOS MISC PARSEME:MWE\n",
    ),
    "ten.conllup": laid_out(
        "{n}\t{w}\t_\t{t}" + "\t_" * 6,
        head=PLUS + "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n",
    ),
    "lines.txt": laid_out("{w}_{t}", after="\n"),
    "blank-lines.pos": laid_out("{w}/{t}"),
    "treetagger.txt": laid_out("{w}\t{t}\t{low}", after="\n"),
    "last-blank.tsv": laid_out("{w}\t{t}", after="\r\n") + "\n\n",
    "paragraph.vrt": "<p>\n" + laid_out("{w}\t{t}", after="\n") + "</p>\n",
    "numbered.tsv": laid_out("{n}\t{w}\t{t}", after="\n", head="id\tword\ttag\n"),
    "stanford.txt": laid_out("{w}_{t}", " ", after="\n"),
    "bars.pos": laid_out("{w}|{t}", " ", after="\n"),
    "penn.pos": PENN,
    "mecab.txt": laid_out("{w}\t{t}", after="\nEOS\n"),
    "eos.pos": laid_out("{w}/{t}", " ", after="\nEOS\n"),
    "indian.pos": laid_out("{w}_{t}", " ", "<Sentence id={s}>\n", "\n</Sentence>\n", "<Corpora>\n"),
    "inline.txt": laid_out("{w}_{t}", " ", '<s n="{s}"> ', " </s> "),
    "escaped.tsv": laid_out("{w}\t{t}", before="<s>\n", after="\n</s>\n").replace('"', "&quot;"),
    "title.tsv": laid_out("{w}\t{t}", head="Words and tags, 2024\t\n\nword\ttag\n"),
    "documents.conll": laid_out("doc{s} {w} {t}", before="#begin it\n", head="doc word pos\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_corpus_is_read_as_its_makers_meant(read, name):
    assert read(name, FILES[name]) == SENTENCES


@pytest.mark.parametrize("name", FILES)
def test_any_shards_give_the_same_sentences(name):
    data = FILES[name].encode()
    for step in (3, 17):
        ranges = pairwise([*range(0, len(data), step), None])
        chunks = (
            chunk
            for start, stop in ranges
            for chunk in read_chunks(
                lambda: io.BytesIO(data),
                name,
                ReadOptions(),
                gold=True,
                start=start,
                stop=stop,
                size=2,
            )
        )
        found = [words for chunk in chunks for words in chunk.batch().word_lists()]
        assert found == [[word for word, _ in pairs] for pairs in SENTENCES]


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith(".txt")])
def test_tagging_changes_only_the_tags(tag, name):
    tags = iter("AB"[n % 2] for pairs in SENTENCES for n in range(len(pairs)))
    expected = re.sub(r"(?<=[\t_/| ])(DT|NNS?|VBD|ST|QU|WP)\b", lambda _: next(tags), FILES[name])
    assert tag(name, FILES[name]) == expected


def test_a_file_with_no_breaks_is_cut_into_chunks():
    for name in ("lines.txt", "treetagger.txt"):
        data = io.BytesIO(FILES[name].encode() * 3000)
        chunks = list(read_chunks(lambda d=data: d, name, ReadOptions(), gold=True, size=9999))
        assert max(len(chunk.data) for chunk in chunks) < 20_000
        assert sum(chunk.batch().sentence_count for chunk in chunks) == 9000


def test_a_list_of_words_with_no_stops_is_a_sentence_a_line(read):
    assert read("x.pos", "a/X\nb/Y\nc/X\n") == [[("a", "X")], [("b", "Y")], [("c", "X")]]


def test_marks_of_layout_are_words_where_they_can_be(read):
    assert read("x.tsv", "EOS\n=====\n&lt;\n", gold=False) == [["EOS", "=====", "&lt;"]]
    assert read("x.pos", "%%/X [/X </X a/X >/X <b>/X", gold=False) == [
        ["%%", "[", "<", "a", ">", "<b>"]
    ]
    assert read("x.vrt", "&#10;\n&bad;\n&#233;&amp;\n", gold=False) == [["&#10;", "&bad;", "é&"]]


def test_a_title_above_the_header_of_a_word_list_passes_through(tag):
    title = "My list\n\nword\ttag\n"
    assert tag("x.tsv", title + "a\nb\n") == title + "a\tA\nb\tB\n"


def test_conllu_plus_gives_its_spacing():
    text = PLUS + "ID FORM UPOS MISC NE\n1\ta\tX\tSpaceAfter=No\tO\n2\tb\tX\t_\tO\n"
    (chunk,) = read_chunks(lambda: io.BytesIO(text.encode()), "x.conllu", ReadOptions(), gold=True)
    assert chunk.batch().tokens.glued.tolist() == [True, False]


def first_remedy(error):
    """The options of the first `Pass --flag value` in a message."""
    flag, value = shlex.split(
        re.search(r"[Pp]ass (--\S+ [^\s,]+)", str(error.value))[1].rstrip(".")
    )
    return {flag[2:].replace("-", "_"): int(value) if value.isdecimal() else value}


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".txt")])
def test_a_corpus_named_as_text_is_not_tagged_as_prose_and_the_remedy_works(read, tag, name):
    tags = tuple({tag for pairs in SENTENCES for _, tag in pairs})
    with pytest.raises(InputError, match="looks like a tagged corpus") as error:
        tag(name, FILES[name], tags)
    again = read(name, tag(name, FILES[name], tags, **first_remedy(error)))
    assert [[word for word, _ in pairs] for pairs in again] == [
        [w for w, _ in p] for p in SENTENCES
    ]
    assert tag(name, FILES[name], tags, format="text").startswith("# newdoc")


@pytest.mark.parametrize(
    "text",
    [
        "src/main.py src/test.py lib/main.py lib/test.py\n",
        "- MILK\n- EGGS\n- HAM\n- TEA\n",
        "Paris TX\nAustin TX\nReno NV\n",
        "1\tIt is late.\n2\tGo home.\n3\tNow.\n",
        '{"level": "info"}\n',
        "and/or",
        "Buy the X today\nSell the X now\nHold the rest too\n",
    ],
)
def test_text_that_only_resembles_a_corpus_is_prose(tag, text):
    assert tag("x.txt", text).startswith("# newdoc")


def test_lemmas_are_not_learned_as_tags_and_the_remedy_works(read):
    text = laid_out("{w}\t{low}\t{t}")
    with pytest.raises(InputError, match="column 2 looks like lemmas") as error:
        read("x.txt", text, format="columns")
    assert read("x.txt", text, format="columns", **first_remedy(error)) == SENTENCES


@pytest.mark.parametrize("first", ["{s}_{n}", "s{s}.{n}", "wsj_00{s}"])
def test_ids_are_not_learned_as_words_and_the_remedy_works(read, first):
    text = laid_out(first + "\t{w}\t{t}")
    with pytest.raises(InputError, match="such as 'id word tag'"):
        read("x.tsv", text)
    assert read("x.tsv", "id word tag\n" + text) == SENTENCES


def test_initials_do_not_make_a_marked_corpus_end_at_its_stops(read):
    text = "".join(f"{w}\tX\n" for w in ["By", "J", ".", "R", ".", "R", ".", "Tolkien"]) + "\n"
    assert len(read("x.tsv", text + laid_out("{w}\t{t}"))) == 4


@pytest.mark.parametrize(
    "text", ["a\nb\nc\ntext label\nd\n", "word\ttag\na\t\nEOS\t\nb\t\nc\t\nd\t\n"]
)
def test_no_word_of_a_list_is_taken_for_layout(read, text):
    assert [len(words) for words in read("x.tsv", text, gold=False)] == [5]


@pytest.mark.parametrize("text", ["user_id\nfirst_name\nlast_name\n", "a|a|DET dogs|dog|NOUN\n"])
def test_another_separator_is_taken_only_before_evident_tags(read, text):
    with pytest.raises(InputError, match="--separator"):
        read("x.pos", text)


def test_conllu_plus_may_have_its_ids_anywhere_or_none(read):
    assert read("x.conllu", PLUS + "LEMMA FORM UPOS\n3.5\t3.5\tX\n#\t#\tY\n") == [
        [("3.5", "X"), ("#", "Y")]
    ]
    assert read("x.conllu", PLUS + "FORM ID UPOS\nab\t1-2\t_\na\t1\tX\n") == [[("a", "X")]]


def test_pos_comes_before_another_kind_of_tag(read):
    assert read("x.tsv", "Word\tPOS\tTag\nRome\tNNP\tB-geo\n") == [[("Rome", "NNP")]]


@pytest.mark.parametrize("second", ["{n}", "read{n}{n}"])
def test_a_column_that_counts_or_varies_as_words_do_is_not_learned(read, second):
    text = "".join(f"w{n}x\t{second.format(n=n)}\tNN\n" for n in range(1, 90))
    with pytest.raises(InputError, match="column 2 looks like words") as error:
        read("x.tsv", text)
    assert read("x.tsv", text, **first_remedy(error))[0][0] == ("w1x", "NN")
