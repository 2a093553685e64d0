import json
import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore import Document
from hmmcore.errors import InputError, SettingsError
from tagging import layered, parquet_of, table_of, tagged

TEXT = "😀 We sat nel sun.\n\nOur dogs didn't."
PIECES = [*"aB. \n-é😀\ufeff\u0301\xad\0", "nel", "didn't", "at the", "\n\n", "10! wow", "ﬁ"]
texts = st.lists(
    st.none() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=5
)


def test_words_point_back_into_the_text():
    first, second = (document := layered().annotate(TEXT)).sentences
    assert (first.text, second.text) == tuple(TEXT.split("\n\n"))
    assert [(word.form, TEXT[word.start : word.end]) for word in first.words[3:5]] == [
        ("in", "nel"),
        ("the", "nel"),
    ]
    assert [TEXT[word.start : word.end] for word in second] == ["Our", "dogs", "did", "n't", "."]
    assert second.words[1][3:] == (
        "NOUN",
        "NOUN",
        "nns",
        "Definite=Ind|Number=Plur",
        "dog",
        None,
        None,
    )
    assert str(second) == "Our/PRON dogs/NOUN did/AUX n't/PART ./PUNCT"
    assert repr(document).startswith("<Document of 12 words: 😀/")


def test_layers_and_confidences_are_given_on_request():
    word = layered().annotate("The zorbs", layers="lemma", confidence=True).words[1]
    assert (word.lemma, word.feats, word.unknown) == ("zorb", None, True)
    assert 0 < word.confidence < 1
    with pytest.raises(SettingsError, match="no layer"):
        layered().annotate("a", layers="heads")


@pytest.mark.parametrize("confidence", [False, True])
def test_conllu_is_what_the_command_writes(confidence):
    expected = tagged("x.txt", TEXT, {"confidence": confidence}).decode()
    assert layered().annotate(TEXT, confidence=confidence).to_conllu("x") == expected
    assert expected.startswith("# newdoc id = x\n# newpar\n")
    assert expected.count("# newpar") == 2
    assert layered().annotate(" ").to_conllu() == ""


@given(texts)
def test_every_interface_gives_the_same_words(given):
    documents = [layered().annotate(text) for text in given]
    rows = [
        {"document": number, "sentence": place} | dict(list(word._asdict().items())[:8])
        for number, document in enumerate(documents)
        for place, sentence in enumerate(document.sentences)
        for word in sentence.words
    ]
    assert layered().annotate_table(given).to_pylist() == rows
    lines = "".join(json.dumps({"text": text}) + "\n" for text in given)
    records = list(map(json.loads, tagged("x.jsonl", lines, {"layers": "all"}).splitlines()))
    table = parquet_of({"text": pa.array(given, pa.string())})
    assert table_of(tagged("x.parquet", table, {"layers": "all"})).to_pylist() == records
    for record, document in zip(records, documents, strict=True):
        assert record["offsets"] == [[word.start, word.end] for word in document.words]
        assert record["lemmas"] == [word.lemma for word in document.words]
        firsts = [record["offsets"][at][0] for at in record["sentence_starts"]]
        assert firsts == [sentence.start for sentence in document.sentences]


@given(texts, st.booleans())
def test_a_document_comes_back_from_its_bytes(given, confidence):
    for text in given:
        document = layered().annotate(text, confidence=confidence)
        again = pickle.loads(pickle.dumps(document))
        assert (again, again.words, again.to_conllu()) == (
            document,
            document.words,
            document.to_conllu(),
        )


def test_its_bytes_are_few(sample):
    text = (sample / "heldout.pos").read_text("utf-8").replace("/", " ")
    document = layered().annotate(text)
    assert len(document.to_bytes()) < 2 * len(text)
    assert Document.from_bytes(document.to_bytes()) != layered().annotate(text + ".")


@pytest.mark.parametrize(
    "column",
    [
        pa.array,
        iter,
        lambda texts: pa.array(["x", *texts], pa.large_string())[1:],
        lambda texts: pa.chunked_array([texts[:1], texts[1:]], pa.string_view()),
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pd.Series(texts, index=[7, 5, 3]),
        lambda texts: pd.Series([text or float("nan") for text in texts], dtype=object),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
    ],
)
def test_any_column_gives_the_lists_table(column):
    given = ["Dogs bark.", None, "Cafés too"]
    assert layered().annotate_table(column(given)) == layered().annotate_table(given)


@pytest.mark.parametrize("texts", ["a text", [1], ["a", 1], [b"a"], pd.DataFrame({"text": ["a"]})])
def test_what_is_no_column_of_texts_is_refused(texts):
    with pytest.raises(TypeError, match="expected"):
        layered().annotate_table(texts)


def test_arrow_text_that_is_not_utf_8_is_refused():
    with pytest.raises(InputError, match="not UTF-8"):
        layered().annotate_table(pa.array([b"\xff"]).view(pa.string()))
