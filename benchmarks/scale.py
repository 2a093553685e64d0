"""Train and tag ever larger inputs, to see that time per word and memory stay flat.

    python benchmarks/scale.py [--sizes 10M,100M,1B]

Each size trains on one synthetic file and tags another with that model. A billion words take about
17 GB of $TMPDIR.
"""

import argparse
import tempfile
from pathlib import Path

from processes import Cost, run
from synthetic import Language, Statistics, add_source_option, amount, write_corpus


def cells(cost: Cost, words: int) -> str:
    return f"{cost.wall:.1f} | {cost.wall / words * 1e9:.0f} | {cost.peak_megabytes:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", default="10M,100M,1B")
    add_source_option(parser)
    arguments = parser.parse_args()
    language = Language.load(arguments.source)

    print("| Words | Distinct | Model MB | Training s | ns a word | Peak MB | Tagging s ", end="")
    print(f"| ns a word | Peak MB |\n|{'---|' * 9}")
    for size in arguments.sizes.split(","):
        words, statistics = amount(size), Statistics(language)
        with tempfile.TemporaryDirectory() as name:
            folder, model = Path(name), Path(name, "model.hmm")
            (corpus,) = write_corpus(language, folder, words, statistics=statistics)
            training, _ = run("train", corpus, "-o", model)
            corpus.unlink()
            (text,) = write_corpus(language, folder, words, format="tokens", seed=1)
            tagging, _ = run("tag", text, "-m", model, "-o", folder / "tagged")
            facts = f"{size} | {statistics.vocabulary:,} | {model.stat().st_size / 1e6:.1f}"
        print(f"| {facts} | {cells(training, words)} | {cells(tagging, words)} |", flush=True)


if __name__ == "__main__":
    main()
