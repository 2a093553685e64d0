"""The commands on Spark and on Prism, beside local runs. Run by `make test-cluster`."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from untagged import prose

pytestmark = pytest.mark.cluster
everywhere = pytest.mark.parametrize("runner", ["prism", "spark"])

COPIES = 1000
SHARDS = 32


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def counters(said):
    return re.findall(r"^Counters: (.*)", said, re.MULTILINE)


def lost_tasks(cluster):
    return [task for task in cluster.tasks() if task["Task End Reason"]["Reason"] != "Success"]


@pytest.fixture(scope="module")
def large(sample, tmp_path_factory):
    """One file of 8M words, and the option that cuts it into `SHARDS`."""
    path = tmp_path_factory.mktemp("large") / "large.pos"
    path.write_bytes((sample / "train.pos").read_bytes() * COPIES + b"not\xff/X\n")
    return path, "--on-error=skip", f"--shard-size={path.stat().st_size // SHARDS + 1}"


@pytest.fixture(scope="module")
def model(cluster, sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.hmm"
    cluster.tagbeam("train", sample / "heldout.pos", "-o", path)
    return path


@pytest.fixture(scope="module")
def tagged_locally(cluster, large, model, tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    _, said = cluster.tagbeam("tag", *large, "-m", model, "-o", out, "--verbose")
    return contents(out), counters(said)


def test_the_cluster_has_no_interface_but_loopback(cluster):
    out, _ = cluster.finish(cluster.start("ip", "-json", "address", "show", "up"))
    assert [link["ifname"] for link in json.loads(out) if link] == ["lo"]


@everywhere
def test_a_large_file_is_tagged_and_counted_as_it_is_locally(
    cluster, runner, large, model, tagged_locally, tmp_path
):
    _, said = cluster.tagbeam("tag", *large, "-m", model, "-o", tmp_path, "--verbose", on=runner)
    assert (contents(tmp_path), counters(said)) == tagged_locally
    assert re.fullmatch(r"rejects=1 sentences=\d+ unknown_words=\d+ words=\d+", counters(said)[0])
    if runner == "spark":
        shares = cluster.shards_by_executor(SHARDS)
        assert len(shares) == 2
        assert min(shares.values()) >= SHARDS / 5


def test_tagging_outlives_an_executor(cluster, large, model, tagged_locally, tmp_path):
    driver = cluster.start("tagbeam", "tag", *large, "-m", model, "-o", tmp_path, on="spark")
    cluster.kill_while_reading(driver, large[0], "CoarseGrainedExecutorBackend")
    cluster.finish(driver)
    assert lost_tasks(cluster)
    assert contents(tmp_path) == tagged_locally[0]


def test_training_outlives_an_executor(cluster, large, tmp_path):
    cluster.tagbeam("train", *large, "-o", tmp_path / "local/m.hmm")
    driver = cluster.start("tagbeam", "train", *large, "-o", tmp_path / "spark/m.hmm", on="spark")
    cluster.kill_while_reading(driver, large[0], "CoarseGrainedExecutorBackend")
    cluster.finish(driver)
    assert lost_tasks(cluster)
    assert contents(tmp_path / "spark") == contents(tmp_path / "local")


def test_training_on_prism_gives_the_local_model(cluster, sample, model, tmp_path):
    cluster.tagbeam("train", sample / "heldout.pos", "-o", tmp_path / "m", on="prism")
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


@everywhere
def test_evaluate_gives_the_local_scores(cluster, runner, sample, model):
    command = "evaluate", sample / "train.pos", "-m", model, "--json"
    assert cluster.tagbeam(*command, on=runner)[0] == cluster.tagbeam(*command)[0]


@everywhere
def test_sweep_gives_the_local_scores(cluster, runner, sample):
    command = "sweep", sample / "train.pos", "--test", sample / "heldout.pos", "--json"
    assert cluster.tagbeam(*command, on=runner)[0] == cluster.tagbeam(*command)[0]


@everywhere
def test_retrain_promotes_the_local_model(cluster, runner, sample, model, tmp_path):
    sources = "--corpus", sample / "heldout.pos", "--holdout", sample / "train.pos"
    cluster.tagbeam("retrain", *sources, "--registry", tmp_path, on=runner)
    current = json.loads((tmp_path / "current.json").read_bytes())["model"]
    assert (tmp_path / current).read_bytes() == model.read_bytes()


def test_untagged_text_gives_the_local_model_on_spark(cluster, sample, tmp_path):
    (feed := tmp_path / "feed.txt").write_text(prose(count=20_000), "utf-8")
    corpus, registry = (sample / "train.pos", "--untagged", feed), tmp_path / "registry"
    assert "gave hints for" in cluster.tagbeam("train", *corpus, "-o", tmp_path / "local")[1]
    cluster.tagbeam("train", *corpus, "--shard-size=200000", "-o", tmp_path / "spark", on="spark")
    night = "--corpus", *corpus, "--holdout", sample / "heldout.pos", "--registry", registry
    cluster.tagbeam("retrain", *night, on="spark")
    (nightly,) = registry.glob("versions/*/model.hmm")
    assert (
        (tmp_path / "local").read_bytes()
        == (tmp_path / "spark").read_bytes()
        == nightly.read_bytes()
    )


@everywhere
def test_a_failed_job_gives_the_workers_message_alone(cluster, runner, model, tmp_path):
    (tmp_path / "bad.tok").write_bytes(b"fine\nnot\xff\n")
    command = "tag", tmp_path / "bad.tok", "-m", model, "-o", tmp_path / "out"
    _, said = cluster.tagbeam(*command, on=runner, code=1)
    assert said == cluster.tagbeam(*command, code=1)[1]
    assert "bad.tok:2" in said
    assert not contents(tmp_path / "out")


def test_the_job_server_refuses_a_misspelt_option(cluster, sample, model):
    command = "evaluate", sample / "train.pos", "-m", model
    _, said = cluster.tagbeam(*command, "--storage_levl", "DISK_ONLY", on="spark", code=2)
    assert "Did you mean --storage_level?" in said


@everywhere
def test_a_stream_tags_and_stops(cluster, runner, model, tmp_path):
    (tmp_path / "a.tok").write_text("Dogs bark .\n")
    command = ["stream", "--watch", tmp_path / "*.tok", "-m", model, "-o", tmp_path / "out"]
    if runner == "spark":
        command += ["--storage_level", "MEMORY_AND_DISK"]  # Python's Beam does not know this one.
    stream = cluster.start("tagbeam", *command, on=runner)
    deadline = time.monotonic() + 120
    while not (tmp_path / "out/a.pos").exists() and time.monotonic() < deadline:
        assert stream.poll() is None, stream.communicate()
        time.sleep(0.2)
    stream.terminate()
    cluster.finish(stream)
    expected, _ = cluster.tagbeam("tag", tmp_path / "a.tok", "-m", model)
    assert (tmp_path / "out/a.pos").read_text() == expected


def test_a_users_pipelines_run_on_prism_and_follow_a_changing_model(cluster, tmp_path):
    prism = cluster.finish(cluster.start("which", "prism"))[0].strip()
    script = Path(__file__).with_name("user_pipeline.py")
    flags = "--runner=PrismRunner", f"--prism_location={prism}"
    cluster.finish(cluster.start("python", script, tmp_path, *flags))
    assert re.fullmatch("A+B+", (tmp_path / "tags").read_text())


def test_the_pubsub_example_follows_a_registry(cluster, tmp_path):
    here, server = Path(__file__).parent, tmp_path / "pstest"
    shutil.copy(here / "pstest.go", tmp_path)
    for words in ("mod init pstest", "get cloud.google.com/go/pubsub/v2/pstest@v2.6.0", "build"):
        subprocess.run(["go", *words.split()], cwd=tmp_path, check=True)
    # With no credentials to find, Google's clients would ask a metadata server for some.
    user = "env", "NO_GCE_CHECK=true", sys.executable, here / "pubsub_user.py"
    answers = cluster.finish(cluster.start(*user, server, tmp_path))[0].split()
    assert answers[::2] == [str(number) for number in range(len(answers) // 2)]
    assert re.fullmatch("A+B", "".join(answers[1::2]))
