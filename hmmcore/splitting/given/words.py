"""The words of a user's lexicon, which stay whole however the text spells them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, Bools, kernel
from hmmcore.kernels.hashing import ABSENT, find, index_of, mix
from hmmcore.kernels.vocabulary import pack, packed_spans, spans_of, unpack
from hmmcore.splitting.characters import Characters, character_spans, characters_of, is_wordlike
from hmmcore.splitting.pieces import END, START, cell, is_blank
from hmmcore.splitting.proposing.habits import spelling_key
from hmmcore.text.spelling.forms import plain

_MOST_UNITS = 32


class Listed(NamedTuple):
    """`finder` finds them by `spelling_key`, which knows no case, so `words` has the last say."""

    finder: I64
    words: frozenset[bytes]

    @classmethod
    def of(cls, words: Iterable[str]) -> Listed:
        packed = plain(pack(word.encode() for word in words))
        text = characters_of(packed.replace(b"\xff", b"\n"), sentence_per_line=True)
        spans = character_spans(text, spans_of(packed))
        keys = np.empty(len(spans), np.int64)
        _keys(text.codes, spans, keys)
        return cls(index_of(keys), frozenset(unpack(packed)))

    def keep_whole(self, data: bytes, text: Characters, units: I32, cuts: Bools) -> None:
        """From each place where a token starts, the longest listed word of several units is one."""
        sizes = np.zeros(len(units), np.int64)
        _find_alike(self.finder, text, units, cuts, sizes)
        firsts = np.flatnonzero(sizes)
        rows, extra = np.nonzero(sizes[firsts, None] >> np.arange(_MOST_UNITS)[::-1] & 1)
        firsts, lasts = firsts[rows], firsts[rows] + _MOST_UNITS - 1 - extra
        found, done = self.has(data, text, units[firsts, START], units[lasts, END]), -1
        for first, last in zip(firsts[found].tolist(), lasts[found].tolist(), strict=True):
            if first > done:
                cuts[first:last], cuts[last], done = False, True, last

    def has(self, data: bytes, text: Characters, starts: I32, ends: I32) -> Bools:
        spans = text.offsets[np.stack([starts, ends], axis=1)]
        spelt = unpack(plain(packed_spans(data, spans)))
        return np.array([b" ".join(word.split()) in self.words for word in spelt], bool)


@kernel
def _keys(codes: I32, spans: I64, keys: I64) -> None:
    for word in range(len(keys)):
        keys[word] = mix(
            0, spelling_key(codes, spans[word, 0], max(spans[word, 1], spans[word, 0]))
        )


@kernel
def _find_alike(index: I64, text: Characters, units: I32, cuts: Bools, sizes: I64) -> None:
    """Set bit n of a unit's `sizes` if it and the next n may be a listed word."""
    for first in range(1, len(units)):
        last, start = first + 1, cell(units, first, START)
        if not cuts[first - 1] or is_blank(units, first):
            continue
        while last - first < _MOST_UNITS and not is_blank(units, last):
            end = cell(units, last, END)
            ends_word = cuts[last] or not is_wordlike(text.kinds[end])
            if ends_word and find(index, mix(0, spelling_key(text.codes, start, end))) != ABSENT:
                sizes[first] |= 1 << last - first
            last += 1
