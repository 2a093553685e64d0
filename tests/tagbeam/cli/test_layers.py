import json

import pytest

import treebanks
from hmmcore import Model


@pytest.fixture
def files(tmp_path, training, heldout):
    for name, sentences in {"train": training, "gold": heldout}.items():
        text = treebanks.conllu(sentences, layers=treebanks.LAYERS)
        (tmp_path / f"{name}.conllu").write_text(text, "utf-8")
    treebanks.model_of("english", treebanks.LAYERS).save(tmp_path / "all.hmm")
    (tmp_path / "raw.txt").write_text("The owls were here.\n\n" * 40)
    return tmp_path


def test_training_learns_every_layer_for_any_sharding_or_just_those_named(cli, files):
    corpus, model = files / "train.conllu", files / "m.hmm"
    assert "xpos, feats, lemma" in cli("train", corpus, "-o", model, "--shard-size", 9000).stderr
    assert model.read_bytes() == (files / "all.hmm").read_bytes()
    cli("train", corpus, "-o", model, "--layers", "lemma", "--tag-column", "xpos")
    assert Model.load(model).layers == ("xpos", "lemma")


def test_a_layer_that_is_not_there_is_refused_before_anything_is_written(
    cli, files, sample, model_path
):
    said = cli("train", sample / "heldout.pos", "-o", files / "m.hmm", "--layers", "lemma", code=2)
    assert "no lemma layer" in said.stderr
    said = cli(
        "tag", files / "raw.txt", "-m", model_path, "-o", files / "out", "--layers", "feats", code=2
    )
    assert "FEATS column" in said.stderr
    assert not (files / "m.hmm").exists()
    assert not (files / "out").exists()


def test_a_folder_of_shards_has_the_layers_of_one_stream(cli, files):
    tag = ("tag", files / "raw.txt", "-m", files / "all.hmm")
    whole = cli(*tag).stdout
    assert "\towls\towl\tNOUN\tnns\tDefinite=Def|Number=Plur\t" in whole
    cli(*tag, "-o", files / "out", "--shard-size", 300)
    assert "".join(each.read_text() for each in sorted(files.glob("out/*.conllu"))) == whole


def test_evaluate_scores_the_layers_that_both_sides_have(cli, files, heldout):
    evaluate = ("evaluate", files / "gold.conllu", "-m", files / "all.hmm")
    layers = json.loads(cli(*evaluate, "--json").stdout)["layers"]
    assert list(layers) == ["xpos", "feats", "lemma"]
    row = f"{layers['lemma']['accuracy']:.2%}"
    assert cli(*evaluate, "--report", files / "r.html").stdout.split()[-3::2] == ["Lemmas", row]
    assert (
        f"<th>Lemmas</th><td>{layers['lemma']['tokens']:,}</td><td>{row}"
        in (files / "r.html").read_text()
    )
    (files / "gold.conllu").write_text(treebanks.conllu(heldout, layers=["xpos"]))
    assert list(json.loads(cli(*evaluate, "--json").stdout)["layers"]) == ["xpos"]
    assert list(json.loads(cli(*evaluate, "--json", "--raw").stdout))[3:] == ["tags", "xpos"]


def test_inspect_shows_a_words_lemmas_and_features(cli, files):
    rows = cli(
        "inspect", files / "all.hmm", "--word", "was", "--word", "glorps"
    ).stdout.splitlines()
    cells = [row.split() for row in rows]
    assert ["AUX", "be", "aux", "_"] in [row[:1] + row[2:] for row in cells]
    assert ["NOUN", "guessed", "glorp", "nns"] in [row[:4] for row in cells]
