"""Fitting the guess: a multinomial logistic regression on the rare word types."""

from typing import NamedTuple

import numpy as np

from hmmcore.estimation.words.guessing.regression import Sparse, fit
from hmmcore.kernels.arrays import as_array, ranges
from hmmcore.kernels.compiled import F32, I32, I64, U8, kernel
from hmmcore.kernels.vocabulary import END, select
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
RATES = [0.12] * 6


class Examples(NamedTuple):
    """A bounded sample of the rare words, in the order of their hashes.

    Attributes:
        words: (examples,), their numbers in the lexicon.
        hashes: (features,), rising. These number the columns of `features`.
        shares: examples × tags.
    """

    words: I64
    hashes: I32
    features: Sparse
    shares: Sparse


@kernel
def _extract(text: U8, letters: Letters, relatives: Relatives, starts: I64, out: I64) -> None:
    at = 0
    for number in range(len(starts) - 1):
        word = spell(text, at, letters)
        count = features_of(word, letters, relatives, out[starts[number] :])
        starts[number + 1] = starts[number] + count
        at = word.end + 1


def spelling_features(words: bytes, relatives: Relatives) -> tuple[I64, I32]:
    """Where each packed word's features start, and their hashes."""
    starts = np.zeros(words.count(END) + 1, np.int64)
    found = np.empty(len(starts) * MAX_FEATURES, np.int64)
    _extract(as_array(words), Letters.new(), relatives, starts, found)
    return starts, found[: starts[-1]].astype(np.int32)


def examples_of(lexicon: Lexicon, relatives: Relatives, keys: Keys, totals: I64) -> Examples:
    """`totals` has each word's number of occurrences."""
    rare = np.flatnonzero(totals <= max(RARE, int(totals.min())))
    chosen = rare[np.argsort(keys.exact[rare], kind="stable")[:MAX_EXAMPLES]]
    starts, found = spelling_features(next(select(lexicon.words, [chosen])), relatives)
    hashes, numbers = np.unique(found, return_inverse=True)
    sizes = lexicon.counts.sizes[chosen].astype(np.int64)
    cells = ranges(lexicon.counts.starts()[chosen], sizes)
    shares = Sparse(
        np.append(0, np.cumsum(sizes)),
        lexicon.counts.columns[cells].astype(np.int64),
        (lexicon.counts.values[cells] / np.repeat(totals[chosen], sizes)).astype(np.float32),
    )
    return Examples(chosen, hashes, Sparse(starts, numbers, np.ones_like(found, "f4")), shares)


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


def fit_guess(examples: Examples, lexicon: Lexicon, keys: Keys, totals: I64, tags: int) -> Guess:
    weights = fit(examples.features, examples.shares, tags, RATES)
    steps = np.rint(weights.values / WEIGHT_STEP).clip(-127, 127).astype(np.int8)
    kept = np.abs(steps).max(axis=1) > LEAST_WEIGHT / WEIGHT_STEP
    owners = np.repeat(np.arange(len(examples.hashes)), np.diff(weights.starts))
    used, owners = np.unique(owners[kept], return_inverse=True)
    rows = Rows.of(len(used), owners, weights.offsets[kept] // BLOCK, steps[kept])
    return Guess(examples.hashes[used], rows, WEIGHT_STEP, _marks(lexicon, keys.mark, totals, tags))
