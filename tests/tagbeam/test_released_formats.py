import json
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

import hmmcore
from hmmcore.counts.counts import Counts
from hmmcore.counts.stored import unpack_counts
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.estimation.estimate import estimate
from hmmcore.formats import ReadOptions
from hmmcore.splitting.rough import rough_batches
from tagbeam.jobs.retrain.options import Options
from tagbeam.models import load_model
from treebanks import LAYERS, batches_of, conllu, counts_of, sentences_of
from untagged import prose

STORED = Path(__file__).parents[1] / "fixtures" / "version1"
SECOND = STORED.with_name("version2")


@pytest.mark.parametrize(
    ("model", "text", "flags", "expected"),
    [
        ("default.hmm", "default.pos", "", "default.pos"),
        ("paper.hmm", "paper.pos", "", "paper.pos"),
        ("registry", "registry.pos", "", "registry.pos"),
        ("scripts.hmm", "scripts.pos", "", "scripts.pos"),
        ("many-tags.hmm", "many-tags.pos", "", "many-tags.pos"),
        ("default.hmm", "confidences.jsonl", "--confidence --n-best 2", "confidences.jsonl"),
        ("default.hmm", "raw.txt", "--output-format wordtag", "raw.pos"),
    ],
)
def test_a_stored_model_tags_as_it_did(cli, tmp_path, model, text, flags, expected):
    words = (STORED / text).read_text("utf-8")
    if text.endswith(".pos"):
        text, words = "words.tok", re.sub(r"/[^/\s]+(?!\S)", "", words)
    elif text.endswith(".jsonl"):
        words = re.sub(r'\], "tags".*', "]}", words)
    (tmp_path / text).write_text(words, "utf-8")
    tagged = cli("tag", tmp_path / text, "-m", STORED / model, *flags.split()).stdout_bytes
    assert tagged == (STORED / expected).read_bytes()


@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_stored_model_keeps_its_bytes_and_can_be_written_anew(name, training):
    old = hmmcore.Model.load(STORED / f"{name}.hmm")
    assert old.to_bytes() == (STORED / f"{name}.hmm").read_bytes()
    new = hmmcore.Model.from_bytes(replace(old).to_bytes())
    words = [[word for word, _ in sentence] for sentence in training[:50]]
    assert new.checksum != old.checksum
    assert hmmcore.Tagger(new).analyze_sents(words) == hmmcore.Tagger(old).analyze_sents(words)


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


def test_options_keep_the_names_that_registries_store_them_under():
    manifest = json.loads(next(STORED.glob("registry/versions/*/manifest.json")).read_text())
    now = Options(hmmcore.Settings(), ReadOptions()).made_with
    assert manifest["settings"].keys() <= now.settings.keys()
    migrated_away = {"output_format", "confidence", "n_best"}
    assert manifest["reading_options"].keys() - migrated_away <= now.reading_options.keys()


@pytest.fixture
def night(cli, s3, sample):
    """Run a stored registry's next night, on files that are each some lines of the sample."""
    bucket, _ = s3
    for path in STORED.glob("*/**/*"):
        if path.is_file():
            bucket.put_object(Key=path.relative_to(STORED).as_posix(), Body=path.read_bytes())
    bucket.put_object(Key="gold.pos", Body=(sample / "heldout.pos").read_bytes())
    lines = (sample / "train.pos").read_bytes().splitlines(keepends=True)

    def run(registry, folder, *cuts, code=0):
        for name, (start, end) in zip("abc", pairwise(cuts), strict=True):
            bucket.put_object(Key=f"{folder}/{name}.pos", Body=b"".join(lines[start:end]))
        inputs = "--corpus", f"s3://texts/{folder}/*.pos", "--holdout", "s3://texts/gold.pos"
        result = cli("retrain", *inputs, "--registry", registry, "--json", code=code)
        return json.loads(result.stdout)

    return run


def test_a_stored_registry_reuses_its_counts_and_rolls_back(cli, night, training, monkeypatch):
    # Another release would read the text again, and never open those counts.
    monkeypatch.setattr("tagbeam.jobs.retrain.surveying.survey.RELEASE", "0.1.0")
    registry = "s3://texts/registry"
    report = night(registry, "corpus", 0, 100, 300, None)
    assert (report["previous_version"], report["version"]) == (2, 3)
    assert report["reused"] == ["s3://texts/corpus/a.pos", "s3://texts/corpus/b.pos"]
    assert load_model(registry).to_bytes() == hmmcore.train(training).to_bytes()
    cli("models", "rollback", 1, "--registry", registry)
    assert load_model(registry).sentences == 100


@pytest.mark.parametrize("folder", ["corpus", "moved"])
def test_a_stored_registry_keeps_its_options_and_its_quarantine(night, training, folder):
    registry = "s3://texts/quarantine"
    report = night(registry, folder, 0, 60, 120, 400, code=3)
    assert [each["path"] for each in report["rejected"]] == [f"s3://texts/{folder}/b.pos"]
    assert (report["outcome"], report["version"]) == ("promoted", 3)
    expected = hmmcore.train(training[:60] + training[120:400], hmmcore.Settings(whole_words=200))
    assert load_model(registry).to_bytes() == expected.to_bytes()


def test_a_model_of_format_2_splits_and_tags_as_it_did(cli):
    tagged = cli("tag", SECOND / "raw.txt", "-m", SECOND / "registry", "--confidence")
    assert tagged.stdout_bytes == (SECOND / "raw.conllu").read_bytes()


def test_a_registry_of_format_2_keeps_the_text_of_a_feed_that_is_gone(cli, s3, sample):
    bucket, _ = s3
    for path in filter(Path.is_file, SECOND.glob("registry/**/*")):
        bucket.put_object(Key=path.relative_to(SECOND).as_posix(), Body=path.read_bytes())
    corpus = conllu(sentences_of("train")[:400], "fused", 0, LAYERS)
    bucket.put_object(Key="corpus/a.conllu", Body=corpus)
    bucket.put_object(Key="feed/2.txt", Body=prose(2, 500))
    inputs = "--corpus", "s3://texts/corpus", "--untagged", "s3://texts/feed"
    gate = "--holdout", sample / "heldout.pos", "--tolerance=5"
    cli("retrain", *inputs, *gate, "--registry", "s3://texts/registry")
    counter = UntaggedCounter()
    for batch in rough_batches([prose(1, 500), prose(2, 500)]):
        counter.add(batch)
    expected = estimate(Counts.merge([counts_of(batches_of(corpus)), counter.counts()]))
    assert load_model("s3://texts/registry").to_bytes() == expected.to_bytes()
