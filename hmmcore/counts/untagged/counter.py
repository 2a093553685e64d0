"""Untagged batches to `Counts` that have only `Surroundings`, in one pass."""

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.sampling.surroundings import (
    CAPITALS,
    CODE_BITS,
    ENDING_BITS,
    FRAME_BITS,
    HASH_MASK,
    MAX_FRAMES,
    NAMING,
    OPENING,
    SMALL,
    Surroundings,
    frame_hash,
    smallest,
)
from hmmcore.kernels.arrays import as_array, with_room
from hmmcore.kernels.compiled import I32, I64, U8, inlined, kernel
from hmmcore.kernels.hashing import mix
from hmmcore.kernels.intrinsics import address_of, item, pick, prefetch, put
from hmmcore.kernels.vocabulary import Vocabulary, select
from hmmcore.text.batch import Batch
from hmmcore.text.spelling.forms import plain, small
from hmmcore.text.spelling.letters import (
    CAPITALISED,
    NO_MARK,
    OTHER,
    UPPER,
    Letters,
    Spelling,
    hash_letters,
    spell,
    traits_of,
)

_MIN_PENDING = 1 << 17
_LONGEST_WORD = 40
_DIGIT, _HYPHEN, _APOSTROPHE, _SPACE = map(ord, "0-' ")
# The columns of a token: its word's number or -1, its code, its case, whether it is a mark.
_WORD, _CODE, _CASE, _IS_MARK = range(4)
_WIDTH = 4
# A different token takes as much memory as this many frames.
_TOKEN_SIZE = 16


@inlined
def _digits_and_marks(token: Spelling, letters: Letters) -> tuple[int, int]:
    """How many it has of each, apart from the marks that join the parts of a word."""
    digits = marks = 0
    for at in range(token.length):
        point = letters.lower[at]
        kind, mark = traits_of(point, letters)
        joins = 0 < at < token.length - 1 and point in (_HYPHEN, _APOSTROPHE, _SPACE)
        digits += kind == _DIGIT
        marks += mark != NO_MARK and not joins
    return digits, marks


@kernel
def _describe(text: U8, letters: Letters, tokens: I32) -> None:
    """Only letters make a word, so no address or number is ever kept. Its number is left at 0."""
    at = 0
    for row in range(len(tokens)):
        token = spell(text, at, letters)
        at = token.end + 1
        digits, marks = _digits_and_marks(token, letters)
        is_capital = token.case in (CAPITALISED, UPPER)
        ending = mix(hash_letters(letters, max(token.length - 2, 0), token.length), is_capital)
        code = token.folded << ENDING_BITS | ending & (1 << ENDING_BITS) - 1
        is_odd = digits or token.length > _LONGEST_WORD
        tokens[row, _WORD] = -1 if is_odd or marks else 0
        tokens[row, _CODE] = 0 if is_odd else code & (1 << CODE_BITS) - 1
        tokens[row, _CASE] = CAPITALS if token.case == UPPER else NAMING if is_capital else SMALL
        tokens[row, _IS_MARK] = token.case == OTHER


@kernel
def _frames(ids: I32, sentences: I32, tokens: I32, limits: I64, keys: I64) -> int:
    """Every key is written, and kept by moving past it."""
    size, last = 0, len(ids) - 1
    for sentence in range(len(sentences) - 1):
        for at in range(item(sentences, sentence) + 1, item(sentences, sentence + 1) - 1):
            prefetch(address_of(tokens, item(ids, min(at + 24, last)) * _WIDTH))
            ahead = item(tokens, item(ids, min(at + 8, last)) * _WIDTH + _WORD)
            prefetch(address_of(limits, ahead))
            left, own = item(ids, at - 1) * _WIDTH, item(ids, at) * _WIDTH
            word, case = item(tokens, own + _WORD), item(tokens, own + _CASE)
            case = pick((case == NAMING) & (item(tokens, left + _IS_MARK) > 0), OPENING, case)
            right = item(tokens, item(ids, at + 1) * _WIDTH + _CODE)
            found = frame_hash(item(tokens, left + _CODE), right, case)
            put(keys, size, word << FRAME_BITS | found)
            size += (word >= 0) & (found <= item(limits, pick(word < 0, 0, word)))
    return size


class UntaggedCounter:
    """A word at either end of a batch's sentence has no frame there."""

    def __init__(self) -> None:
        self._spellings, self._words = Vocabulary(), Vocabulary()
        self._tokens = np.empty((0, _WIDTH), np.int32)
        #: For each word, the largest hash that it may still keep.
        self._limits = np.empty(1, np.int64)
        self._keys = Surroundings().keys
        self._pending = np.empty(0, np.int64)
        self._size = 0

    @property
    def entries(self) -> int:
        return len(self._keys) + _TOKEN_SIZE * len(self._spellings)

    def add(self, batch: Batch) -> None:
        described = len(self._spellings)
        ids = self._spellings.intern(batch.data, batch.words)
        if len(self._spellings) > described:
            self._describe(described)
        self._pending = with_room(self._pending, self._size + len(ids))
        room = self._pending[self._size :]
        self._size += _frames(ids, batch.sentences, self._tokens, self._limits, room)
        if self._size >= max(_MIN_PENDING, len(self._keys) // 2):
            self._settle()

    def counts(self) -> Counts:
        return Counts(surroundings=self._settle())

    def _describe(self, first: int) -> None:
        packed, known = plain(self._spellings.packed(first)), len(self._words)
        self._tokens = with_room(self._tokens, len(self._spellings))
        tokens = self._tokens[first : len(self._spellings)]
        _describe(as_array(packed), Letters.new(), tokens)
        words = np.flatnonzero(tokens[:, _WORD] == 0)
        lowered = small(next(select(packed, [words])), dotless=False)
        tokens[words, _WORD] = self._words.intern_packed(lowered)
        self._limits = with_room(self._limits, len(self._words))
        self._limits[known : len(self._words)] = HASH_MASK

    def _settle(self) -> Surroundings:
        (pending := self._pending[: self._size]).sort()
        found = Surroundings(self._words.packed(), smallest([self._keys, pending]))
        self._keys, self._size = found.keys, 0
        starts = found.starts()
        full = np.flatnonzero(np.diff(starts) == MAX_FRAMES)
        self._limits[full] = found.keys[starts[full + 1] - 1] & HASH_MASK
        return found
