"""The commands from end to end in a store."""

import json
import sys

import pytest

from tagbeam.models import load_model

in_stores = pytest.mark.parametrize("place", ["s3", "gs", "beam"], indirect=True)
in_buckets = pytest.mark.parametrize("place", ["s3", "gs"], indirect=True)

WORKER = """
import sys
from apache_beam.options.value_provider import RuntimeValueProvider
from tagbeam import storage

RuntimeValueProvider.set_runtime_options({"s3_endpoint_url": sys.argv[1]})
storage.write("s3://texts/a", b"from a worker")
"""


def below(place, folder):
    held = place.held().items()
    return {name.removeprefix(folder): data for name, data in held if name.startswith(folder)}


@in_stores
def test_training_tagging_and_scoring_work(place, cli, sample, text, model, tagged_text):
    place.put("corpus/news [1].pos", (sample / "train.pos").read_bytes())
    place.put("raw/text.tok", text.read_bytes())
    url, stored = place.url, ["-m", f"{place.url}/en.hmm"]

    cli("train", f"{url}/corpus", "-o", f"{url}/en.hmm", "--shard-size", 40_000)
    assert place.held()["en.hmm"] == model.to_bytes()

    tag = ["tag", f"{url}/raw/*.tok", "-o", f"{url}/out", *stored]
    cli(*tag, "--shard-size", text.stat().st_size - 1)
    assert "--overwrite" in cli(*tag, code=1).stderr
    cli(*tag, "--overwrite")
    outputs = below(place, "out/")
    assert outputs.keys() - {"_lock"} == {"_SUCCESS", "_tagbeam.json", "text.pos"}
    assert outputs["text.pos"].decode() == tagged_text

    assert cli("tag", f"{url}/raw/text.tok", *stored).stdout == tagged_text
    score = cli("evaluate", f"{url}/out", "--json", f"--temp_location={url}/t", *stored)
    assert json.loads(score.stdout)["accuracy"] == 1
    assert not below(place, "t/")


@in_stores
def test_a_bad_record_is_named_and_leaves_no_output(place, cli, model_path):
    place.put("bad.tok", b"good\nbad \xff\n")
    result = cli("tag", f"{place.url}/bad.tok", "-o", f"{place.url}/out", "-m", model_path, code=1)
    assert "bad.tok:2: " in result.stderr
    assert below(place, "out/").keys() <= {"_lock"}
    if place.kind == "s3":
        assert not list(place.bucket.multipart_uploads.all())


@in_buckets
def test_retraining_reads_only_what_is_new(place, cli, sample, model):
    lines = (sample / "train.pos").read_bytes().splitlines(keepends=True)
    place.put("gold.pos", (sample / "heldout.pos").read_bytes())
    command = ["retrain", "--corpus", f"{place.url}/corpus", "--holdout", f"{place.url}/gold.pos"]
    for version, part in [(1, lines[:200]), (2, lines[200:])]:
        place.put(name := f"corpus/part [{version}].pos", b"".join(part))
        report = json.loads(cli(*command, "--registry", f"{place.url}/models", "--json").stdout)
        assert (report["version"], report["read"]) == (version, [f"{place.url}/{name}"])
    assert load_model(f"{place.url}/models").to_bytes() == model.to_bytes()


def test_beams_flags_choose_the_server_on_the_driver_and_on_a_worker(
    s3, cli, python, sample, model, monkeypatch
):
    bucket, url = s3
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"{url}/not/here")
    worker = python("-c", WORKER, url)
    cli("train", sample / "train.pos", "-o", "s3://texts/en.hmm", "--s3_endpoint_url", url)
    assert worker.wait() == 0
    held = {found.key: found.get()["Body"].read() for found in bucket.objects.all()}
    assert held == {"a": b"from a worker", "en.hmm": model.to_bytes()}


@pytest.mark.parametrize(
    ("scheme", "module", "extra"), [("s3", "boto3", "aws"), ("gs", "google.cloud.storage", "gcp")]
)
def test_a_missing_extra_gives_the_install_command(cli, monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    result = cli("models", "list", "--registry", f"{scheme}://texts/models", code=1)
    assert f"pip install 'tagbeam[{extra}]'" in result.stderr
