import json

import pytest

from tagbeam.registry.pointer import read_pointer


def test_the_figures_are_those_of_plain_python(cli, sample, model_path, heldout, sentences, tagger):
    gold = [tag for sentence in heldout for _, tag in sentence]
    found = [tag for tags in tagger.predict(sentences) for tag in tags]
    accuracy = sum(map(str.__eq__, gold, found, strict=True)) / len(gold)
    command = ["evaluate", sample / "heldout.pos", "-m", model_path, "--shard-size", 3000]
    score = json.loads(cli(*command, "--json").stdout)
    assert (score["tokens"], score["accuracy"]) == (len(gold), pytest.approx(accuracy))
    assert score["unknown_accuracy"] < accuracy < score["known_accuracy"]
    assert f"{accuracy:.2%}" in cli(*command).stdout


def test_nothing_to_score_is_an_error(cli, tmp_path, model_path):
    (tmp_path / "a.pos").touch()
    assert "no tagged words" in cli("evaluate", tmp_path, "-m", model_path, code=1).stderr


def test_a_treebanks_folder_is_scored_on_its_test_text_once(cli, treebank, sample, model_path):
    scored = cli("evaluate", treebank, "-m", model_path).stdout
    assert scored == cli("evaluate", sample / "heldout.pos", "-m", model_path).stdout


def test_a_promotion_during_the_job_does_not_change_its_model(cli, tmp_path, registry, monkeypatch):
    def promote_after_reading(path):
        pointer = read_pointer(path)
        registry.point_at(2)
        return pointer

    monkeypatch.setattr("tagbeam.models.read_pointer", promote_after_reading)
    (tmp_path / "a.pos").write_text("x/V1\n")
    assert "100.00%" in cli("evaluate", tmp_path / "a.pos", "-m", registry.path).stdout


def test_training_text_among_the_gold_is_named_in_every_result(cli, tmp_path, sample, model_path):
    seen, report = tmp_path / "<b>\x1b.pos", tmp_path / "report.html"
    seen.write_bytes((sample / "train.pos").read_bytes())
    honest = ["evaluate", sample / "heldout.pos", "-m", model_path, "--report", report]
    assert "trained on" not in cli(*honest).stdout + report.read_text()
    assert json.loads(cli(*honest, "--json").stdout)["trained_on"] == []
    table = cli(*honest, seen).stdout
    assert f"trained on {tmp_path}/<b>\\x1b.pos. Unknown words there: 0," in table
    assert f"trained on {tmp_path}/&lt;b&gt;" in report.read_text()
    assert json.loads(cli(*honest, seen, "--json").stdout)["trained_on"] == [str(seen)]
    assert cli(*honest, seen, "--shard-size", 997, "--direct_num_workers", 3).stdout == table


def test_many_files_score_as_their_text_in_one(cli, tmp_path, sample, model_path):
    for number, line in enumerate((sample / "heldout.pos").read_bytes().splitlines()):
        (tmp_path / f"{number}.pos").write_bytes(line)
    whole = cli("evaluate", sample / "heldout.pos", "-m", model_path).stdout
    assert cli("evaluate", tmp_path, "-m", model_path).stdout == whole
