"""The files that the pages take a reader to have, all made from the bundled sample."""

import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from tagbeam.cli import main

ROOT = Path(__file__).parents[2]


def as_conllu(path):
    rows = []
    for line in path.read_text("utf-8").splitlines():
        for number, token in enumerate(line.split(), 1):
            word, tag = token.rsplit("/", 1)
            rows.append(f"{number}\t{word}\t_\t{tag}" + "\t_" * 6)
        rows.append("")
    return "\n".join(rows) + "\n"


@pytest.fixture(scope="session")
def readers_files(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    files = {
        "corpus/first.conllu": as_conllu(sample / "train.pos"),
        "gold.conllu": as_conllu(sample / "heldout.pos"),
        "brown-train.pos": (sample / "train.pos").read_text("utf-8"),
        "brown-test.pos": (sample / "heldout.pos").read_text("utf-8"),
        "news/today.txt": "Dogs bark. Cats don't.\n",
        "feed/monday.txt": "Dogs bark at night.\n",
        "inbox/today.txt": "Dogs bark. Cats don't.\n",
        "messages.csv": "id,body\n1,Dogs bark.\n",
        "novel.xml": "<p>Dogs <hi>bark</hi></p>",
        "novels/first.xml": "<TEI><teiHeader>A</teiHeader><text><p>Dogs bark.</p></text></TEI>",
        "messages/monday.csv": "id,body\n1,Dogs bark.\n",
        "news.tok": "Dogs bark .\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(sample, folder / sample.relative_to(ROOT))

    # An earlier night, so that a page's own night leaves a version to roll back to.
    night = ["--corpus", folder / "corpus", "--holdout", folder / "gold.conllu"]
    for command in (
        ["train", folder / "corpus", "-o", folder / "en.hmm"],
        ["retrain", *night, "--registry", folder / "models"],
    ):
        result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    shutil.copy(folder / "corpus/first.conllu", folder / "corpus/second.conllu")
    return folder


@pytest.fixture
def working_folder(readers_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "reader"))


@pytest.fixture(scope="session")
def treebanks(readers_files, tmp_path_factory):
    """The URL of a local server that has the sample under the name English-EWT."""
    folder = tmp_path_factory.mktemp("treebanks")
    path = folder / "UD_English-EWT/archive/refs/tags/r2.17.tar.gz"
    path.parent.mkdir(parents=True)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(readers_files / "corpus/first.conllu", "UD/en_ewt-ud-train.conllu")
        archive.add(readers_files / "gold.conllu", "UD/en_ewt-ud-test.conllu")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
