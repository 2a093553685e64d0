"""Fitting the guess: a multinomial logistic regression on the rare word types."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import ranges
from hmmcore.kernels.compiled import F32, I32, I64, U8, U16, inlined, kernel
from hmmcore.kernels.vocabulary import select
from hmmcore.model.features import MAX_FEATURES, Relatives, features_of
from hmmcore.model.parts.tagging import BLOCK, Guess, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import MARKS, NO_MARK, Keys, Letters, spell

RARE = 50
MAX_EXAMPLES = 50_000
WEIGHT_STEP = 1 / 16
LEAST_WEIGHT = 0.07
# A tag is for marks alone if they are more than this share of its different words.
MOST_MARKS_SHARE = 0.9
LEAST_MARK_SHARE = 0.03
EPOCHS = 6
RATE = 0.12
DECAY = 0.3


class _Examples(NamedTuple):
    """Example e has the features and the tags between its two `starts`."""

    feature_starts: I64
    features: I64
    tag_starts: I64
    tags: U16
    shares: F32


class _Weights(NamedTuple):
    """Feature f owns the cells from `starts[f]`. A cell weighs the BLOCK tags from its `offset`."""

    starts: I64
    offsets: I64
    values: F32
    squares: F32
    decay: F32


@kernel
def _extract(text: U8, letters: Letters, relatives: Relatives, starts: I64, out: I64) -> None:
    at = 0
    for number in range(len(starts) - 1):
        word = spell(text, at, letters)
        count = features_of(word, letters, relatives, out[starts[number] :])
        starts[number + 1] = starts[number] + count
        at = word.end + 1


@inlined
def _predict(examples: _Examples, example: int, weights: _Weights, tags: int, out: F32) -> None:
    for tag in range(len(out)):
        out[tag] = 0
    for at in range(examples.feature_starts[example], examples.feature_starts[example + 1]):
        feature = examples.features[at]
        for cell in range(weights.starts[feature], weights.starts[feature + 1]):
            for lane in range(BLOCK):
                out[weights.offsets[cell] + lane] += weights.values[cell, lane]
    best = out[0]
    for tag in range(tags):
        best = max(best, out[tag])
    total = np.float32(0)
    for tag in range(len(out)):
        out[tag] = np.exp(out[tag] - best) if tag < tags else 0
        total += out[tag]
    for tag in range(tags):
        out[tag] /= total


@kernel
def _epoch(examples: _Examples, weights: _Weights, tags: int, rate: float, error: F32) -> None:
    """One pass of AdaGrad, with each feature's L2 penalty spread over its examples."""
    for example in range(len(examples.feature_starts) - 1):
        _predict(examples, example, weights, tags, error)
        for at in range(examples.tag_starts[example], examples.tag_starts[example + 1]):
            error[examples.tags[at]] -= examples.shares[at]
        for at in range(examples.feature_starts[example], examples.feature_starts[example + 1]):
            feature = examples.features[at]
            for cell in range(weights.starts[feature], weights.starts[feature + 1]):
                for lane in range(BLOCK):
                    value = weights.values[cell, lane]
                    slope = error[weights.offsets[cell] + lane] + weights.decay[feature] * value
                    weights.squares[cell, lane] += slope * slope
                    step = np.float32(rate) * slope / np.sqrt(weights.squares[cell, lane])
                    weights.values[cell, lane] = value - step


def _examples(
    lexicon: Lexicon, relatives: Relatives, hashes: I64, totals: I64
) -> tuple[_Examples, I32]:
    """A bounded sample of the rare words in the order of their hashes, and their features."""
    rare = np.flatnonzero(totals <= max(RARE, totals.min()))
    chosen = rare[np.argsort(hashes[rare], kind="stable")[:MAX_EXAMPLES]]
    (text,) = select(lexicon.words, [chosen])
    starts = np.zeros(len(chosen) + 1, np.int64)
    found = np.empty(len(chosen) * MAX_FEATURES, np.int64)
    _extract(np.frombuffer(text, np.uint8), Letters.new(), relatives, starts, found)
    features, numbers = np.unique(found[: starts[-1]].astype(np.int32), return_inverse=True)
    sizes = lexicon.counts.sizes[chosen].astype(np.int64)
    cells = ranges(lexicon.counts.starts()[chosen], sizes)
    examples = _Examples(
        starts,
        numbers,
        np.append(0, np.cumsum(sizes)),
        lexicon.counts.columns[cells],
        (lexicon.counts.values[cells] / np.repeat(totals[chosen], sizes)).astype(np.float32),
    )
    return examples, features


def _blocks(examples: _Examples, block_count: int) -> tuple[I64, I64]:
    """The feature and block of each cell: every pair that some example has."""
    owners = np.repeat(np.arange(len(examples.tag_starts) - 1), np.diff(examples.tag_starts))
    sizes = np.diff(examples.feature_starts)[owners]
    features = examples.features[ranges(examples.feature_starts[owners], sizes)]
    pairs = features * block_count + np.repeat(examples.tags // BLOCK, sizes)
    return np.divmod(np.unique(pairs), block_count)


def _marks(lexicon: Lexicon, marks: I64, totals: I64, tags: int) -> F32:
    """Each category's tags, or else those of all punctuation or all symbols, or of any mark.

    The last row has the tags that other words may take.
    """
    owners = lexicon.counts.owners()
    cells = np.flatnonzero(marks[owners] != NO_MARK)
    owners, found = owners[cells], np.zeros((len(MARKS) * bool(len(cells)), tags))
    weights = lexicon.counts.values[cells] / np.sqrt(totals[owners])
    np.add.at(found, (marks[owners], lexicon.counts.columns[cells]), weights)
    shares = found.copy()
    for mark in np.flatnonzero(~found.any(axis=1)):
        alike = found[[name[0] == MARKS[mark][0] for name in MARKS]]
        shares[mark] = (alike if alike.any() else found).sum(axis=0)
    shares *= shares >= LEAST_MARK_SHARE * shares.max(axis=1, keepdims=True)
    if len(shares):
        every = np.bincount(lexicon.counts.columns, minlength=tags)
        of_marks = np.bincount(lexicon.counts.columns[cells], minlength=tags)
        wordlike = of_marks <= MOST_MARKS_SHARE * every
        shares = np.vstack([shares, wordlike | ~wordlike.any()])
    normal: F32 = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return normal


def fit_guess(lexicon: Lexicon, relatives: Relatives, keys: Keys, totals: I64, tags: int) -> Guess:
    """`totals` has each word's number of occurrences."""
    examples, features = _examples(lexicon, relatives, keys.exact, totals)
    block_count = -(-tags // BLOCK)
    owners, blocks = _blocks(examples, block_count)
    uses = np.bincount(examples.features, minlength=len(features))
    weights = _Weights(
        np.searchsorted(owners, np.arange(len(features) + 1)),
        blocks * BLOCK,
        np.zeros((len(blocks), BLOCK), np.float32),
        np.full((len(blocks), BLOCK), 0.1, np.float32),
        (DECAY / uses).astype(np.float32),
    )
    error = np.empty(block_count * BLOCK, np.float32)
    for _ in range(EPOCHS):
        _epoch(examples, weights, tags, RATE, error)
    steps = np.rint(weights.values / WEIGHT_STEP).clip(-127, 127).astype(np.int8)
    kept = np.abs(steps).max(axis=1) > LEAST_WEIGHT / WEIGHT_STEP
    used, owners = np.unique(owners[kept], return_inverse=True)
    rows = Rows.of(len(used), owners, blocks[kept], steps[kept])
    return Guess(features[used], rows, WEIGHT_STEP, _marks(lexicon, keys.mark, totals, tags))
