"""The different settings in which each word of untagged text has stood.

A *frame* is one occurrence: a code for the token on each side, and how the word was written. A word
keeps the set of its frames or, if they are many, those with the smallest hashes. So these merge in
any order, a word's share of memory is bounded, and text that is counted twice adds nothing.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F64, I32, I64, fixed_types, inlined, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.kernels.vocabulary import END, Vocabulary, select

MAX_FRAMES = 256
#: A code is a hash of the token, and in its low bits one of its case and last letters.
CODE_BITS, ENDING_BITS = 17, 8
#: A word is small, capitalised after a word, capitalised after a mark, or in capitals.
SMALL, NAMING, OPENING, CAPITALS = range(4)
FRAME_BITS = 2 * CODE_BITS + 2
HASH_MASK = (1 << FRAME_BITS) - 1
# An odd factor scatters the frames, and can be undone.
_SCATTER = 0x9E3779B97
_GATHER = pow(_SCATTER, -1, 1 << FRAME_BITS)


@inlined
def frame_hash(left: int, right: int, case: int) -> int:
    return ((left << CODE_BITS | right) << 2 | case) * _SCATTER & HASH_MASK


@inlined
def frame_of(key: int) -> tuple[int, int, int]:
    """The left code, the right code and the case."""
    frame = key * _GATHER & HASH_MASK
    return frame >> CODE_BITS + 2, frame >> 2 & (1 << CODE_BITS) - 1, frame & 3


@kernel
def _keep_smallest(keys: I64) -> int:
    size = frames = 0
    last = -1
    for at in range(len(keys)):
        key = item(keys, at)
        frames = frames * (key >> FRAME_BITS == last >> FRAME_BITS) + (key != last)
        put(keys, size, key)
        size += (key != last) & (frames <= MAX_FRAMES)
        last = key
    return size


@fixed_types
@kernel
def _move(keys: I64, starts: I64, words: I64, rows: I64, out: I64) -> None:
    size = 0
    for number in range(len(words)):
        for at in range(starts[words[number]], starts[words[number] + 1]):
            put(out, size, rows[number] << FRAME_BITS | item(keys, at) & HASH_MASK)
            size += 1


def smallest(runs: list[I64]) -> I64:
    """The `Surroundings.keys` of some sorted arrays of keys."""
    keys = np.concatenate(runs)
    keys.sort(kind="stable")  # This one only merges the runs.
    keys.resize(_keep_smallest(keys), refcheck=False)
    return keys


class Surroundings(NamedTuple):
    """Words and their frames.

    Attributes:
        words: packed, in small letters and in no special order.
        keys: rising. Each is a word's number, and in its low FRAME_BITS a `frame_hash`.
    """

    words: bytes = b""
    keys: I64 = np.empty(0, np.int64)

    @classmethod
    def merged(cls, parts: Iterable[Surroundings]) -> Surroundings:
        parts = [part for part in parts if part.words]
        if len(parts) < 2:
            return parts[0] if parts else cls()
        words = Vocabulary(2 * max(part.words.count(END) for part in parts))
        keys = [part._renumbered(words.intern_packed(part.words)) for part in parts]
        return cls(words.packed(), smallest(keys))

    def starts(self) -> I64:
        """(words + 1,), the position of each word's first key."""
        return self.keys.searchsorted(np.arange(self.words.count(END) + 1) << FRAME_BITS)

    def frequencies(self) -> F64:
        """How many different frames each word had. Its largest hash tells, if it kept only some."""
        starts = self.starts()
        found = np.diff(starts).astype(np.float64)
        full = np.flatnonzero(found == MAX_FRAMES)
        found[full] *= (HASH_MASK + 1) / ((self.keys[starts[full + 1] - 1] & HASH_MASK) + 1)
        return found

    def parts(self, groups: list[I64]) -> list[Surroundings]:
        """For each list of words' numbers, those words in that order."""
        starts = self.starts()
        return [
            Surroundings(packed, self._moved(starts, words, np.arange(len(words))))
            for words, packed in zip(groups, select(self.words, groups), strict=True)
        ]

    def check(self) -> None:
        starts = self.starts()
        if self.keys.dtype != np.int64 or (self.keys[1:] <= self.keys[:-1]).any():
            raise ValueError("the frames are not integers in order")
        if starts[0] or starts[-1] != len(self.keys) or (np.diff(starts) > MAX_FRAMES).any():
            raise ValueError("the frames do not fit the words")

    def _renumbered(self, rows: I32) -> I64:
        order = np.argsort(rows, kind="stable")
        return self._moved(self.starts(), order, rows[order].astype(np.int64))

    def _moved(self, starts: I64, words: I64, rows: I64) -> I64:
        """The keys of some words, under new numbers."""
        keys = np.empty((starts[words + 1] - starts[words]).sum(), np.int64)
        _move(self.keys, starts, words, rows, keys)
        return keys
