"""Whole commands on all cores, from one sentence to large inputs of real prose."""

import gzip
import itertools
import os
import shutil
from collections.abc import Iterable
from html import escape
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import load
from processes import Cost, run, run_python

from timing.bench import Bench, best_of, heading, in_turns, row
from timing.core import documents_of, token_line

_FILES, _WORDS_A_FILE, _PEERS_SENTENCES = 20_000, 250, 20
_PIPE = """
import subprocess, sys
text = subprocess.Popen(["cat", sys.argv[1]], stdout=subprocess.PIPE).stdout
command = [sys.executable, "-m", "tagbeam", "tag", "-", "--format", "tokens", "-m", sys.argv[2]]
subprocess.run(command, stdin=text, stdout=subprocess.DEVNULL, check=True)
"""


def _show(name: str, cost: Cost, words: int = 0, peer: float = 0) -> None:
    rate = f"{words / cost.wall / 1e6:.1f} ({words / cost.wall / peer:.1f}×)" if words else ""
    row(name, f"{cost.wall:.{2 if cost.wall < 2 else 1}f}", rate, f"{cost.peak_megabytes:.0f}")


def _small_jobs(bench: Bench) -> None:
    echo, other = ("tag", "-", "-m", bench.model("en_ewt")), bench.folder / "other.hmm"
    _show("`tag -`, one sentence with every layer", best_of(7, *echo, stdin="Dogs bark.\n"))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(bench.folder / "kernels")):
        _show("The same, compiling first", best_of(1, *echo, stdin="Dogs bark.\n"))
    train, brown = ("train", bench.corpus("en_ewt"), "-o", other), bench.corpus("brown")
    _show("`train`, English-EWT with every layer", best_of(2, *train))
    untagged = "--untagged", bench.corpora / "untagged/en"
    _show("The same with 14.6M untagged words", best_of(2, *train, *untagged))
    _show("`train`, Brown", best_of(2, "train", brown, "-o", other))
    _show("`evaluate`, Brown", best_of(2, "evaluate", bench.corpus("brown", "test"), "-m", other))
    _show("`sweep`, Brown", best_of(2, "sweep", brown, "--test", bench.corpus("brown", "test")))


def _many_tags(bench: Bench) -> None:
    """Brown's 456 tags, each divided 32 ways by its word's first letter."""
    sentences, path = load(bench.corpora, "brown_raw", "train"), bench.folder / "many.pos"
    tagged = [[f"{word}/{tag}.{ord(word[0]) % 32}" for word, tag in each] for each in sentences]
    path.write_text("".join(" ".join(each) + "\n" for each in tagged), "utf-8")
    tags = len({pair.rpartition("/")[2] for each in tagged for pair in each})
    model = bench.folder / "many.hmm"
    _show(f"`train`, Brown with {tags:,} tags", best_of(1, "train", path, "-o", model))
    _show("`tag`, Brown with those", best_of(1, "tag", path, "-m", model))


def _write_small_files(folder: Path, sentences: Iterable[list[str]]) -> int:
    folder.mkdir()
    remaining, total = itertools.cycle(sentences), 0
    for number in range(_FILES):
        with (folder / f"{number}.tok").open("w", encoding="utf-8") as file:
            while total < (number + 1) * _WORDS_A_FILE:
                file.write(token_line(words := next(remaining)))
                total += len(words)
    return total


def _large_inputs(bench: Bench) -> None:
    folder, model, text = bench.folder, bench.model("en_ewt"), bench.prose("en")
    sentences = bench.sentences(text, "en_ewt")
    some, once = sentences[::_PEERS_SENTENCES], sum(map(len, sentences))
    jobs = {"peer": ("rustling", bench.corpus("en_ewt"), bench.lists(some))}
    peer, copies = sum(map(len, some)) / in_turns(jobs)["peer"].seconds, -(-bench.words // once)
    row("rustling `predict`, on one thread", "", f"{peer / 1e6:.1f} (1.0×)", "")

    def tag(name: str, path: Path, words: int, *flags: str) -> None:
        costs = []
        for _ in range(2):
            os.sync()
            costs.append(run("tag", path, "-m", model, "-o", folder / "tagged", *flags)[0])
            shutil.rmtree(folder / "tagged")
        _show(name, min(costs), words, peer)

    lines, words = "".join(map(token_line, sentences)).encode(), copies * once
    (tokens := folder / "large.tok").write_bytes(lines * copies)
    tag(f"`tag -o`, {words / 1e6:.0f}M words as `tokens`", tokens, words)
    tag("The same on one worker", tokens, words, "--direct_num_workers=1")
    _show("The same from a pipe", run_python("-c", _PIPE, tokens, model)[0], words, peer)
    (packed := folder / "large.tok.gz").write_bytes(gzip.compress(lines, 1) * copies)
    tag("The same from one gzip file", packed, words)
    (raw := folder / "large.txt").write_text(text * copies, "utf-8")
    tag("The same from raw text, with every layer", raw, words)
    texts = documents_of(text, 60)
    pq.write_table(pa.table({"text": texts}), table := folder / "large.parquet")
    tag(f"{once / 1e6:.0f}M words of Parquet, with every layer", table, once, "--layers=all")
    paragraphs = "".join(f"<p>{escape(each)}</p>\n" for each in texts)
    (xml := folder / "large.xml").write_text(f"<text>{paragraphs}</text>", "utf-8")
    tag("The same from one XML file", xml, once, "--layers=all")
    words = _write_small_files(folder / "small", sentences)
    tag(f"{_FILES:,} files of {_WORDS_A_FILE} words as `tokens`", folder / "small", words)


def table(bench: Bench) -> None:
    heading("Command", "Seconds", "Million words a second", "Peak MB")
    _small_jobs(bench)
    _many_tags(bench)
    _large_inputs(bench)
