"""What the tables share: models, real text, and timing in turns."""

from compression import zstd
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import interfaces
from corpora import path_of
from processes import Cost, run, run_python

from hmmcore import Tagger

_ROUNDS = 2


class Timed(NamedTuple):
    seconds: float
    cost: Cost


@dataclass
class Bench:
    """`words` and `most` are the sizes of a large input and of the largest."""

    corpora: Path
    folder: Path
    words: int
    most: int

    def corpus(self, name: str, split: str = "train") -> Path:
        return path_of(self.corpora, f"{name}-{split}")

    def model(self, name: str) -> Path:
        if not (path := self.folder / f"{name}.hmm").exists():
            run("train", self.corpus(name), "-o", path)
        return path

    def prose(self, language: str, size: int | None = None) -> str:
        """Of that language's untagged files: all, or about `size` characters in equal shares."""
        paths = sorted((self.corpora / "untagged" / language).iterdir())
        texts = (zstd.decompress(path.read_bytes()).decode() for path in paths)
        return "\n\n".join(text[: size and size // len(paths)] for text in texts) + "\n"

    def sentences(self, text: str, name: str) -> list[list[str]]:
        return Tagger.load(self.model(name)).splitter.sentences(text)

    def lists(self, sentences: list[list[str]]) -> Path:
        """As interfaces.py reads them."""
        path = self.folder / "text.lists"
        path.write_text("".join("\t".join(words) + "\n" for words in sentences), "utf-8")
        return path


def timed(*job: object) -> Timed:
    """A job is the arguments of interfaces.py."""
    cost, output = run_python(interfaces.__file__, *job)
    return Timed(float(output), cost)


def in_turns(jobs: dict[str, tuple]) -> dict[str, Timed]:
    """Each job's best. Taking turns spreads a shared host's slow spells over all."""
    rounds = [{name: timed(*job) for name, job in jobs.items()} for _ in range(_ROUNDS)]
    return {name: min(each[name] for each in rounds) for name in jobs}


def best_of(count: int, *arguments: object, stdin: str = "") -> Cost:
    return min(run(*arguments, stdin=stdin)[0] for _ in range(count))


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
