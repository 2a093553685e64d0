"""Runs each page's `sh`, `console` and `python` blocks, in order.

The output that a page shows comes from real corpora, so the sample's is not compared with it.
"""

import ast
import re
import runpy
import shlex
import sys
import time
from pathlib import Path

import apache_beam as beam
import pytest
from click.testing import CliRunner

from tagbeam.cli import main
from tagbeam.jobs.stream.stream import Stream

ROOT = Path(__file__).parents[2]
#: Blocks that need a cluster, a container, root, or the real corpora.
NOT_RUN = re.compile(r"deploy/|benchmarks/|\bmake ")
#: The collections that a page's fragment of a pipeline may start from.
COLLECTIONS = {
    "texts": ["Dogs bark."],
    "keyed_texts": [(1, "Dogs bark.")],
    "sentences": [["Dogs", "bark"]],
    "keyed_sentences": [(1, ["Dogs", "bark"])],
}


def blocks(page):
    found = re.findall(r"(?ms)^```(sh|console|python)\n(.*?)^```", page.read_text("utf-8"))
    return [(kind, code) for kind, code in found if not NOT_RUN.search(code)]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks(page)]


def commands(kind, code):
    lines = code.replace("\\\n", " ").splitlines()
    if kind == "console":
        lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    return [shlex.split(line, comments=True) for line in lines]


def run_command(words, treebanks, monkeypatch, stdin=None):
    match words:
        case [".", ".venv/bin/activate"]:
            pass
        case ["echo", text, "|", *rest]:
            run_command(rest, treebanks, monkeypatch, text + "\n")
        case ["python", script, *args]:
            monkeypatch.setattr(sys, "argv", [script, *args])
            runpy.run_path(script, run_name="__main__")
        case ["tagbeam", *args]:
            if args[0] == "download":
                args += ["--base-url", treebanks]
            result = CliRunner().invoke(main, args, stdin, catch_exceptions=False)
            assert result.exit_code == 0, f"{shlex.join(words)}\n{result.output}"
        case _:
            pytest.fail(f"No way to run: {shlex.join(words)}")


def run_python(code, names):
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    with beam.Pipeline("FnApiRunner") as pipeline:
        for name in used & COLLECTIONS.keys():
            names[name] = pipeline | name >> beam.Create(COLLECTIONS[name])
        exec(code, names)


@pytest.fixture
def streams_stop_after_a_file(monkeypatch):
    run = Stream.run

    def run_briefly(stream, _stopped):
        deadline = time.monotonic() + 120
        run(stream, lambda: stream.tagged or stream.rejected or time.monotonic() > deadline)
        assert stream.tagged == 1

    monkeypatch.setattr(Stream, "run", run_briefly)


@pytest.mark.usefixtures("working_folder", "streams_stop_after_a_file")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_as_written(page, treebanks, monkeypatch):
    names = {}
    for kind, code in blocks(page):
        if kind == "python":
            run_python(code, names)
        else:
            for words in commands(kind, code):
                run_command(words, treebanks, monkeypatch)
