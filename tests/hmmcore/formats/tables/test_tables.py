import datetime
import io
import json

import pyarrow as pa
import pytest

from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from tagging import parquet_of, table_of, tagged

CLEAN = 'id,text\n007,"Dogs, ""big"" ones.\nThey bark."\n8,Café\n9,\n'


def records(name, data, *arguments, **options):
    return list(map(json.loads, tagged(name, data, *arguments, **options).splitlines()))


def test_a_csv_keeps_its_cells_as_they_are():
    first, _, empty = records("x.csv", CLEAN)
    assert list(first) == ["id", "text", "tokens", "tags", "offsets", "sentence_starts"]
    assert (first["id"], first["text"]) == ("007", 'Dogs, "big" ones.\nThey bark.')
    assert empty["tokens"] == []
    assert table_of(tagged("x.csv", CLEAN, {"output_format": "parquet"})).to_pylist()[0] == first


@pytest.mark.parametrize("size", [1, 1 << 19])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.csv", "\ufeff" + CLEAN.replace("\n8,Café\n9,\n", "\r\n8,Café\r\n9,")),
        ("x.csv", 'sep=;\nid;text\n007;"Dogs, ""big"" ones.\nThey bark."\n8;Café\n9;\n'),
        ("x.csv", "Our texts,\n,\n" + CLEAN.replace("\n8", "\n\n,\n8") + ",\n\n"),
        ("x.csv", CLEAN.replace("text", "text,,").replace("Café", "Café,,")),
        ("x.csv", CLEAN.replace("id,text", '"id", "text" ')),
        ("x.tsv", 'id\ttext\n007\t"Dogs, ""big"" ones.\nThey bark."\n8\tCafé\n9\t\n'),
    ],
)
def test_a_spreadsheets_file_gives_the_clean_result(name, text, size):
    assert tagged(name, text, size=size) == tagged("x.csv", CLEAN)


def test_a_column_is_found_in_any_case_or_named():
    assert records("x.csv", "ID,Text\n1,a b\n")[0]["tokens"] == ["a", "b"]
    assert records("x.tsv", "n\tbody\n1\ta\n", field="body")[0]["tokens"] == ["a"]
    assert records("x.csv", "text\nYes, it is.\n")[0]["text"] == "Yes, it is."
    with pytest.raises(InputError, match=r"no header row names a column 'text'.*`field`"):
        tagged("x.csv", "n,body,type\n1,a,text\n")
    with pytest.raises(InputError, match=r"columns 'body'.*`field`"):
        tagged("x.parquet", parquet_of({"body": ["a"]}))


def test_a_stray_quotation_mark_between_tabs_is_text():
    texts = ['"Hello," he said', '"Never closed', "5' 9\" tall"]
    found = records("x.tsv", "n\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [record["text"] for record in found] == texts


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"2,a,b", "found 3"),
        (b"2", "found 1"),
        (b'2,"a', "quoted cell"),
        (b'2,"a" b', "quoted cell"),
        (b"2,caf\xe9", "`encoding`"),
    ],
)
def test_a_bad_row_is_a_bad_record_with_its_number(bad, cause):
    data, rejects = b'Title\nid,text\n1,"a\nb"\n\n' + bad + b"\n3,c\n", []
    with pytest.raises(InputError, match=rf"^x\.csv: row 5: .*{cause}"):
        tagged("x.csv", data)
    assert [record["id"] for record in records("x.csv", data, rejects=rejects)] == ["1", "3"]
    assert [(each.line, each.element.strip()) for each in rejects] == [
        (5, bad.decode(errors="backslashreplace"))
    ]


def test_parquet_keeps_every_column_and_can_be_tagged_again():
    own = {
        "when": [datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)] * 2,
        "meta": [{"a": [1]}, None],
    }
    table = pa.table(
        own | {"text": pa.array(["Dogs bark.", None]).dictionary_encode()}, metadata={"k": "v"}
    )
    once = tagged("x.parquet", parquet_of(table), {"confidence": True})
    assert table_of(once).select(table.schema.names).to_pylist() == table.to_pylist()
    assert table_of(once).schema.metadata[b"k"] == b"v"
    assert table_of(once).schema.field("tags").type == pa.list_(pa.string())
    plain = table_of(tagged("x.parquet", parquet_of(table))).to_pylist()
    assert table_of(tagged("x.parquet", once, field="text")).to_pylist() == plain
    assert table_of(tagged("x.parquet", once)).to_pylist() == plain
    assert records("x.parquet", once, {"output_format": "jsonl"})[0]["when"].startswith(
        "2020-01-02"
    )


@pytest.mark.parametrize("topics", [["pets"], [["pets"]]])
def test_a_tables_own_tags_are_never_overwritten_and_the_remedy_works(topics):
    data = parquet_of({"text": ["Dogs"], "tags": topics})
    with pytest.raises(InputError, match=r"would overwrite it. Pass `tags_field='text_\*'`"):
        tagged("x.parquet", data)
    (row,) = table_of(tagged("x.parquet", data, tags_field="text_*")).to_pylist()
    assert (row["tags"], row["text_tokens"]) == (topics[0], ["Dogs"])


def test_a_bad_parquet_row_is_skipped_and_a_file_with_no_good_row_has_its_columns():
    texts, rejects = pa.array([b"a", b"\xff", b"b"]).view(pa.string()), []
    assert table_of(tagged("x.parquet", parquet_of({"text": texts}), rejects=rejects))[
        "text"
    ].to_pylist() == ["a", "b"]
    assert [each.line for each in rejects] == [2]
    for name, data in {
        "x.parquet": parquet_of({"text": texts[1:2]}),
        "x.txt": "",
        "x.csv": "",
    }.items():
        table = table_of(tagged(name, data, {"output_format": "parquet"}, rejects=[]))
        assert (len(table), "tags" in table.schema.names) == (0, True)


def test_a_damaged_parquet_file_is_refused():
    with pytest.raises(InputError, match="not a whole Parquet file"):
        tagged("x.parquet", parquet_of({"text": ["a"]})[:-9])


def gold(data, **options):
    (chunk,) = read_chunks(lambda: io.BytesIO(data), "x.parquet", ReadOptions(**options), gold=True)
    batch = chunk.batch()
    columns = {"words": batch.words, **batch.columns}
    return {name: [batch.data[a:b].decode() for a, b in spans] for name, spans in columns.items()}


def test_gold_parquet_has_lists_of_words_tags_and_layers():
    table = {
        "tokens": [["a", "b"], None, ["c"]],
        "tags": [["X", None], [], ["_"]],
        "lemmas": [["a"], None, ["d"]],
    }
    assert gold(parquet_of(table)) == {
        "words": ["a", "b", "c"],
        "tags": ["X", "", ""],
        "lemma": ["", "", "d"],
    }
    with pytest.raises(InputError, match="row 2: its words and tags differ"):
        gold(parquet_of({"tokens": [["a"], ["b"]], "tags": [["X"], []]}))
    with pytest.raises(InputError, match="untagged text"):
        gold(parquet_of({"text": ["a"]}))


def test_numbered_tags_take_the_names_that_their_file_gives():
    about = {"info": {"features": {"upos": {"feature": {"names": ["X", "Y"]}}}}}
    table = pa.table(
        {"tokens": [["a", "b"]], "upos": [[1, -1]]}, metadata={"huggingface": json.dumps(about)}
    )
    assert gold(parquet_of(table), tags_field="upos")["tags"] == ["Y", ""]


def test_conllu_from_documents_names_them_and_their_paragraphs():
    def comments(name, data):
        lines = tagged(name, data, {"output_format": "conllu"}).decode().splitlines()
        return [line[2:] for line in lines if line[:1] == "#" and line[:6] != "# text"]

    assert comments("x.csv", 'ID,text\n"a\nb","Go.\n\nNow."\n,\n,Go.\n') == [
        *("newdoc id = a b", "newpar", "sent_id = x-2-1", "newpar", "sent_id = x-2-2"),
        *("newdoc id = x-4", "newpar", "sent_id = x-4-1"),
    ]
    assert comments("x.jsonl", '{"id": 7, "text": "Go."}\n{"tokens": ["a"]}') == [
        *("newdoc id = 7", "newpar", "sent_id = x-0", "sent_id = x-25")
    ]


def test_a_second_field_keeps_the_first_ones_results():
    once = tagged("x.parquet", parquet_of({"title": ["a"], "body": ["b"]}), field="title")
    with pytest.raises(InputError, match=r"`tags_field='body_\*'`"):
        tagged("x.parquet", once, field="body")
    table = {"tokens": [["a"]], "tags": [["X"]], "confidences": [[0.5]], "unknown": [["x"]]}
    assert table_of(tagged("x.parquet", parquet_of(table)))["unknown"].to_pylist() == [["x"]]


def test_one_foreign_row_stops_nothing_however_the_rows_are_grouped():
    texts = ["我爱北京天安门我爱北京天安门", *["Dogs bark."] * 9]
    assert len(table_of(tagged("x.parquet", parquet_of({"text": texts}, row_group_size=1)))) == 10


def test_quotation_marks_invent_no_row_and_lose_none():
    rejects = []
    data = '"Date\nsent",text\n1,"He said "hi" to\nBob, and left\nat once"\n2,""""\n'
    (record,) = records("x.csv", data, rejects=rejects)
    assert (record["Date\nsent"], record["text"], [each.line for each in rejects]) == (
        "2",
        '"',
        [2],
    )
    assert len(records("x.tsv", 'n\ttext\n1\t"Hi he said\n2\tit is\n3\the is 6 ft 2"\n')) == 3


def test_a_list_of_words_that_starts_with_text_is_no_table():
    assert tagged("x.tsv", "Text\t_\nme\t_\n").count(b"\t") == 2
