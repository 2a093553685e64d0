import json
from pathlib import Path

import pytest

import hmmcore
from hmmcore.counts import Counts
from hmmcore.estimation import estimate
from hmmcore.stored_counts import unpack_counts
from tagbeam.models import load_model

STORED = Path(__file__).parents[1] / "fixtures" / "version1"


@pytest.mark.parametrize("name", ["default.hmm", "paper.hmm", "registry"])
def test_a_stored_model_tags_as_it_did(cli, sample, name):
    tagged = cli("tag", sample / "heldout.pos", "-m", STORED / name).stdout_bytes
    assert tagged == (STORED / name).with_suffix(".pos").read_bytes()


def test_stored_counts_give_the_model_of_their_text(model):
    counts = unpack_counts((STORED / "sample.counts").read_bytes(), "sample.counts")
    assert estimate(counts).to_bytes() == model.to_bytes()


def test_a_stored_registrys_totals_are_the_sum_of_its_files_counts():
    files, totals = (
        Counts.merge(unpack_counts(path.read_bytes(), path.name) for path in folder.iterdir())
        for folder in (STORED / "registry/counts", STORED / "registry/totals")
    )
    assert totals.sentences == 300
    assert estimate(totals).to_bytes() == estimate(files).to_bytes()


def test_a_stored_registry_takes_another_night_and_rolls_back(cli, s3, sample, training):
    bucket, _ = s3
    for path in (STORED / "registry").rglob("*"):
        if path.is_file():
            bucket.put_object(Key=path.relative_to(STORED).as_posix(), Body=path.read_bytes())
    lines = (sample / "train.pos").read_bytes().splitlines(keepends=True)
    for name, part in {"a": lines[:100], "b": lines[100:300], "c": lines[300:]}.items():
        bucket.put_object(Key=f"corpus/{name}.pos", Body=b"".join(part))
    bucket.put_object(Key="gold.pos", Body=(sample / "heldout.pos").read_bytes())

    registry = "s3://texts/registry"
    inputs = "--corpus", "s3://texts/corpus/*.pos", "--holdout", "s3://texts/gold.pos"
    report = json.loads(cli("retrain", *inputs, "--registry", registry, "--json").stdout)
    assert (report["previous_version"], report["version"]) == (2, 3)
    assert load_model(registry).to_bytes() == hmmcore.train(training).to_bytes()
    cli("models", "rollback", 1, "--registry", registry)
    assert load_model(registry).sentences == 100
