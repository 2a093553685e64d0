import runpy
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import treebanks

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
    rows = pq.read_table(tmp_path / "out").sort_by("start").to_pylist()
    assert rows == [
        {"id": 1, "form": word.form, "start": word.start, "end": word.end, "tag": word.tag}
        for word in tagger.annotate(TEXT).words
    ]


def test_spacy_component(run, tmp_path, capsys):
    treebanks.model_of("english", treebanks.LAYERS).save(tmp_path / "layers.hmm")
    run("spacy_component.py", "layers.hmm", "All the dogs  were here.\n")
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert rows[2][:4] == ["dogs", "NOUN", "nns", "dog"]
    assert rows[2][4].endswith("|Number=Plur")
    assert [row[3] for row in rows] == ["all", "the", "dog", "be", "here", "."]
