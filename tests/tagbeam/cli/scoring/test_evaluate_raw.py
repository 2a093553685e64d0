import gzip
import json
import runpy
from pathlib import Path

import pytest

import treebanks
from hmmcore.splitting.given.running import running_text

official_f1 = runpy.run_path(Path(__file__).parents[4] / "benchmarks/official.py")["official_f1"]


def check_against_the_official_scorer(cli, folder, training, gold):
    model, path, raw = folder / "m.hmm", folder / "gold.conllu", folder / "raw.txt"
    cli("train", training, "-o", model)
    path.write_text(gold, "utf-8")
    (batch,) = treebanks.batches_of(gold, 1 << 30)
    raw.write_bytes(running_text(batch).data.rstrip() + b"\n")
    theirs = official_f1(gold, cli("tag", raw, "-m", model).stdout)
    ours = json.loads(cli("evaluate", path, "-m", model, "--raw", "--json").stdout)
    names = {"tags": "UPOS", "xpos": "XPOS", "feats": "UFeats", "lemma": "Lemmas"}
    expected = [theirs[names.get(name, name.title())] for name in ours]
    assert len(expected) >= 4
    assert [100 * each["f1"] for each in ours.values()] == pytest.approx(expected)
    assert f"{theirs['Words']:.2f}%" in cli("evaluate", path, "-m", model, "--raw").stdout


@pytest.mark.parametrize(
    ("trained", "tested"), [("fused", "english"), ("english", "fused"), ("unspaced", "unspaced")]
)
def test_the_figures_are_the_official_scorers(cli, tmp_path, training, heldout, trained, tested):
    (tmp_path / "train.conllu").write_text(treebanks.conllu(training, trained), "utf-8")
    gold = treebanks.conllu(heldout, tested)
    check_against_the_official_scorer(cli, tmp_path, tmp_path / "train.conllu", gold)


@pytest.mark.parametrize("name", ["tr_imst", "fr_sequoia", "vi_vtb"])
def test_so_they_are_on_real_treebanks(cli, tmp_path, corpora, name):
    gold = gzip.decompress((corpora / f"{name}-dev.conllu.gz").read_bytes()).decode()
    check_against_the_official_scorer(cli, tmp_path, corpora / f"{name}-train.conllu.gz", gold)


def test_a_list_of_words_has_no_running_text(cli, sample, model_path):
    said = cli("evaluate", sample / "heldout.pos", "-m", model_path, "--raw", code=1).stderr
    assert "only CoNLL-U" in said
    assert "Leave out --raw" in said
