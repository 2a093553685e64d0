"""A night that adds 1% to a counted corpus, beside a full training on the same files.

The text comes from synthetic.py. The holdout is a real one, since synthetic sentences recur.
"""

import json
import os
import shutil
from functools import partial

from processes import run
from synthetic import Language, write_corpus

from timing.bench import Bench, heading, row

_FILES, _RUNS = 365, 2


def _measure(bench: Bench, words: int, untagged: bool) -> None:
    names = ("corpus", "counted", "registry", "full.hmm")
    corpus, counted, registry, model = (bench.folder / name for name in names)
    source, format = bench.corpus("en_ewt"), "text" if untagged else "wordtag"
    write = partial(write_corpus, Language.load(source), corpus, format=format)
    inputs = [source, "--untagged", corpus] if untagged else [corpus]
    gate = "--holdout", bench.corpus("en_ewt", "dev"), "--tolerance=1"
    retrain = partial(run, "retrain", "--corpus", *inputs, *gate, "--json", "--registry")
    write(words, files=_FILES)
    first, _ = retrain(counted)
    added, runs = write(words // 100, files=-(-_FILES // 100), seed=1), []
    for _ in range(_RUNS):
        shutil.rmtree(registry, ignore_errors=True)
        shutil.copytree(counted, registry)
        os.sync()  # Or the night would wait for the copy to reach the disk.
        (full, _), (night, report) = run("train", *inputs, "-o", model), retrain(registry)
        runs.append((full, night, retrain(registry)[0]))
        if json.loads(report)["read"] != list(map(str, added)):
            raise SystemExit("The night read other files than the new ones.")
        current = json.loads((registry / "current.json").read_text())["model"]
        if (registry / current).read_bytes() != model.read_bytes():
            raise SystemExit("The night's model differs from the full training's.")
    full, night, idle = map(min, zip(*runs, strict=True))
    size = sum(path.stat().st_size for path in registry.rglob("*"))
    row(
        f"{words:,} {'untagged' if untagged else 'tagged'} words",
        *(f"{c.wall:.1f} s, {c.peak_megabytes:.0f} MB" for c in (full, first, night, idle)),
        f"{night.wall / full.wall:.2f}",
        f"{size / 1e6:.0f}",
    )
    for folder in (corpus, counted, registry):
        shutil.rmtree(folder)


def table(bench: Bench) -> None:
    nights = "First night", "Night with 1% more", "Idle night"
    heading("Corpus", "`train`", *nights, "That night ÷ `train`", "Registry, MB")
    _measure(bench, bench.words, untagged=False)
    _measure(bench, bench.most, untagged=True)
