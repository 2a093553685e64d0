import io
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

CORPUS = b"1\tDogs\t_\tNOUN\t_\t_\t_\t_\t_\t_\n2\tbark\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"
FILES = {
    "xx_toy-ud-train.conllu": CORPUS,
    "xx_toy-ud-test.conllu": CORPUS,
    "LICENSE.txt": b"Terms",
    "README.md": b"# Toy\r\nLicense: CC BY-SA 4.0\x1b[2J\r\nIncludes text: yes\r\n",
    "stats.xml": b"",
    "not-to-release/draft.conllu": CORPUS,
    "../../escaped.conllu": CORPUS,
}


def archive_of(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"UD_Toy-Bank-r2.17/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo("UD_Toy-Bank-r2.17/link.conllu")
        link.type, link.linkname = tarfile.SYMTYPE, "LICENSE.txt"
        archive.addfile(link)
    return data.getvalue()


class Repositories(BaseHTTPRequestHandler):
    """As GitHub does, it redirects to an archive, and does not say how long that is."""

    def do_GET(self):
        if self.path == "/UD_Toy-Bank/archive/refs/tags/r2.17.tar.gz":
            self.send_response(302)
            self.send_header("Location", "/archive")
        else:
            self.send_response(200 if self.path == "/archive" else 404)
        self.end_headers()
        if self.path == "/archive":
            self.wfile.write(self.server.archive)
            self.server.may_end.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Repositories) as server:
        server.archive, server.may_end = archive_of(FILES), threading.Event()
        server.may_end.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_end.set()
        server.shutdown()


@pytest.fixture
def download(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url = f"http://127.0.0.1:{server.server_port}"
    return lambda *args, code=0: cli("download", "--base-url", url, *args, code=code)


def test_it_keeps_the_corpus_and_the_licence_and_its_commands_run(download, cli, tmp_path):
    licence, _, *commands = download("Toy-Bank", "-o", "my data").stdout.splitlines()
    assert licence == r"Licence: CC BY-SA 4.0\x1b[2J"
    kept = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert kept == {tmp_path / "my data" / "UD_Toy-Bank" / name for name in list(FILES)[:3]}
    script = "\n".join(commands)
    assert "100.00%" in subprocess.check_output(["sh", "-e", "-c", script], text=True)
    assert "exists already" in download("UD_Toy-Bank", "-o", "my data", code=1).stderr


@pytest.mark.parametrize(
    ("archive", "message"),
    [
        (archive_of(FILES)[:200], "not a whole archive"),
        (archive_of(FILES)[:-8] + bytes(8), "not a whole archive"),
        (b"<html>Sign in</html>", "not a whole archive"),
        (archive_of({"README.md": b""}), "no .conllu file"),
    ],
    ids=["cut off", "wrong checksum", "a web page", "no corpus"],
)
def test_a_bad_archive_leaves_nothing(download, server, tmp_path, archive, message):
    server.archive = archive
    assert message in download("Toy-Bank", code=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_falls_silent_times_out(download, server, tmp_path):
    server.may_end.clear()
    assert "no answer in 0.2 s" in download("Toy-Bank", "--timeout", 0.2, code=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_name_is_explained(download):
    assert "Check the name" in download("Toy-Other", code=1).stderr
    assert "such as English-EWT" in download("../Toy-Bank", code=2).stderr


def test_a_treebank_that_cannot_be_trained_on_says_so(download, server):
    server.archive = archive_of({"xx_toy-ud-test.conllu": CORPUS})
    assert "no training set" in download("Toy-Bank").stdout
    server.archive = archive_of({**FILES, "README.md": b"Includes text: no\n"})
    assert "without its words" in download("Toy-Bank", "-o", "other").stdout
