"""How a corpus writes its words, as far as its lexicon shows."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F64, I32, I64, inlined, kernel
from hmmcore.kernels.hashing import find, index_of, mix
from hmmcore.kernels.vocabulary import END
from hmmcore.splitting.characters import DIGIT, Characters, characters_of, is_wordlike

#: Longer words are never looked up, which keeps the time linear in any text.
LONGEST = 32
# Only the frequent part of a very large lexicon is read, so that starting stays quick.
_MOST_BYTES = 1 << 20


class Habits(NamedTuple):
    """How much of the corpus each key stands for.

    A word's weight is 1 / its rank, by Zipf's law. It counts towards its own key and, if it has
    a mark inside, towards the `mark_key` and the `head_key` of the first one. Keys are made of
    `Characters.codes`, so `10th` speaks for `27TH`.

    Attributes:
        weights: by position in the index `slots`, and last a 0 for the keys that are absent.
    """

    slots: I64
    weights: F64

    @classmethod
    def of(cls, lexicon: bytes) -> "Habits":
        frequent = lexicon[: lexicon.rfind(END, 0, _MOST_BYTES) + 1]
        text = characters_of(frequent.replace(bytes([END]), b"\0"))
        ends = np.flatnonzero(text.codes[:-1] == 0)
        keys = np.zeros((len(ends), 3), np.int64)
        _keys_of_words(text, ends, keys)
        ranks, _ = np.nonzero(keys)
        distinct, positions = np.unique(keys[keys != 0], return_inverse=True)
        weights = np.bincount(positions, 1 / (ranks + 1), len(distinct) + 1).astype(np.float64)
        return cls(index_of(distinct), weights)


@inlined
def key_of(codes: I32, start: int, end: int) -> int:
    key = 1
    for at in range(start, min(end, start + LONGEST)):
        key = mix(key, codes[at])
    return key + max(end - start - LONGEST, 0)


@inlined
def mark_key(text: Characters, at: int) -> int:
    """Stands for all words with this mark inside. Those with digits on both sides count apart."""
    between_digits = (text.kinds[at - 1] == DIGIT) & (text.kinds[at + 1] == DIGIT)
    return mix(-2 - between_digits, text.codes[at]) * 0x2545F4914F6CDD1D


@inlined
def head_key(codes: I32, start: int, mark: int) -> int:
    """Stands for all words that go on after this beginning, such as `anti-`."""
    return ~key_of(codes, start, mark + 1)


@inlined
def weight_at(habits: Habits, key: int) -> float:
    weight: float = habits.weights[find(habits.slots, key)]
    return weight


@inlined
def weight_of(habits: Habits, codes: I32, start: int, end: int) -> float:
    return weight_at(habits, key_of(codes, start, end))


@kernel
def _keys_of_words(text: Characters, ends: I64, keys: I64) -> None:
    start = 0
    for word in range(len(ends)):
        end = ends[word]
        keys[word, 0] = key_of(text.codes, start, end)
        mark = start
        while is_wordlike(text.kinds[mark]):
            mark += 1
        if start < mark < end - 1 and is_wordlike(text.kinds[mark + 1]):
            keys[word, 1] = mark_key(text, mark)
            keys[word, 2] = head_key(text.codes, start, mark)
        start = end + 1
