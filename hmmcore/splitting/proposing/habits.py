"""How a corpus writes its words, as far as its lexicon shows."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I32, I64, U16, inlined, int64, kernel
from hmmcore.kernels.hashing import find, index_of, mix, mixed
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import END, spans_of
from hmmcore.splitting.characters import (
    DIGIT,
    SPACE,
    STOP,
    UNSPACED,
    UPPER,
    Characters,
    character_spans,
    characters_of,
    is_wordlike,
)

#: Only this many of a word's characters go into its key, which keeps the time linear in any text.
LONGEST = 32
_MOST_BYTES = 1 << 20
#: From its top bits, a profile has a word's usual tag, its use of capitals (0 to 3) and its rarity.
CASING_SHIFT, TAG_SHIFT = 6, 8
RARITY_MASK = (1 << CASING_SHIFT) - 1
# A script, or a space inside words, is a habit if this part of the corpus has it.
_HABITUAL = 0.005


class Habits(NamedTuple):
    """What a lexicon says of each key. Keys are made of `Characters.codes`, so `10th` is `27TH`.

    Attributes:
        weights: by position in the index `slots`, and last a 0 for the keys that are absent. A
            word's is 1 / its rank, by Zipf's law. It counts towards its own key and, if it has a
            mark inside, towards the `mark_key` and the `head_key` of the first one.
        profiles: likewise. A rarity rises by 2 as the weight halves, and 0 is unknown.
        scripts: has bit k if the corpus is written in the script of the unspaced kind k.
        joins: whether it has many words that are in such scripts or hold spaces.
    """

    slots: I64
    weights: F32
    profiles: I32
    scripts: int
    joins: bool

    @classmethod
    def of(cls, words: bytes, tags: U16) -> Habits:
        """From packed words, the most frequent first, and the usual tag of each."""
        words = frequent_part(words)
        text = characters_of(words.replace(bytes([END]), b"\n"), sentence_per_line=True)
        spans = character_spans(text, spans_of(words))
        keys = np.zeros((len(spans), 3), np.int64)
        _keys_of_words(text, spans, keys)
        ranks, _ = np.nonzero(keys)
        distinct, first, places = np.unique(keys[keys != 0], return_index=True, return_inverse=True)
        shares, kinds = 1 / np.arange(1, len(spans) + 1), text.kinds[spans[:, 0]]
        weights = np.bincount(places, shares[ranks], len(distinct) + 1)
        capitals = np.bincount(places, (shares * (kinds == UPPER))[ranks]) / weights[:-1]
        casings = (capitals > 0.001).astype(int) + (capitals > 0.5) + (capitals > 0.999)
        rarities = np.clip(3 - 2 * np.log2(weights[:-1]), 1, RARITY_MASK).astype(int)
        profiles = tags[ranks[first]].astype(int) << TAG_SHIFT | casings << CASING_SHIFT | rarities

        least = _HABITUAL * shares.sum()
        written = np.bincount(kinds, shares, STOP)
        scripts = sum(1 << kind for kind in range(UNSPACED, STOP) if written[kind] > least)
        spaced = np.diff(np.cumsum(text.kinds == SPACE)[spans]).ravel() > 0
        return cls(
            index_of(mixed(0 * distinct, distinct)),
            weights.astype(np.float32),
            np.append(profiles, 0).astype(np.int32),
            scripts,
            bool(scripts or shares[spaced].sum() > least),
        )


def frequent_part(words: bytes) -> bytes:
    """No more of a very large lexicon is read, so that starting stays quick."""
    return words[: words.rfind(END, 0, _MOST_BYTES) + 1]


@inlined
def spelling_key(codes: I32, start: int, end: int) -> int:
    key = 1
    for at in range(start, min(end, start + LONGEST)):
        key = extended(key, item(codes, at))
    return finished(key + max(end - start - LONGEST, 0))


@inlined
def finished(state: int) -> int:
    """A key has 32 bits."""
    return state * 0x2545F4914F6CDD1D >> 32


@inlined
def extended(state: int, code: int) -> int:
    return (state + code) * 0x5851F42D4C957F2D


@inlined
def mark_key(text: Characters, at: int) -> int:
    """Stands for all words with this mark inside. Those with digits on both sides count apart."""
    between_digits = (text.kinds[at - 1] == DIGIT) & (text.kinds[at + 1] == DIGIT)
    return mix(-2 - between_digits, text.codes[at]) * 0x2545F4914F6CDD1D


@inlined
def head_key(codes: I32, start: int, mark: int) -> int:
    """Stands for all words that go on after this beginning, such as `anti-`."""
    return ~spelling_key(codes, start, mark + 1)


@inlined
def weight_at(habits: Habits, key: int) -> float:
    weight: float = habits.weights[find(habits.slots, mix(0, key))]
    return weight


@inlined
def weight_of(habits: Habits, codes: I32, start: int, end: int) -> float:
    return weight_at(habits, spelling_key(codes, start, end))


@inlined
def profile_at(habits: Habits, key: int) -> int:
    return int64(habits.profiles[find(habits.slots, mix(0, key))])


@kernel
def _keys_of_words(text: Characters, spans: I64, keys: I64) -> None:
    for word in range(len(spans)):
        start, end = spans[word, 0], spans[word, 1]
        keys[word, 0] = spelling_key(text.codes, start, end)
        mark = start
        while is_wordlike(text.kinds[mark]):
            mark += 1
        if start < mark < end - 1 and is_wordlike(text.kinds[mark + 1]):
            keys[word, 1] = mark_key(text, mark)
            keys[word, 2] = head_key(text.codes, start, mark)
