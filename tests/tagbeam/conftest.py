import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import hmmcore
from tagbeam.cli import main

ROOT = Path(__file__).parents[2]


def pairs_of(text):
    return [[tuple(word.rsplit("/", 1)) for word in line.split()] for line in text.splitlines()]


@pytest.fixture(scope="session")
def training(sample):
    return pairs_of((sample / "train.pos").read_text("utf-8"))


@pytest.fixture(scope="session")
def heldout(sample):
    return pairs_of((sample / "heldout.pos").read_text("utf-8"))


@pytest.fixture(scope="session")
def sentences(heldout):
    return [[word for word, _ in sentence] for sentence in heldout]


@pytest.fixture(scope="session")
def model(training):
    return hmmcore.train(training)


@pytest.fixture(scope="session")
def tagger(model):
    return hmmcore.Tagger(model)


@pytest.fixture(scope="session")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.hmm"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def tagged_text(tagger, sentences):
    """What the Python API makes of `text`, as word/TAG lines."""
    return "".join(" ".join(map("/".join, tagged)) + "\n" for tagged in tagger.tag_sents(sentences))


@pytest.fixture
def text(tmp_path, sentences):
    path = tmp_path / "text.tok"
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return path


@pytest.fixture
def cli():
    """Run the command in this process, and check its exit code."""

    def run(*args, code=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, args)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def python():
    """Start Python on this checkout, with pipes for all three streams."""
    started = []

    def start(*args):
        environment = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'pipelines'}"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, *map(str, args)]
        started.append(subprocess.Popen(command, env=environment, encoding="utf-8", **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
