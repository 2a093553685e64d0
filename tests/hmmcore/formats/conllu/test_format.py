import io

import pytest

import hmmcore
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.formats.options import ReadOptions
from hmmcore.tagging.chunks import ChunkTagger

TEMPLATE = (
    "# text = Don't\tgo\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tDo\tdo\t{}\t{}\t_\t3\taux\t_\t_\n"
    "2\tn't\tnot\t{}\t{}\t_\t3\tadvmod\t_\t_\n"
    "2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_\n"
    "\n"
    "1\t#\t#\t{}\t{}\t_\t0\troot\t_\tSpaceAfter=No\n"
    "\n"
)
TEXT = TEMPLATE.format("AUX", "VB", "PART", "RB", "_", "NN")


def row(id="1", word="a", tag="X"):
    return f"{id}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n"


def test_only_rows_with_an_integer_id_are_words(read):
    assert read("x.conllu", TEXT) == [[("Do", "AUX"), ("n't", "PART")], [("#", "")]]


@pytest.mark.parametrize("column", ["xpos", 5])
def test_another_column_can_be_read(read, column):
    assert read("x.conllu", TEXT, tag_column=column)[0] == [("Do", "VB"), ("n't", "RB")]


def test_tagging_changes_the_models_column_and_no_other_byte(tag):
    assert tag("x.conllu", TEXT) == TEMPLATE.format("A", "VB", "B", "RB", "A", "NN")
    in_xpos = TEMPLATE.format("AUX", "A", "PART", "B", "_", "A")
    assert tag("x.conllu", TEXT, column="xpos") == in_xpos
    assert tag("x.conllu", TEXT, tag_column="xpos") == in_xpos


def test_the_tagger_is_not_shown_existing_tags(sample_sentences):
    tagger = ChunkTagger(hmmcore.Tagger(hmmcore.train(sample_sentences)))

    def tagged(old):
        data = (row("1", "the", old) + row("2", "book", old)).encode()
        (chunk,) = read_chunks(lambda: io.BytesIO(data), "x.conllu", ReadOptions(), gold=False)
        return next(tagger(chunk, None)).data.decode()

    assert tagged("VERB") == tagged("_") == row("1", "the", "DET") + row("2", "book", "NOUN")


def test_id_1_starts_a_sentence_where_the_blank_line_was_lost(read):
    assert read("x.conllu", row() + row("2", "b") + row(), gold=False) == [["a", "b"], ["a"]]


def test_conll_x_is_read_by_its_columns_whatever_its_name(read, tag):
    assert read("x.conll", TEXT) == read("x.conllu", TEXT)
    assert tag("x.conll", TEXT) == tag("x.conllu", TEXT)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("2\tb\t_\tX\n", "expected 10 tab-separated columns, found 4"),
        (row("2").replace("\n", "\textra\n"), "found 11"),
        (row("2").replace("\t", " "), "found 1. Separate them with tabs"),
        (row("2").replace("\t", ";"), "semicolon-separated"),
        (row("2a"), "'2a' is not an ID"),
        (row("2-"), "'2-' is not an ID"),
        (row(""), "'' is not an ID"),
        (row("2", word=" "), "word in column 2 is empty"),
        (row("2", tag=""), "'a' has no tag in column 4"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(read, bad, message):
    with pytest.raises(InputError, match=rf"^x\.conllu:2: .*{message}"):
        read("x.conllu", row() + bad)


def test_the_words_cannot_be_overwritten(tag):
    with pytest.raises(InputError, match=r"column 2 .* cannot hold tags"):
        tag("x.conllu", TEXT, tag_column=2)


@pytest.mark.parametrize(("column", "cells"), [("upos", ["NOUN", ""]), (6, ["Number=Plur", "_"])])
def test_a_blank_is_a_gap_in_upos_and_a_value_in_feats(column, cells):
    rows = b"1\tDogs\t_\tNOUN\t_\tNumber=Plur\t_\t_\t_\t_\n2\t!" + b"\t_" * 8
    options = ReadOptions(tag_column=column)
    (chunk,) = read_chunks(lambda: io.BytesIO(rows), "x.conllu", options, gold=True)
    batch = chunk.batch()
    assert [batch.data[a:b].decode() for a, b in batch.columns[batch.column]] == cells
