"""Time file-to-file tagging on one core, beside rustling's HMM in the same run.

    pip install rustling
    python benchmarks/tagging.py CORPORA

CORPORA (or $TAGBEAM_CORPORA) holds en_ewt-train.conllu and brown-train.pos, plain or gzipped.
Both taggers learn the first file's UPOS tags and tag the second file's words, many of which are
unknown to them. Ours is timed from opening the input to closing the output. rustling is timed on
Python lists that are already in memory, so it pays for no reading or writing.
"""

import argparse
import os
import platform
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from hmmcore import Model, Tagger, train
from hmmcore.formats import ReadOptions
from hmmcore.reading import read_chunks

Sentences = list[list[str]]


def conllu_sentence(words: list[str]) -> str:
    """The other columns are filled, so that rows are about as long as a treebank's."""
    rest = "_\t_\tNumber=Sing\t0\tnmod\t0:nmod\t_"
    rows = (f"{n}\t{word}\t{word.lower()}\t{rest}\n" for n, word in enumerate(words, 1))
    return f"# text = {' '.join(words)}\n{''.join(rows)}\n"


WRITERS: dict[str, Callable[[list[str]], str]] = {
    "tokens": lambda words: " ".join(words) + "\n",
    "columns": lambda words: "\n".join(words) + "\n\n",
    "conllu": conllu_sentence,
}


def load(folder: Path, name: str) -> tuple[Sentences, Sentences]:
    """A corpus's words and its tags."""
    path = next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)
    if path is None:
        raise SystemExit(f"{folder} has neither {name} nor {name}.gz.")
    words: Sentences = []
    tags: Sentences = []
    for chunk in read_chunks(partial(open, path, "rb"), str(path), ReadOptions(), gold=True):
        batch = chunk.batch()
        for sentences, spans in ((words, batch.words), (tags, batch.tags)):
            flat = [batch.data[start:end].decode() for start, end in spans.tolist()]
            sentences += [flat[first:last] for first, last in pairwise(batch.sentences.tolist())]
    return words, tags


def time_ours(model: Model, source: Path) -> float:
    tagger = Tagger(model)  # A new one, so that no run gains from what an earlier one cached.
    options = ReadOptions(format=source.name)
    target = source.with_suffix(".out")
    target.unlink(missing_ok=True)
    started = time.perf_counter()
    with target.open("wb") as output:
        for chunk in read_chunks(partial(open, source, "rb"), source.name, options, gold=False):
            output.write(chunk.tagged(tagger).data)
    return time.perf_counter() - started


def rustling_timer(words: Sentences, tags: Sentences, text: Sentences) -> Callable[[], float]:
    os.environ["RAYON_NUM_THREADS"] = "1"
    from rustling.hmm import HiddenMarkovModel

    peer = HiddenMarkovModel(n_states=1, gamma=0.01)
    peer.fit(words, tags)

    def run() -> float:
        started = time.perf_counter()
        peer.predict(text)
        return time.perf_counter() - started

    return run


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="?", type=Path, default=os.environ.get("TAGBEAM_CORPORA"))
    parser.add_argument("--runs", type=int, default=5, help="the best of this many is shown")
    arguments = parser.parse_args()
    if not arguments.corpora:
        parser.error("give the corpora's folder, or set TAGBEAM_CORPORA")

    words, tags = load(arguments.corpora, "en_ewt-train.conllu")
    text, _ = load(arguments.corpora, "brown-train.pos")
    model = train([list(zip(*pair, strict=True)) for pair in zip(words, tags, strict=True)])
    peer = f"rustling {version('rustling')} HMM, lists"
    timers = {peer: rustling_timer(words, tags, text)}
    with tempfile.TemporaryDirectory() as folder:
        for format, write in WRITERS.items():
            source = Path(folder, format)
            source.write_bytes("".join(map(write, text)).encode())
            timers[f"tagbeam, {format} file to file"] = partial(time_ours, model, source)
        # Taking turns spreads the machine's noise evenly. The first round compiles and is dropped.
        rounds = [
            {row: timer() for row, timer in timers.items()} for _ in range(arguments.runs + 1)
        ]
    best = {row: min(times[row] for times in rounds[1:]) for row in timers}

    seen = {word for sentence in words for word in sentence}
    total = sum(map(len, text))
    unknown = sum(word not in seen for sentence in text for word in sentence)
    print(f"{total:,} words, {unknown / total:.1%} unknown, best of {arguments.runs} runs")
    print(f"Python {platform.python_version()} on {platform.machine()}, one thread\n")
    print("| Tagger | M words/s | Times rustling |\n|---|---|---|")
    for row, seconds in best.items():
        print(f"| {row} | {total / seconds / 1e6:.1f} | {best[peer] / seconds:.2f} |")


if __name__ == "__main__":
    main()
