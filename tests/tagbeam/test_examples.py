import runpy
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = "The dog didn't bark. It was asleep."


@pytest.fixture
def run(monkeypatch, tmp_path):
    def run(name, *args):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, args)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    return run


def test_plain_python(run, sample, tagger, capsys):
    run("plain_python.py", sample / "train.pos", "model.hmm")
    assert capsys.readouterr().out.splitlines()[1:] == list(map(str, tagger.tag_text(TEXT)))


def test_train_and_tag(run, sample, tagger, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    run("train_and_tag.py", sample / "train.pos", "text.txt", "tagged")
    lines = [line for part in tmp_path.glob("tagged*") for line in part.read_text().splitlines()]
    assert sorted(lines) == sorted(" ".join(map("/".join, each)) for each in tagger.tag_text(TEXT))


def test_parquet_to_parquet(run, model_path, tagger, tmp_path):
    pq.write_table(pa.table({"id": [1, 2], "text": [TEXT, None]}), tmp_path / "in.parquet")
    run("parquet_to_parquet.py", model_path, "in.parquet", "out/tagged")
    first, second = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    expected = [pair for sentence in tagger.tag_text(TEXT) for pair in sentence]
    assert list(zip(first["words"], first["tags"], strict=True)) == expected
    assert second == {"id": 2, "words": [], "tags": []}
