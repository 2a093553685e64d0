"""P(tag | spelling): a word's hint if it has one, and else the model's logistic regression."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import F32, I16, I64, U8, U16, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, expect, find, index_of, mix, mixed
from hmmcore.kernels.intrinsics import add_sixteen, address_of, item, prefetch, put
from hmmcore.model.features import (
    MAX_FEATURES,
    Relatives,
    expect_relatives,
    feature_key,
    features_of,
)
from hmmcore.model.parts.tagging import BLOCK, HINT_FLOOR, HINT_SHIFT, Guess, Hints
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import Letters, Spelling, mark_of, spell

# Marks a cell that another of the same feature follows.
_MORE = 1 << 15
_LEAST = np.float32(1e-20)
_NO_WEIGHTS = Rows.empty(np.empty((0, BLOCK), np.int8))
_NO_GUESS = Guess(np.empty(0, np.int32), _NO_WEIGHTS, 0.0, np.empty((0, 0), np.float32))


class _HintFinder(NamedTuple):
    """`Hints`, ready to be looked up. Hint h has the cells from `starts[h]`."""

    finder: I64
    starts: I64
    tags: U16
    drops: U8
    weight: float

    @classmethod
    def of(cls, hints: Hints) -> _HintFinder:
        keys, drops, weight = hints
        return cls(index_of(mixed(0 * keys, keys)), drops.starts(), *drops[1:], weight)


class Guesser(NamedTuple):
    """A `Guess`, ready to be looked up.

    Attributes:
        finder: finds a feature's first cell, less one. Cell 0 is empty, for ABSENT.
        offsets: (cells,), the first tag that each weighs, marked with _MORE.
        weights: (cells, BLOCK)
        falloff: the exponential of minus 0, 1, 2… steps, as sums of weights are whole steps.
    """

    tags: int
    relatives: Relatives
    finder: I64
    offsets: U16
    weights: np.typing.NDArray[np.int8]
    falloff: F32
    marks: F32
    hints: _HintFinder

    @classmethod
    def of(cls, guess: Guess | None, relatives: Relatives, tags: int) -> Guesser:
        guess = guess or _NO_GUESS
        owners = guess.weights.owners()
        features = guess.features.astype(np.int64)[owners]
        offsets = guess.weights.columns * BLOCK + _MORE * (np.diff(owners, append=-1) == 0)
        return cls(
            tags,
            relatives,
            index_of(mixed(0 * features, features)),
            np.append(0, offsets).astype(np.uint16),
            np.concatenate([np.zeros((1, BLOCK), np.int8), guess.weights.values]),
            np.exp(-guess.step * np.arange(512)).astype(np.float32),
            guess.marks,
            _HintFinder.of(guess.hints),
        )


class Scratch(NamedTuple):
    """Room to work on one word. `sums` and `shares` have an item for each tag, in whole blocks."""

    letters: Letters
    features: I64
    sums: I16
    shares: F32

    @classmethod
    def new(cls, tags: int) -> Scratch:
        room = -(-tags // BLOCK) * BLOCK
        features = np.empty(MAX_FEATURES, np.int64)
        return cls(Letters.new(), features, np.empty(room, np.int16), np.empty(room, np.float32))


@inlined
def _keep_to(usual: F32, total: np.float32, shares: F32) -> np.float32:
    """Mix in the usual shares, and leave none to any other tag. Returns the new total."""
    kept = np.float32(0)
    for tag in range(len(usual)):
        shares[tag] = shares[tag] + total * usual[tag] if usual[tag] else 0
        kept += shares[tag]
    return kept


@inlined
def expect_guess(guesser: Guesser, word: Spelling, letters: Letters) -> None:
    expect(guesser.hints.finder, mix(0, word.exact >> HINT_SHIFT))
    expect_relatives(word, letters, guesser.relatives)


@inlined
def list_features(guesser: Guesser, word: Spelling, scratch: Scratch) -> int:
    """The first step of a guess. Returns their number or, for a word with hint h, -1 - h."""
    features, hint = scratch.features, hint_of(guesser, word)
    if hint != ABSENT:
        prefetch(address_of(guesser.hints.starts, hint))
        return -1 - hint
    count = features_of(word, scratch.letters, guesser.relatives, features)
    for number in range(count):
        put(features, number, feature_key(item(features, number)))
        expect(guesser.finder, item(features, number))
    return count


@inlined
def find_weights(guesser: Guesser, count: int, features: I64) -> None:
    """The second step, which turns the features into their first cells."""
    for number in range(count):
        cell = find(guesser.finder, item(features, number)) + 1
        put(features, number, cell)
        prefetch(address_of(guesser.weights, cell * BLOCK))
        prefetch(address_of(guesser.offsets, cell))


@inlined
def _sum_weights(guesser: Guesser, count: int, features: I64, sums: I16) -> None:
    for tag in range(len(sums)):
        sums[tag] = 0
    for number in range(count):
        cell, offset = item(features, number), _MORE
        while offset & _MORE:
            offset = item(guesser.offsets, cell)
            add_sixteen(sums, offset & _MORE - 1, guesser.weights, cell * BLOCK)
            cell += 1


@inlined
def _read_hint(hints: _HintFinder, hint: int, sums: I16) -> None:
    for tag in range(len(sums)):
        sums[tag] = 0
    for cell in range(item(hints.starts, hint), item(hints.starts, hint + 1)):
        put(sums, item(hints.tags, cell), HINT_FLOOR - item(hints.drops, cell))


@inlined
def hint_of(guesser: Guesser, word: Spelling) -> int:
    """Its number among the hints, or ABSENT."""
    return find(guesser.hints.finder, mix(0, word.exact >> HINT_SHIFT))


@inlined
def guess_shares(guesser: Guesser, word: Spelling, scratch: Scratch) -> None:
    """Set `scratch.shares` to P(tag | spelling), times the occurrences that it counts for."""
    count = list_features(guesser, word, scratch)
    find_weights(guesser, count, scratch.features)
    finish_guess(guesser, word, count, scratch)


@inlined
def finish_guess(guesser: Guesser, word: Spelling, count: int, scratch: Scratch) -> None:
    sums, shares = scratch.sums, scratch.shares
    if count >= 0:
        _sum_weights(guesser, count, scratch.features, sums)
    else:
        _read_hint(guesser.hints, -1 - count, sums)
    best = sums[0]
    for tag in range(guesser.tags):
        best = max(best, sums[tag])
    total = np.float32(0)
    for tag in range(guesser.tags):
        shares[tag] = guesser.falloff[np.uint64(min(best - sums[tag], len(guesser.falloff) - 1))]
        total += shares[tag]
    mark = mark_of(word, scratch.letters)
    if len(guesser.marks):
        # NO_MARK is the last row, which only rules tags out.
        total = _keep_to(guesser.marks[mark], total if mark >= 0 else _LEAST, shares)
    scale = np.float32(1 if count >= 0 else guesser.hints.weight) / total
    for tag in range(guesser.tags):
        shares[tag] *= scale


@kernel
def _guess_cells(
    guesser: Guesser, scratch: Scratch, text: U8, starts: I64, tags: U16, out: F32
) -> None:
    at = 0
    for number in range(len(starts) - 1):
        word = spell(text, at, scratch.letters)
        expect_guess(guesser, word, scratch.letters)
        guess_shares(guesser, word, scratch)
        for cell in range(starts[number], starts[number + 1]):
            out[cell] = scratch.shares[tags[cell]]
        at = word.end + 1


def guesses_of(guesser: Guesser, words: bytes, starts: I64, tags: U16) -> F32:
    """`guess_shares` of some tags of packed words. Word w has the `tags` from `starts[w]`."""
    out = np.empty(len(tags), np.float32)
    _guess_cells(guesser, Scratch.new(guesser.tags), as_array(words), starts, tags, out)
    return out
