"""Time a night that adds 1% to a counted corpus, beside a full training on the same files.

    python benchmarks/retraining.py [--words 100M] [--files 365] [--runs 3] [--untagged]

Both are the whole command in a new process, with warm file and kernel caches. The corpus comes
from synthetic.py, and takes about 1.1 GB of $TMPDIR for 100M words. The holdout is the dev file
beside its source, since synthetic sentences recur. With --untagged it is raw text, and the source
is the tagged corpus.
"""

import argparse
import json
import os
import platform
import shutil
import tempfile
from functools import partial
from pathlib import Path

from processes import Cost, run
from synthetic import Language, Statistics, add_source_option, amount, write_corpus


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--words", type=amount, default="100M")
    parser.add_argument("--files", type=amount, default=365)
    parser.add_argument("--runs", type=amount, default=3, help="the best of this many is shown")
    parser.add_argument("--untagged", action="store_true")
    add_source_option(parser)
    arguments = parser.parse_args()
    words, files = arguments.words, arguments.files

    gold = arguments.source.with_name(arguments.source.name.replace("train", "dev"))
    language = Language.load(arguments.source)
    statistics = Statistics(language)
    costs: dict[str, list[Cost]] = {"Full training": [], "Night with 1% more": [], "Idle night": []}
    with tempfile.TemporaryDirectory() as folder:
        corpus, counted, registry, model = (
            Path(folder, name) for name in ("corpus", "counted", "registry", "full.hmm")
        )
        write = partial(write_corpus, language, corpus, format="wordtag")
        inputs = [corpus]
        if arguments.untagged:
            write, inputs = partial(write, format="text"), [arguments.source, "--untagged", corpus]
        write(words, files=files, statistics=statistics)
        retrain = (
            "retrain",
            "--corpus",
            *inputs,
            "--holdout",
            gold,
            "--tolerance",
            1,
            "--json",
            "--registry",
        )
        first, _ = run(*retrain, counted)
        added = write(words // 100, files=-(-files // 100), seed=1)
        for _ in range(arguments.runs):
            shutil.copytree(counted, registry)
            os.sync()  # Or the night would wait for the copy to reach the disk.
            full, _ = run("train", *inputs, "-o", model)
            night, output = run(*retrain, registry)
            idle, _ = run(*retrain, registry)
            if json.loads(output)["read"] != list(map(str, added)):
                raise SystemExit("The night read other files than the new ones.")
            current = json.loads((registry / "current.json").read_text())["model"]
            if (registry / current).read_bytes() != model.read_bytes():
                raise SystemExit("The night's model differs from the full training's.")
            for row, cost in zip(costs.values(), (full, night, idle), strict=True):
                row.append(cost)
            size = sum(path.stat().st_size for path in registry.rglob("*"))
            shutil.rmtree(registry)

    best = {name: Cost(*map(min, zip(*row, strict=True))) for name, row in costs.items()}
    print(f"{words:,} words in {files} files, {statistics.vocabulary:,} distinct")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, best of {arguments.runs}")
    print(f"The registry takes {size / 1e6:.0f} MB. The two models are byte-identical.\n")
    print("| Run | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for name, cost in {"First night (one run)": first, **best}.items():
        print(f"| {name} | {cost.wall:.1f} | {cost.cpu:.1f} | {cost.peak_megabytes:.0f} |")
    full, night, _ = best.values()
    print(f"\nNight / full training: {night.wall / full.wall:.2f} by wall time, ", end="")
    print(f"{night.cpu / full.cpu:.2f} by CPU time.")


if __name__ == "__main__":
    main()
