"""P(tag | spelling): applying the model's logistic regression to a word."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I16, I64, U16, inlined
from hmmcore.kernels.hashing import expect, find, index_of, mixed
from hmmcore.kernels.intrinsics import add_sixteen, address_of, item, prefetch, put
from hmmcore.model.features import MAX_FEATURES, Relatives, feature_key, features_of
from hmmcore.model.parts.tagging import BLOCK, Guess
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import Letters, Spelling, mark_of

# Marks a cell that another of the same feature follows.
_MORE = 1 << 15
_LEAST = np.float32(1e-20)
_NO_WEIGHTS = Rows.empty(np.empty((0, BLOCK), np.int8))
_NO_GUESS = Guess(np.empty(0, np.int32), _NO_WEIGHTS, 0.0, np.empty((0, 0), np.float32))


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

    @classmethod
    def of(cls, guess: Guess | None, relatives: Relatives, tags: int) -> "Guesser":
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
        )


class Scratch(NamedTuple):
    """Room to work on one word. `sums` and `shares` have an item for each tag, in whole blocks."""

    letters: Letters
    features: I64
    sums: I16
    shares: F32

    @classmethod
    def new(cls, tags: int) -> "Scratch":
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
def guess_shares(guesser: Guesser, word: Spelling, scratch: Scratch) -> None:
    """Set `scratch.shares` to P(tag | spelling)."""
    features, sums, shares = scratch.features, scratch.sums, scratch.shares
    count = features_of(word, scratch.letters, guesser.relatives, features)
    for number in range(count):
        put(features, number, feature_key(item(features, number)))
        expect(guesser.finder, item(features, number))
    for number in range(count):
        cell = find(guesser.finder, item(features, number)) + 1
        put(features, number, cell)
        prefetch(address_of(guesser.weights, cell * BLOCK))
        prefetch(address_of(guesser.offsets, cell))
    for tag in range(len(sums)):
        sums[tag] = 0
    for number in range(count):
        cell, offset = item(features, number), _MORE
        while offset & _MORE:
            offset = item(guesser.offsets, cell)
            add_sixteen(sums, offset & _MORE - 1, guesser.weights, cell * BLOCK)
            cell += 1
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
    scale = np.float32(1) / total
    for tag in range(guesser.tags):
        shares[tag] *= scale
