"""Write any amount of seeded text whose vocabulary keeps growing, as that of real text does.

    python benchmarks/synthetic.py FOLDER --words 100M --files 365 [--format tokens] [--stats]

Sentences are drawn from a real tagged corpus. Half of their open-class words are redrawn from a
Zipf law over the words of the same tag. Its tail has no end: past the real words come new forms
with real endings. The vocabulary grows as about the 0.56th power of the length.

Every seed draws from the same language, so another seed gives held-out text.
"""

import argparse
import collections
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from corpora import read

from hmmcore.kernels.compiled import F64, I32, I64, U8, kernel
from hmmcore.kernels.vocabulary import Vocabulary, pack, spans_of

SUFFIXES = {"wordtag": ".pos", "tokens": ".tok", "text": ".txt"}

_EXPONENT = 1.8
_REDRAWN = 0.5
# A tag is open if it has this share of the distinct words.
_OPEN_SHARE = 0.02
# Half of a tag's draws fall on about its first tenth of real words.
_HEAD_SHARE = 1 / 15
_BLOCK_WORDS = 1 << 18
_LAST_RANK = 2.0**50
_LONGEST_STEM = 24
_ENDING = 3
_CONSONANTS = np.frombuffer(b"bcdfghjklmnprstv", np.uint8)
_VOWELS = np.frombuffer(b"aeio", np.uint8)


class Language(NamedTuple):
    """A source corpus as arrays.

    Attributes:
        text, spans: the distinct words and then the tags, and where each lies.
        words, tags: the span of each word of the corpus, and of its tag.
        sentences: the index of each sentence's first word, then the word count.
        ranked: each open tag's words, most frequent first.
        first, size, head: by a tag's span, its part of `ranked` and the scale of its law.
    """

    text: U8
    spans: I32
    words: I64
    tags: I64
    sentences: I64
    ranked: I64
    first: I64
    size: I64
    head: F64

    @classmethod
    def load(cls, source: Path) -> Language:
        sentences = list(_sentences(source))
        pairs = [pair for sentence in sentences for pair in sentence]
        names = list(dict.fromkeys(word for word, _ in pairs))
        numbers = {word: number for number, word in enumerate(names)}
        codes = {tag: len(names) + n for n, tag in enumerate(sorted({tag for _, tag in pairs}))}
        by_tag = collections.defaultdict(list)
        for (word, tag), _ in collections.Counter(pairs).most_common():
            by_tag[codes[tag]].append(numbers[word])
        ranked: list[int] = []
        first, size = np.zeros((2, len(names) + len(codes)), np.int64)
        for code, words in by_tag.items():
            if len(words) >= _OPEN_SHARE * len(names):
                first[code], size[code] = len(ranked), len(words)
                ranked += words
        packed = pack(name.encode() for name in [*names, *codes])
        return cls(
            np.frombuffer(packed, np.uint8),
            spans_of(packed),
            np.array([numbers[word] for word, _ in pairs]),
            np.array([codes[tag] for _, tag in pairs]),
            np.cumsum([0, *map(len, sentences)]),
            np.array(ranked, np.int64),
            first,
            size,
            size * _HEAD_SHARE,
        )


def _sentences(source: Path) -> Iterator[list[tuple[str, str]]]:
    """The fully tagged sentences that word/TAG lines can hold."""
    for sentence in read(source):
        if sentence and all(len(w.split()) == 1 and t and "/" not in t for w, t in sentence):
            yield sentence


@numba.njit(inline="always", _nrt=False)
def _copy(text: U8, start: int, stop: int, out: U8, at: int) -> int:
    for offset in range(stop - start):
        out[at + offset] = text[start + offset]
    return at + stop - start


@numba.njit(inline="always", _nrt=False)
def _coin(text: U8, start: int, stop: int, rank: int, out: U8, at: int) -> int:
    """Spell a rank in the manner of a real word: as digits, or as syllables and its ending."""
    if ord("0") <= text[start] <= ord("9"):
        while rank:
            out[at] = ord("0") + rank % 10
            at, rank = at + 1, rank // 10
        return at
    opening = at
    while rank:
        out[at], out[at + 1] = _CONSONANTS[rank & 15], _VOWELS[rank >> 4 & 3]
        at, rank = at + 2, rank >> 6
    if ord("A") <= text[start] <= ord("Z"):
        out[opening] -= 32
    ending = max(start, stop - _ENDING)
    while text[ending] & 0xC0 == 0x80:  # Not in the middle of a letter.
        ending -= 1
    return _copy(text, ending, stop, out, at)


@kernel
def _fill(language: Language, picks: I64, luck: F64, tagged: bool, out: U8, spans: I32) -> int:
    """Write one word for each of `luck`, and return the number of bytes."""
    text, places, at, done = language.text, language.spans, 0, 0
    for sentence in picks:
        for position in range(language.sentences[sentence], language.sentences[sentence + 1]):
            word, tag = language.words[position], language.tags[position]
            rank, size = -1, language.size[tag]
            if size and luck[done] < _REDRAWN:
                tail = (1 - luck[done] / _REDRAWN) ** (-1 / (_EXPONENT - 1))
                rank = int(min(language.head[tag] * (tail - 1), _LAST_RANK))
                word = language.ranked[language.first[tag] + rank % size]
            spans[done, 0] = at
            if rank < size:
                at = _copy(text, places[word, 0], places[word, 1], out, at)
            else:
                at = _coin(text, places[word, 0], places[word, 1], rank, out, at)
            spans[done, 1] = at
            if tagged:
                out[at] = ord("/")
                at = _copy(text, places[tag, 0], places[tag, 1], out, at + 1)
            out[at] = ord(" ")
            at, done = at + 1, done + 1
            if done == len(luck):
                out[at - 1] = ord("\n")
                return at
        out[at - 1] = ord("\n")
    return at


class Statistics:
    """The vocabulary of what was written, and the share of its words that the source lacks."""

    def __init__(self, language: Language) -> None:
        self._written, self._source = Vocabulary(), Vocabulary()
        self._source.intern(language.text.tobytes(), language.spans[language.words])
        self._occurrences = np.zeros(0, np.int64)

    def add(self, data: bytes, spans: I32) -> None:
        ids = self._written.intern(data, spans)
        if len(self._written) > len(self._occurrences):
            self._occurrences = np.pad(self._occurrences, (0, len(self._written)))
        np.add.at(self._occurrences, ids, 1)

    @property
    def vocabulary(self) -> int:
        return len(self._written)

    @property
    def unknown_rate(self) -> float:
        both = Vocabulary()
        both.intern_packed(self._source.packed())
        unknown = both.intern_packed(self._written.packed()) >= len(self._source)
        return self._occurrences[: len(unknown)][unknown].sum() / self._occurrences.sum()


def blocks(
    language: Language, words: int, random: np.random.Generator, tagged: bool
) -> Iterator[tuple[bytes, I32]]:
    """Whole lines that hold exactly `words` words in all, with the span of each word."""
    longest = int(np.diff(language.spans).max())
    out = np.empty(min(words, _BLOCK_WORDS) * (2 * longest + _LONGEST_STEM + 2), np.uint8)
    lengths = np.diff(language.sentences)
    while words:
        picks = random.integers(len(lengths), size=max(int(_BLOCK_WORDS / lengths.mean() / 2), 1))
        count = min(words, int(lengths[picks].sum()), _BLOCK_WORDS)
        spans = np.empty((count, 2), np.int32)
        size = _fill(language, picks, random.random(count), tagged, out, spans)
        yield out[:size].tobytes(), spans
        words -= count


def write_corpus(
    language: Language,
    folder: Path,
    words: int,
    *,
    files: int = 1,
    format: str = "wordtag",
    seed: int = 0,
    statistics: Statistics | None = None,
) -> list[Path]:
    """Share `words` among `files` files. Their names hold the seed, so seeds can share a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"seed{seed}-{number:05}{SUFFIXES[format]}" for number in range(files)]
    for number, path in enumerate(paths):
        share = words * (number + 1) // files - words * number // files
        random = np.random.default_rng([seed, number])
        with path.open("wb") as file:
            for data, spans in blocks(language, share, random, format == "wordtag"):
                file.write(data)
                if statistics:
                    statistics.add(data, spans)
    return paths


def amount(text: str) -> int:
    """A number such as 5000, 250K, 100M or 1B."""
    factor = {"K": 10**3, "M": 10**6, "B": 10**9}.get(text[-1:].upper())
    number = round(float(text[:-1]) * factor) if factor else int(text)
    if number < 1:
        raise ValueError(text)
    return number


def add_source_option(parser: argparse.ArgumentParser) -> None:
    corpora = os.environ.get("TAGBEAM_CORPORA")
    found = sorted(Path(corpora).glob("en_ewt-train.conllu*")) if corpora else []
    parser.add_argument(
        "--source",
        type=Path,
        default=found[0] if found else None,
        required=not found,
        help="a real tagged corpus (default: en_ewt-train.conllu in $TAGBEAM_CORPORA)",
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=amount, required=True, help="such as 250K, 100M or 1B")
    parser.add_argument("--files", type=amount, default=1)
    parser.add_argument("--format", choices=SUFFIXES, default="wordtag")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stats", action="store_true", help="count the vocabulary too (slower)")
    add_source_option(parser)
    arguments = parser.parse_args()

    language = Language.load(arguments.source)
    statistics = Statistics(language) if arguments.stats else None
    started = time.perf_counter()
    chosen = {name: getattr(arguments, name) for name in ("files", "format", "seed")}
    write_corpus(language, arguments.folder, arguments.words, statistics=statistics, **chosen)
    print(f"{arguments.words:,} words in {time.perf_counter() - started:.1f} s")
    if statistics:
        print(f"{statistics.vocabulary:,} distinct words")
        print(f"{statistics.unknown_rate:.1%} of the words are not in {arguments.source.name}")


if __name__ == "__main__":
    main()
