"""Time every interface beside rustling's HMM, with its peak memory. `make bench` runs this.

    python benchmarks/speed.py CORPORA [--words 100M] [--train en_ewt-train --text brown-train]

R is the rate of rustling's `predict` on one thread, with the same training corpus and words. The
large inputs come from synthetic.py and take about 3 GB of $TMPDIR for 100M words.
"""

import argparse
import json
import os
import platform
import shutil
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import interfaces
from corpora import add_folder_argument, path_of, raw_text_of, read, words_of
from processes import Cost, run, run_python
from synthetic import Language, Statistics, amount, write_corpus

_STREAM_WORDS = 10_000_000
_ROUNDS = 3


def _conllu(words: list[str]) -> str:
    """The other columns are filled, so that rows are about as long as a treebank's."""
    rest = "_\t_\tNumber=Sing\t0\tnmod\t0:nmod\t_"
    rows = (f"{n}\t{word}\t{word.lower()}\t{rest}\n" for n, word in enumerate(words, 1))
    return f"# text = {' '.join(words)}\n{''.join(rows)}\n"


def _prose(words: list[str]) -> str:
    return "".join(word if word in ".,;:?!" else f" {word}" for word in words).lstrip() + "\n"


# A name, its file's extension, and how a sentence is written.
FORMATS: list[tuple[str, str, Callable[[list[str]], str]]] = [
    ("tokens", "tok", lambda words: " ".join(words) + "\n"),
    ("columns", "tsv", lambda words: "\n".join(words) + "\n\n"),
    ("conllu", "conllu", _conllu),
    ("text", "txt", _prose),
    ("jsonl", "jsonl", lambda words: json.dumps({"tokens": words}) + "\n"),
]


def show(interface: str, result: str, ratio: str, cost: Cost) -> None:
    print(f"| {interface} | {result} | {ratio} | {cost.peak_megabytes:.0f} |", flush=True)


def show_rate(interface: str, rate: float, cost: Cost, base: float, unit: str) -> None:
    show(interface, f"{rate / 1e6:.2f}M words/s", f"{rate / base:.2f} {unit}", cost)


def best_of(count: int, *arguments: object, stdin: str = "") -> Cost:
    return min(run(*arguments, stdin=stdin)[0] for _ in range(count))


class Bench:
    """The files that the rows share, and R."""

    def __init__(self, corpora: Path, folder: Path, training: Path, text: Path) -> None:
        self.corpora, self.folder, self.training = corpora, folder, training
        self.model, self.lists = folder / "main.hmm", folder / "text.lists"
        sentences = words_of(read(text))
        self.words = sum(map(len, sentences))
        self.lists.write_text("".join("\t".join(words) + "\n" for words in sentences), "utf-8")
        for _, extension, write in FORMATS:
            (folder / f"text.{extension}").write_text("".join(map(write, sentences)), "utf-8")
        run("train", training, "-o", self.model)
        seen = {word for words in words_of(read(training)) for word in words}
        unknown = sum(word not in seen for words in sentences for word in words) / self.words
        print(f"Model: {training.name}. Text: {self.words:,} words of {text.name}, ", end="")
        print(f"{unknown:.1%} unknown.")
        self.r = 0.0

    def time(self, timer: str, model: object, text: Path | None = None) -> tuple[float, Cost]:
        cost, output = run_python(interfaces.__file__, timer, model, text or self.lists)
        return float(output), cost

    def in_turns(self, *jobs: tuple) -> list[tuple[float, Cost]]:
        """Each job's best rate. Taking turns spreads a shared host's slow spells over all."""
        rounds = [[self.time(*job) for job in jobs] for _ in range(_ROUNDS)]
        return [
            (self.words / seconds, cost) for seconds, cost in map(min, zip(*rounds, strict=True))
        ]

    def one_thread(self) -> float:
        """Sets R, and returns the rate on `tokens`."""
        peer, predict, tag, confidence, layers, load, *files = self.in_turns(
            ("rustling", self.training),
            ("predict", self.model),
            ("tag", self.model),
            ("confidence", self.model, self.folder / "text.tsv"),
            ("layers", self.model, self.folder / "text.txt"),
            ("load", self.model),
            *(("file", self.model, self.folder / f"text.{each[1]}") for each in FORMATS),
        )
        self.r = peer[0]
        show_rate(f"rustling {version('rustling')} `predict`", *peer, self.r, "R")
        show_rate("`Tagger.predict`", *predict, self.r, "R")
        per_call = f"{interfaces.SENTENCE_WORDS / tag[0] * 1e6:.1f} µs a call"
        show("`Tagger.tag`, 20 words", per_call, "", tag[1])
        for (name, _, _), timed in zip(FORMATS, files, strict=True):
            show_rate(f"File to file, `{name}`", *timed, self.r, "R")
        show_rate("`text` with every layer", *layers, self.r, "R")
        show_rate("`columns` with `--confidence`", *confidence, files[1][0], "of plain")
        show("`Tagger.load`", f"{self.words / load[0] * 1e3:.0f} ms", "", load[1])
        return files[0][0]

    def more_tags(self, few_tags_rate: float) -> None:
        brown, xpos = self.folder / "brown.hmm", self.folder / "xpos.hmm"
        run("train", path_of(self.corpora, "brown-train"), "-o", brown)
        run("train", self.training, "--tag-column", "xpos", "-o", xpos)
        file, peer, predict = self.in_turns(
            ("file", brown, self.folder / "text.tok"),
            ("rustling", f"{self.training}:xpos"),
            ("predict", xpos),
        )
        show_rate("File to file, `brown` model", *file, few_tags_rate, "of 17 tags")
        show_rate("rustling `predict`, XPOS", *peer, peer[0], "R")
        show_rate("`Tagger.predict`, XPOS", *predict, peer[0], "R")

    def splitting(self) -> None:
        """Raw text in a script without spaces, and the part of training that learns to split."""
        thai, model = path_of(self.corpora, "th_tud-train"), self.folder / "thai.hmm"
        run("train", thai, "-o", model)
        text = self.folder / "thai.txt"
        text.write_bytes(b"".join(raw_text_of(path) for path in self.corpora.glob("th_tud-*")))
        seconds, cost = self.time("file", model, text)
        rate = f"{text.stat().st_size / seconds / 1e6:.1f} MB/s"
        show("File to file, `text` in Thai", rate, "", cost)
        seconds, cost = self.time("learn_to_split", "", self.training)
        show(f"Learning to split, `{self.training.name}`", f"{seconds:.2f} s", "", cost)

    def commands(self) -> None:
        for name in ("en_ewt", "brown"):
            corpus = path_of(self.corpora, f"{name}-train")
            cost = best_of(2, "train", corpus, "-o", self.folder / "other.hmm")
            show(f"`tagbeam train`, `{name}`", f"{cost.wall:.1f} s", "", cost)
        test = path_of(self.corpora, "brown-test")
        cost = best_of(2, "evaluate", test, "-m", self.folder / "other.hmm")
        show("`tagbeam evaluate`, `brown`", f"{cost.wall:.1f} s", "", cost)
        cost = best_of(2, "sweep", corpus, "--test", test)
        show("`tagbeam sweep`, `brown`, 48 cells", f"{cost.wall:.1f} s", "", cost)
        echo = ("tag", "-", "-m", self.model)
        cost = best_of(5, *echo, stdin="Dogs bark.\n")
        show("`tagbeam tag -`, one sentence", f"{cost.wall:.2f} s", "", cost)
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(self.folder / "kernels")):
            cost = best_of(1, *echo, stdin="Dogs bark.\n")
        show("The same, compiling first", f"{cost.wall:.1f} s", "", cost)

    def large_inputs(self, words: int) -> None:
        language, folder = Language.load(self.training), self.folder / "large"
        statistics = Statistics(language)
        (some,) = write_corpus(language, folder / "some", _STREAM_WORDS, format="tokens")
        identity, _ = self.time("beam", "identity", some)
        seconds, cost = self.time("beam", self.model, some)
        rate, ratio = f"{_STREAM_WORDS / seconds / 1e6:.2f}M words/s", identity / seconds
        show("`TagSentences`", rate, f"{ratio:.2f} of an identity `Map`", cost)
        (some,) = write_corpus(language, folder / "some", _STREAM_WORDS)
        seconds, cost = self.time("count", "", some)
        show("Counting", f"{_STREAM_WORDS / seconds / 1e6:.1f}M words/s", "", cost)

        (corpus,) = write_corpus(language, folder, words, statistics=statistics)
        cost = best_of(2, "train", corpus, "-o", folder / "large.hmm")
        show(f"`tagbeam train`, {words:,} words", f"{cost.wall:.1f} s", "", cost)
        corpus.unlink()
        self._tag_to_folder(write_corpus(language, folder, words, format="tokens")[0], words)
        print(f"\nThe large input has {statistics.vocabulary:,} distinct words, ", end="")
        print(f"and {statistics.unknown_rate:.1%} of its words are unknown.")

    def _tag_to_folder(self, text: Path, words: int) -> None:
        def cost_of(path: Path, *flags: str) -> Cost:
            costs = []
            for _ in range(2):
                costs.append(run("tag", path, "-m", self.model, "-o", output, *flags)[0])
                shutil.rmtree(output)
            return min(costs)

        output, tiny = self.folder / "tagged", self.folder / "tiny.tok"
        tiny.write_text("Dogs bark .\n")
        start_up, both = cost_of(tiny).wall, cost_of(text)
        one = cost_of(text, "--direct_num_workers=1")
        rate, name = words / both.wall, f"`tagbeam tag -o`, {words:,} words"
        show(name, f"{rate / 1e6:.1f}M words/s", f"{rate / self.r:.2f} R", both)
        gain = f"all cores are {(one.wall - start_up) / (both.wall - start_up):.2f} times as fast"
        show("The same on one worker", f"{words / one.wall / 1e6:.1f}M words/s", gain, one)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--train", default="en_ewt-train", help="the main model's corpus")
    parser.add_argument("--text", default="brown-train", help="the corpus whose words are tagged")
    parser.add_argument("--words", type=amount, default="100M", help="the large inputs' size")
    parser.add_argument("--quick", action="store_true", help="only the first, one-thread rows")
    arguments = parser.parse_args()
    files = (path_of(arguments.corpora, name) for name in (arguments.train, arguments.text))

    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.corpora, Path(folder), *files)
        print("\n| Interface | Result | Ratio | Peak MB |\n|---|---|---|---|")
        rate = bench.one_thread()
        if not arguments.quick:
            bench.more_tags(rate)
            bench.splitting()
            bench.commands()
            bench.large_inputs(arguments.words)


if __name__ == "__main__":
    main()
