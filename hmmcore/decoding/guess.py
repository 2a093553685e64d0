"""P(tag | spelling): applying the model's logistic regression to a word."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import F32, I32, I64, U16, inlined
from hmmcore.hashing import ABSENT, find, index_of, mixed
from hmmcore.model import BLOCK, WEIGHT_STEP, Guess, Rows
from hmmcore.words.features import MAX_FEATURES, Relatives, feature_key, features_of
from hmmcore.words.spelling import Letters, Spelling


class Guesser(NamedTuple):
    """A `Guess`, ready to be looked up. Feature f has the cells from `starts[f]`."""

    tags: int
    relatives: Relatives
    finder: I64
    starts: I64
    blocks: U16
    weights: np.typing.NDArray[np.int8]

    @classmethod
    def of(cls, guess: Guess | None, relatives: Relatives, tags: int) -> "Guesser":
        guess = guess or Guess(np.empty(0, np.int32), Rows.empty(np.empty((0, BLOCK), np.int8)))
        features = guess.features.astype(np.int64)
        finder = index_of(mixed(0 * features, features))
        return cls(tags, relatives, finder, guess.weights.starts(), *guess.weights[1:])


class Scratch(NamedTuple):
    """Room to work on one word. `sums` and `shares` have an item for each tag, in whole blocks."""

    letters: Letters
    features: I64
    sums: I32
    shares: F32

    @classmethod
    def new(cls, tags: int) -> "Scratch":
        room = -(-tags // BLOCK) * BLOCK
        features = np.empty(MAX_FEATURES, np.int64)
        return cls(Letters.new(), features, np.empty(room, np.int32), np.empty(room, np.float32))


@inlined
def guess_shares(guesser: Guesser, word: Spelling, scratch: Scratch) -> None:
    """Set `scratch.shares` to P(tag | spelling)."""
    sums, shares, tags = scratch.sums, scratch.shares, guesser.tags
    for tag in range(len(sums)):
        sums[tag] = 0
    for number in range(features_of(word, scratch.letters, guesser.relatives, scratch.features)):
        feature = find(guesser.finder, feature_key(scratch.features[number]))
        if feature != ABSENT:
            for cell in range(guesser.starts[feature], guesser.starts[feature + 1]):
                for lane in range(BLOCK):
                    sums[guesser.blocks[cell] * BLOCK + lane] += guesser.weights[cell, lane]
    best = sums[0]
    for tag in range(tags):
        best = max(best, sums[tag])
    total = np.float32(0)
    for tag in range(tags):
        shares[tag] = np.exp(np.float32((sums[tag] - best) * WEIGHT_STEP))
        total += shares[tag]
    for tag in range(tags):
        shares[tag] /= total
