import json
import re
import stat
from pathlib import Path

import pytest

import treebanks
from tagbeam.models import load_model

pytestmark = pytest.mark.slow


@pytest.fixture
def bank(site, heldout):
    """Version 1, of two files of a treebank."""

    def put(name, part, edit=str):
        text = treebanks.conllu(site.parts[part], "fused", 1000 * part, treebanks.LAYERS)
        Path(site.corpus, f"{name}.conllu").write_text(edit(text), "utf-8")

    Path(site.root, "gold.conllu").write_text(
        treebanks.conllu(heldout, "fused", 0, treebanks.LAYERS), "utf-8"
    )
    site.command = [each.replace(".pos", ".conllu") for each in site.command]
    site.put = put
    put("a", 0)
    put("b", 1)
    assert site.night()["splitting"]["words"] > 0.95
    return site


def equals_a_full_training(site, *flags):
    site.cli("train", site.corpus, "-o", model := Path(site.root, "full.hmm"), *flags)
    return model.read_bytes() == load_model(site.registry).to_bytes()


def test_a_night_equals_a_full_training_after_an_addition_and_a_removal(bank):
    bank.put("c", 2)
    assert bank.night("--tolerance", 50)["reused"] == ["a", "b"]
    assert equals_a_full_training(bank, "--shard-size", 3000)
    Path(bank.corpus, "a.conllu").unlink()
    assert bank.night("--tolerance", 50)["outcome"] == "promoted"
    assert equals_a_full_training(bank)


def test_a_change_that_harms_only_splitting_is_held_until_it_is_mended(bank):
    def without_ranges(text):
        return "".join(line for line in text.splitlines(True) if "-" not in line.split("\t")[0])

    bank.put("a", 0, without_ranges)
    bank.put("b", 1, without_ranges)
    report = bank.night(code=3)
    assert report["candidate_accuracy"] == report["current_accuracy"]
    assert "from raw text" in report["reason"]
    assert report["rejected"] == {"a": "quarantined", "b": "quarantined"}
    bank.put("a", 0)
    bank.put("b", 1)
    assert bank.night()["outcome"] == "unchanged"


@pytest.mark.parametrize(
    ("lemma", "reason"), [("x", "its lemma layer is"), ("_", "lacks the lemma layer")]
)
def test_a_change_that_harms_only_a_layer_is_refused(bank, lemma, reason):
    for name, part in {"a": 0, "b": 1}.items():
        bank.put(name, part, lambda text: re.sub(r"(?m)^(\d+\t.*?\t).*?\t", rf"\1{lemma}\t", text))
    report = bank.night(code=3)
    assert report["candidate_accuracy"] == report["current_accuracy"]
    assert reason in report["reason"]


def test_a_second_copy_of_a_file_counts_and_fewer_layers_need_force(bank):
    bank.put("c", 2)
    bank.put("d", 2)
    assert set(bank.night("--tolerance", 50)["layers"]) == set(treebanks.LAYERS)
    assert equals_a_full_training(bank)
    assert "--layers all" in bank.night("--layers", "lemma", code=3)["reason"]
    bank.night("--layers", "lemma", "--force")
    assert equals_a_full_training(bank, "--layers", "lemma")
    assert bank.night()["outcome"] == "unchanged"


def test_lost_samples_are_taken_again(bank):
    for folder in ("counts", "totals"):
        for path in Path(bank.registry, folder).iterdir():
            if b"tagbeam-sample" in path.read_bytes()[:30]:
                path.unlink()
    bank.put("c", 2)
    assert bank.night("--tolerance", 50)["outcome"] == "promoted"
    assert equals_a_full_training(bank)


def test_stored_sentences_are_no_more_readable_than_their_file(bank):
    bank.put("c", 2)
    Path(bank.corpus, "c.conllu").chmod(0o600)
    bank.night("--tolerance", 50)
    pointer = json.loads(Path(bank.registry, "current.json").read_text())
    ledger = json.loads(Path(bank.registry, pointer["ledger"]).read_text())
    own = ledger["accepted"][str(Path(bank.corpus, "c.conllu"))]["samples"]
    for name in (*own, ledger["totals"]["sample"]):
        assert stat.S_IMODE(Path(bank.registry, name).stat().st_mode) == 0o600
