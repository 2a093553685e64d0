"""A few of each kind of error in context, chosen alike however the text was divided."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from hmmcore.text.batch import Batch

_KEPT = 4
_CONTEXT = 7
_LONGEST_WORD = 60


class Example(NamedTuple):
    before: str
    word: str
    after: str
    known: bool


#: A gold tag, and the tag that was given.
Confusion = tuple[str, str]
Examples = Mapping[Confusion, tuple[Example, ...]]


def example_at(batch: Batch, word: int, known: bool) -> Example:
    sentence = int(batch.sentences.searchsorted(np.int32(word), "right"))
    start, end = batch.sentences[sentence - 1 : sentence + 1].tolist()
    first, last = max(start, word - _CONTEXT), min(end, word + 1 + _CONTEXT)
    words = [_shortened(batch.data[a:b].decode()) for a, b in batch.words[first:last].tolist()]
    before = ["…"] * (first > start) + words[: word - first]
    after = words[word - first + 1 :] + ["…"] * (last < end)
    return Example(" ".join(before), words[word - first], " ".join(after), known)


def sample(found: Iterable[tuple[Confusion, Example]]) -> Examples:
    """Keep those with the lowest hashes: a fair sample, and a sample of samples is the same."""
    groups: defaultdict[Confusion, set[Example]] = defaultdict(set)
    for confusion, example in found:
        groups[confusion].add(example)
    return {key: tuple(sorted(groups[key], key=_hash)[:_KEPT]) for key in sorted(groups)}


def _hash(example: Example) -> bytes:
    return hashlib.blake2b(ascii(example).encode()).digest()


def _shortened(word: str) -> str:
    return word if len(word) <= _LONGEST_WORD else word[:_LONGEST_WORD] + "…"
