import json

import pytest

SKIP = ("--on-error", "skip")


@pytest.fixture
def corpus(tmp_path, sample):
    lines = (sample / "heldout.pos").read_bytes().splitlines(keepends=True)
    lines.insert(2, b"no tags\n")
    lines.insert(70, b"caf\xe9/NOUN\n")
    (tmp_path / "heldout.pos").write_bytes(b"".join(lines))
    return tmp_path / "heldout.pos"


def check(result, path, corpus):
    assert f"Skipped 2 bad records. See {path}" in result.stderr
    first, second = map(json.loads, path.read_text("utf-8").splitlines())
    assert (first["file"], first["line"], first["record"]) == (str(corpus), 3, "no tags\n")
    assert (second["line"], second["record"]) == (71, "caf\\xe9/NOUN\n")
    assert "--encoding" in second["reason"]


def test_training_stops_unless_told_to_skip(cli, corpus, sample, tmp_path):
    model, clean = tmp_path / "m.hmm", tmp_path / "clean.hmm"
    assert "heldout.pos:" in cli("train", corpus, "-o", model, code=1).stderr
    result = cli("train", corpus, "-o", model, *SKIP, "--shard-size", 1500)
    check(result, tmp_path / "m.hmm.rejects.jsonl", corpus)
    cli("train", sample / "heldout.pos", "-o", clean)
    assert model.read_bytes() == clean.read_bytes()


def test_scoring_skips(cli, corpus, sample, model_path, tmp_path):
    result = cli("evaluate", corpus, "-m", model_path, *SKIP, "--rejects", tmp_path / "r")
    check(result, tmp_path / "r", corpus)
    assert result.stdout == cli("evaluate", sample / "heldout.pos", "-m", model_path).stdout


def test_tagging_skips_and_a_clean_run_leaves_no_old_rejects(
    cli, corpus, text, model_path, tagged_text, tmp_path
):
    result = cli("tag", corpus, "-m", model_path, *SKIP, "--rejects", tmp_path / "r")
    check(result, tmp_path / "r", corpus)
    assert result.stdout == tagged_text

    out = tmp_path / "out"
    result = cli("tag", corpus, "-m", model_path, "-o", out, *SKIP, "--shard-size", 1500)
    check(result, out / "_rejects.jsonl", corpus)
    assert "".join(part.read_text("utf-8") for part in sorted(out.glob("*.pos"))) == tagged_text
    cli("tag", text, "-m", model_path, "-o", out, "--overwrite")
    assert not (out / "_rejects.jsonl").exists()


def test_rejects_never_replace_another_file(cli, corpus, text, model_path):
    for path in (corpus, text, model_path):
        before = path.read_bytes()
        result = cli("tag", corpus, "-m", model_path, *SKIP, "--rejects", path, code=1)
        assert "--rejects" in result.stderr
        assert path.read_bytes() == before
