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


@pytest.mark.parametrize("command", ["tag", "evaluate"])
def test_a_run_replaces_only_what_the_list_says_of_its_own_inputs(
    cli, model_path, tmp_path, monkeypatch, command
):
    def run(folder, content):
        # Each is called x.pos, in a working folder of its own.
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        (tmp_path / folder / "x.pos").write_text("a/DET\n" + content)
        cli(command, "x.pos", "-m", model_path, *SKIP, "--rejects", listed)
        lines = listed.read_text().splitlines() if listed.exists() else None
        return lines and [json.loads(line)["record"].strip() for line in lines]

    listed = tmp_path / "rejects"
    assert run("a", "one\n") == run("clean", "") == ["one"]
    assert run("b", "two\n") == run("b", "two\n") == ["one", "two"]
    assert run("a", "") == ["two"]
    assert run("b", "") is None


def test_a_list_without_paths_is_known_by_its_names(cli, model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.pos").write_text("a/DET\n")
    a, b = (json.dumps({"file": name, "reason": "bad"}) + "\n" for name in ("a.pos", "b.pos"))
    (tmp_path / "tagbeam-rejects.jsonl").write_text(a + b + '{"file": "half a li')
    cli("tag", "a.pos", "-m", model_path, *SKIP)
    assert (tmp_path / "tagbeam-rejects.jsonl").read_text() == b


@pytest.mark.parametrize(("command", "code"), [("train", 1), ("evaluate", 1), ("tag", 0)])
def test_a_job_with_no_good_record_gives_the_count_the_first_reason_and_the_list(
    cli, model_path, tmp_path, command, code
):
    (tmp_path / "x.pos").write_text("no tags\nnor here\n")
    model = ("-o", tmp_path / "m.hmm") if command == "train" else ("-m", model_path)
    result = cli(command, tmp_path / "x.pos", *model, *SKIP, "--rejects", tmp_path / "r", code=code)
    assert f"{tmp_path / 'r'} lists the 2 that were skipped" in result.stderr
    assert "x.pos:1: 'no' is not a word with a tag" in result.stderr
    assert len((tmp_path / "r").read_text().splitlines()) == 2
