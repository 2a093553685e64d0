import contextlib
import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.request import Request, urlopen

import boto3
import pytest
from click.testing import CliRunner
from moto.server import ThreadedMotoServer

import hmmcore
from tagbeam.cli import main
from tagbeam.registry.pointer import POINTER, Pointer
from tagbeam.runner.runner import Runner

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
def treebank(tmp_path, training, heldout):
    """The bundled sample as a treebank's folder, in which each part has a compressed copy."""
    folder = tmp_path / "treebank"
    folder.mkdir()
    (folder / "LICENSE.txt").write_text("Terms of use\n")
    for part, sentences in {"train": training, "dev": heldout[:9], "test": heldout}.items():
        text = "".join(
            "".join(f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for n, (word, tag) in rows) + "\n"
            for rows in (enumerate(sentence, 1) for sentence in sentences)
        ).encode()
        (folder / f"xx_toy-ud-{part}.conllu").write_bytes(text)
        (folder / f"xx_toy-ud-{part}.conllu.gz").write_bytes(gzip.compress(text))
    return folder


@pytest.fixture
def text(tmp_path, sentences):
    path = tmp_path / "text.tok"
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return path


@pytest.fixture(scope="session", autouse=True)
def dummy_credentials(tmp_path_factory):
    """With these set, no client looks for credentials, or for a store beyond this machine."""
    user = dict.fromkeys(("client_id", "client_secret", "refresh_token", "token"), "test")
    path = tmp_path_factory.mktemp("credentials") / "google.json"
    path.write_text(
        json.dumps({**user, "type": "authorized_user", "expiry": "2999-01-01T00:00:00"})
    )
    nowhere = f"http://127.0.0.1:{free_port()}"
    variables = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": nowhere,
        "GOOGLE_APPLICATION_CREDENTIALS": str(path),
        "GOOGLE_CLOUD_PROJECT": "test",
        "NO_GCE_CHECK": "true",
        "STORAGE_EMULATOR_HOST": nowhere,
    }
    with mock.patch.dict(os.environ, variables):
        yield


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def gs(monkeypatch):
    """The bucket "texts" on a Cloud Storage emulator."""
    from google.cloud.storage import Client

    places = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    if not (program := shutil.which("fake-gcs-server", path=places)):
        pytest.skip("fake-gcs-server is not installed. .ci/run shows how.")
    address = f"127.0.0.1:{(port := free_port())}"
    flags = f"-backend memory -scheme http -log-level error -host 127.0.0.1 -port {port} "
    flags += f"-public-host {address} -external-url http://{address}"
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://{address}")
    with subprocess.Popen([program, *flags.split()]) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            yield Client().create_bucket("texts")
        finally:
            server.kill()


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    Runner()  # Forget the endpoint that an earlier test's flags named.
    yield boto3.resource("s3").create_bucket(Bucket="texts"), url
    # Servers in one process share their objects.
    urlopen(Request(f"{url}/moto-api/reset", method="POST")).close()
    server.stop()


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


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Version N tags "x" as "VN", but version 3 is damaged. Followers see a change at once."""
    path = tmp_path / "versions"
    path.mkdir()
    for version in (1, 2):
        hmmcore.train([[("x", f"V{version}")]]).save(path / f"{version}.hmm")
    (path / "3.hmm").write_bytes((path / "2.hmm").read_bytes()[:-9])

    def point_at(version):
        (path / POINTER).write_bytes(Pointer(version, f"{version}.hmm").to_bytes())

    point_at(1)
    monkeypatch.setattr("tagbeam.models.LOOK_SECONDS", 0)
    return SimpleNamespace(path=path, point_at=point_at)


@pytest.fixture
def readable():
    """The names of the files below a folder that hold a word and are open to other users."""

    def find(folder, word):
        files = [path for path in folder.rglob("*") if path.is_file()]
        return [
            f.name for f in files if f.stat().st_mode & 0o044 and word.encode() in f.read_bytes()
        ]

    earlier = os.umask(0o022)
    yield find
    os.umask(earlier)
