import gzip
import json
import shutil
import sys

import pytest

import hmmcore

SMALL = ["--strategy", "c,a", "--ending-length", 2, "--whole-words", "100,0"]


@pytest.fixture
def sweep(cli, sample):
    def run(*args, test=sample / "heldout.pos", code=0):
        return cli("sweep", sample / "train.pos", "--test", test, *args, code=code)

    return run


def accuracy(model, gold):
    tagged = hmmcore.Tagger(model).tag_sents([word for word, _ in each] for each in gold)
    pairs = [pair for both in zip(tagged, gold, strict=True) for pair in zip(*both, strict=True)]
    return sum(ours == theirs for ours, theirs in pairs) / len(pairs)


def test_each_cell_scores_as_a_model_trained_on_its_own(sweep, training, heldout, model):
    result = sweep(*SMALL, "--json")
    cells = json.loads(result.stdout)
    places = [(cell["strategy"], cell["whole_words"]) for cell in cells]
    assert places == [("A", 0), ("A", 100), ("C", 0), ("C", 100)]
    for cell in cells:
        settings = hmmcore.Settings("paper", cell["whole_words"], 2, cell["strategy"])
        assert cell["accuracy"] == accuracy(hmmcore.train(training, settings), heldout)
    assert f"Default model: {accuracy(model, heldout):.2%}" in result.stderr
    best = max(cell["accuracy"] for cell in cells)
    whole = accuracy(hmmcore.train(training, hmmcore.Settings("paper", "all")), heldout)
    assert f"N=all ({whole:.2%}): {100 * (best - whole):+.2f} points" in result.stderr


def test_the_grid_is_the_papers_and_is_printed_in_its_shape(sweep, tmp_path):
    plot = tmp_path / "new/plot.svg"
    accuracies, parameters, _ = sweep("--parameters", "--plot", plot).stdout.split("\n\n")
    for table in (accuracies, parameters):
        head, *rows = (line.split() for line in table.splitlines())
        assert head[-6:] == ["N=0", "1,000", "5,000", "20,000", "30,000", "all"]
        assert [row[0] for row in rows] == ["L=2", *"ABCD", "L=3", *"ABCD"]
        assert sum(len(row) - 1 for row in rows) == 48
    assert "Endings of L = 3" in plot.read_text()


@pytest.mark.parametrize(
    "flags",
    [
        ["--shard-size", 3001, "--direct_num_workers", 3, "--direct_runner_bundle_repeat=1"],
        ["--runner", "BundleBasedDirectRunner"],
    ],
)
def test_shards_and_runners_change_nothing(sweep, flags):
    assert sweep(*SMALL, *flags).stdout == sweep(*SMALL).stdout


def test_a_test_file_in_the_training_folder_is_held_out(cli, sweep, sample, tmp_path):
    for name in ("train.pos", "heldout.pos"):
        shutil.copy(sample / name, tmp_path)
    result = cli("sweep", tmp_path, "--test", tmp_path / "heldout.pos", *SMALL)
    assert result.stdout == sweep(*SMALL).stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["more.pos"], "could be training or test text"),
        (["--whole-words", "5,000"], "as 5000"),
        (["--ending-length", "2,9"], "1 to 6"),
        (["--strategy", "A,"], "A, B, C or D"),
        (["--plot", "plot.txt"], ".png"),
    ],
)
def test_wrong_usage_is_named(sweep, args, message):
    assert message in sweep(*args, code=2).stderr


@pytest.mark.parametrize(
    ("gold", "message"), [("\n", "no tagged words"), ("a/at dog/nn\n", "another tag set")]
)
def test_a_useless_test_text_is_refused(sweep, tmp_path, gold, message):
    (tmp_path / "gold.pos").write_text(gold)
    assert message in sweep(*SMALL, test=tmp_path / "gold.pos", code=1).stderr


def test_a_missing_matplotlib_is_reported_before_any_work(sweep, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = sweep("--plot", tmp_path / "a.png", test=tmp_path / "absent.pos", code=1)
    assert "pip install 'tagbeam[plot]'" in result.stderr


def test_accuracy_rises_and_falls_on_brown(cli, corpora):
    train, test = (corpora / f"brown-{part}.pos.gz" for part in ("train", "test"))
    cells = json.loads(cli("sweep", train, "--test", test, "--strategy", "A", "--json").stdout)
    row = {cell["whole_words"]: cell["accuracy"] for cell in cells if cell["ending_length"] == 3}
    assert max(row.values()) - 0.005 >= max(row[0], row["all"])
    assert max(cell["accuracy"] for cell in cells) >= 0.959


def test_a_treebanks_folder_serves_as_both_texts(cli, sweep, treebank):
    assert cli("sweep", treebank, "--test", treebank, *SMALL).stdout == sweep(*SMALL).stdout


def test_a_compressed_copy_of_the_test_file_is_held_out_too(cli, sweep, sample, tmp_path):
    for name in ("train.pos", "heldout.pos"):
        shutil.copy(sample / name, tmp_path)
    test = tmp_path / "heldout.pos.gz"
    test.write_bytes(gzip.compress((sample / "heldout.pos").read_bytes()))
    assert cli("sweep", tmp_path, "--test", test, *SMALL).stdout == sweep(*SMALL).stdout


def test_a_test_text_that_was_trained_on_is_named(sweep, sample, tmp_path):
    copy = shutil.copy(sample / "train.pos", tmp_path / "copy.pos")
    assert f"evidently trained on {copy}" in sweep(*SMALL, test=copy).stdout
