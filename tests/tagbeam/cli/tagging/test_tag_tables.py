import json
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq

TEXTS = [f"Dog {n} barks. It is old." for n in range(400)]


def test_workers_share_parquet_by_row_group_and_keep_its_order(cli, model_path, tmp_path):
    table = pa.table({"id": range(400), "body": TEXTS})
    pq.write_table(table, tmp_path / "x.parquet", row_group_size=150)
    command = "tag", tmp_path / "x.parquet", "-m", model_path, "--field", "body"
    cli(*command, "-o", tmp_path / "out", "--shard-size", 100)
    parts = sorted((tmp_path / "out").glob("*.parquet"))
    assert [pq.read_metadata(part).num_rows for part in parts] == [150, 150, 100]
    found = pq.read_table(tmp_path / "out")
    assert found.select(["id", "body"]) == table
    assert pq.read_table(pa.BufferReader(cli(*command).stdout_bytes)) == found


def test_each_input_is_named_for_its_output_and_is_whole(cli, model_path, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.csv").write_text("text\n" + "\n".join(TEXTS))
    (folder / "b.tsv").write_text("id\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS))
    (folder / "c.tsv").write_text("text\ttag\nDogs\t_\n")
    (folder / "d.xml").write_text(f"<p>{' '.join(TEXTS)}</p>")
    cli("tag", folder, "-m", model_path, "-o", tmp_path / "out", "--shard-size", 999)
    names = sorted(path.name for path in (tmp_path / "out").glob("[!_]*"))
    assert names == ["a.jsonl", "b.jsonl", "c.tsv", "d.vrt"]
    lines = (tmp_path / "out/b.jsonl").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == TEXTS
    (tmp_path / "e.txt").write_text("\n\n".join(TEXTS))
    vertical = "--output-format", "vertical", "--shard-size", 999
    cli("tag", tmp_path / "e.txt", "-m", model_path, "-o", tmp_path / "e", *vertical)
    assert len(ElementTree.parse(tmp_path / "e/e.vrt").getroot()) == 400


def test_parquet_trains_and_scores_as_its_words_do(cli, model_path, sample, training, tmp_path):
    columns = {
        "tokens": [[word for word, _ in each] for each in training],
        "tags": [[tag for _, tag in each] for each in training],
    }
    pq.write_table(pa.table(columns), tmp_path / "x.parquet", row_group_size=200)
    cli("train", tmp_path / "x.parquet", "-o", tmp_path / "m.hmm", "--shard-size", 999)
    assert (tmp_path / "m.hmm").read_bytes() == model_path.read_bytes()
    first, second = (
        json.loads(cli("evaluate", gold, "-m", model_path, "--json").stdout)["accuracy"]
        for gold in (tmp_path / "x.parquet", sample / "train.pos")
    )
    assert first == second
