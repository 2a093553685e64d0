import gzip

import pytest

from hmmcore.counts.counts import BUCKETS, Counts


@pytest.mark.parametrize(("shard_size", "workers"), [(10**6, 1), (9001, 2), (997, 3)])
def test_the_artifact_is_that_of_plain_python(cli, tmp_path, sample, model, shard_size, workers):
    flags = ["--shard-size", shard_size, "--direct_num_workers", workers]
    cli("train", *flags, sample / "train.pos", "-o", tmp_path / "new/en.hmm")
    assert (tmp_path / "new/en.hmm").read_bytes() == model.to_bytes()


def test_file_order_and_repeated_bundles_do_not_matter(cli, tmp_path, sample, model):
    lines = (sample / "train.pos").read_bytes().splitlines(keepends=True)
    first, second, output = tmp_path / "a.pos", tmp_path / "b.pos.gz", tmp_path / "en.hmm"
    first.write_bytes(b"".join(lines[:100]))
    second.write_bytes(gzip.compress(b"".join(lines[100:])))
    cli("train", second, first, "-o", output, "--direct_runner_bundle_repeat=1")
    assert output.read_bytes() == model.to_bytes()


@pytest.mark.parametrize(
    ("corpus", "message"), [("a/DET\n" * 50 + "untagged\n", "a.pos:51: "), ("\n", "sentences")]
)
def test_a_workers_error_is_one_line_and_keeps_the_old_model(cli, tmp_path, corpus, message):
    (tmp_path / "a.pos").write_text(corpus)
    output = tmp_path / "en.hmm"
    output.write_text("old")
    result = cli("train", tmp_path / "a.pos", "-o", output, "--shard-size", 100, code=1)
    (line,) = result.stderr.splitlines()
    assert message in line
    assert "while running" not in line
    assert output.read_text() == "old"


def test_the_model_cannot_replace_an_input_or_a_folder(cli, tmp_path):
    corpus = tmp_path / "a.pos"
    corpus.write_text("a/DET\n")
    assert "one of the inputs" in cli("train", corpus, "-o", corpus, code=1).stderr
    assert "not a file" in cli("train", corpus, "-o", tmp_path, code=1).stderr
    assert corpus.read_text() == "a/DET\n"


def test_the_model_replaces_an_earlier_model_but_no_other_file(cli, tmp_path):
    corpus, other = tmp_path / "a.pos", tmp_path / "b.pos"
    corpus.write_text("a/DET\n")
    other.write_text("b/DET\n")
    assert "is not a model" in cli("train", "-o", other, corpus, code=1).stderr
    assert other.read_text() == "b/DET\n"
    cli("train", corpus, "-o", tmp_path / "model")
    first = (tmp_path / "model").read_bytes()
    cli("train", other, "-o", tmp_path / "model")
    assert (tmp_path / "model").read_bytes() != first


def test_a_treebanks_folder_trains_on_its_training_text_once(python, treebank, tmp_path, model):
    output = tmp_path / "en.hmm"
    _, messages = python("-m", "tagbeam", "train", treebank, "-o", output).communicate()
    assert "training keeps to xx_toy-ud-train.conllu" in messages
    assert "Copies left out" in messages
    assert output.read_bytes() == model.to_bytes()


def test_a_vast_corpus_gets_no_more_partitions_than_can_be_filled(
    cli, tmp_path, sample, monkeypatch
):
    asked, partition = set(), Counts.partition
    monkeypatch.setattr("tagbeam.jobs.train._BYTES_PER_PARTITION", 1)
    monkeypatch.setattr(Counts, "partition", lambda self, n: asked.add(n) or partition(self, n))
    cli("train", sample / "heldout.pos", "-o", tmp_path / "en.hmm")
    assert asked == {BUCKETS}
