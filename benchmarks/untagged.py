"""What untagged text adds to accuracy, by its amount, and what counting it and its hints cost.

    python benchmarks/untagged.py CORPORA [--split dev]

A part of the text is every nth chunk of 32 KB of each file.
"""

import argparse
import time
from functools import partial
from pathlib import Path

from accuracy import accuracies
from corpora import add_folder_argument, load, words_of

import hmmcore
from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.formats import ReadOptions

CORPORA = ("small/en_ewt", "small/pt_bosque", "en_ewt", "pt_bosque")
STEPS = (64, 16, 4, 1)


def chunks_of(folder: Path, **size: int) -> list:
    return [
        chunk
        for path in sorted(folder.iterdir())
        for chunk in read_chunks(
            partial(open, path, "rb"), path.name, ReadOptions(), gold=False, **size
        )
    ]


def counting_rate(chunks: list) -> tuple[int, float]:
    started, counter, words = time.perf_counter(), UntaggedCounter(), 0
    for chunk in chunks:
        for batch in chunk.rough_batches(None):
            counter.add(batch)
            words += batch.word_count
    counter.counts()
    return words, words / (time.perf_counter() - started)


def tagging_seconds(model: hmmcore.Model, sentences: list[list[str]]) -> float:
    tagger = hmmcore.Tagger(model)
    started = time.perf_counter()
    tagger.predict(sentences)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add_folder_argument(parser)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    folder, models = arguments.corpora, {}
    print(
        f"| Tagged | None | {' | '.join(f'1/{n}' for n in STEPS[:-1])} | All | Unknown words | MB |"
    )
    print("|---" * 8 + "|")
    for name in CORPORA:
        treebank = name.removeprefix("small/")
        training, gold = load(folder, name, "train"), load(folder, treebank, arguments.split)
        chunks = chunks_of(folder / "untagged" / treebank[:2], size=1 << 15)
        texts = [chunk.data.decode() for chunk in chunks]
        models[name] = [
            hmmcore.train(training, untagged=texts[::n] if n else None) for n in (0, *STEPS)
        ]
        found = (hmmcore.Tagger(model).predict(words_of(gold)) for model in models[name])
        scores = [accuracies(training, gold, tags) for tags in found]
        sizes = [len(model.to_bytes()) / 1e6 for model in models[name]]
        print(f"| {name} | {' | '.join(f'{each[0]:.2f}' for each in scores)} ", end="")
        print(f"| {scores[0][2]:.1f} → {scores[-1][2]:.1f} | {sizes[0]:.2f} → {sizes[-1]:.2f} |")

    for language in ("en", "pt"):
        chunks = chunks_of(folder / "untagged" / language)
        words, rate = max(counting_rate(chunks) for _ in range(5))
        print(f"Counting {words:,} words of {language}, one core: {rate / 1e6:.1f}M a second")
    brown, pair = words_of(load(folder, "brown", "train")), models["en_ewt"][:: len(STEPS)]
    runs = [[tagging_seconds(model, brown) for model in pair] for _ in range(15)]
    without, hinted = map(min, zip(*runs, strict=True))
    print(f"Tagging Brown with the hints takes {hinted / without:.2f} of the time without them")


if __name__ == "__main__":
    main()
