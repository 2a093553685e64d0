"""Fitting the hints: the guess's regression once more, with each word's vector as further features.

Only what it says of a spelling is stored, and only if that changes the spelling's tags.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.estimation.words.guessing.fit_guess import WEIGHT_STEP, Examples, spelling_features
from hmmcore.estimation.words.guessing.regression import Sparse, Weights, fit, predict
from hmmcore.estimation.words.guessing.vectors import Vectors
from hmmcore.kernels.arrays import key_of, largest, ranges
from hmmcore.kernels.compiled import F32, F64, I64, U8, kernel
from hmmcore.kernels.hashing import positions
from hmmcore.kernels.vocabulary import pack, unpack
from hmmcore.model.guess import Guesser, guesses_of
from hmmcore.model.parts.tagging import HINT_SHIFT, Hints, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import CAPITALISED, UPPER, Keys, keys_of

RATES = (0.05, 0.04, 0.02, 0.005)
WEIGHT = 3.0
#: With fewer examples that have a vector, the regression cannot learn to read one.
FEWEST_EXAMPLES = 100
LEAST_SHARE = 0.01
MOST_TAGS = 8
#: Drops are rounded to this many of the guess's steps.
COARSENESS = 4
LEAST_CHANGE = 0.01
MAX_HINTS = 300_000
_CELLS_AT_ONCE = 1 << 20


class Known(NamedTuple):
    """What the tagged text gave."""

    lexicon: Lexicon
    keys: Keys
    examples: Examples
    guesser: Guesser


class _Found(NamedTuple):
    """Hints while they are being made. A cell's `owner` is its spelling's key."""

    keys: I64
    worth: F64
    owners: I64
    tags: I64
    drops: U8


@kernel
def _join(features: Sparse, vectors: F32, words: I64, out: Sparse) -> None:
    size, width = 0, vectors.shape[1]
    for row in range(len(words)):
        for column in range(width if words[row] >= 0 else 0):
            out.columns[size], out.values[size] = column, vectors[words[row], column]
            size += 1
        for cell in range(features.starts[row], features.starts[row + 1]):
            out.columns[size] = width + features.columns[cell]
            out.values[size] = features.values[cell]
            size += 1
        out.starts[row + 1] = size


def _with_vectors(features: Sparse, vectors: Vectors, words: I64) -> Sparse:
    """With the vector of each row's word, if it is not ABSENT, in the first columns."""
    cells = len(features.columns) + vectors.values.shape[1] * np.count_nonzero(words >= 0)
    out = Sparse(np.zeros_like(features.starts), np.empty(cells, "i8"), np.empty(cells, "f4"))
    _join(features, vectors.values, words, out)
    return out


def _shares(spellings: bytes, words: I64, vectors: Vectors, known: Known, weights: Weights) -> F32:
    starts, hashes = spelling_features(spellings, known.guesser.relatives)
    columns = positions(known.examples.hashes, hashes)
    seen = columns >= 0
    features = Sparse(np.append(0, seen.cumsum())[starts], columns[seen], np.ones(seen.sum(), "f4"))
    return predict(_with_vectors(features, vectors, words), weights)


def _changes(spellings: bytes, rows: I64, hinted: F32, known: Known) -> F64:
    """How far each hint moves its word's shares of the tags, as a relative entropy.

    `rows` has each one's number in the lexicon, or -1.
    """
    counts, own = np.zeros_like(hinted), known.lexicon.counts
    seen = np.flatnonzero(rows >= 0)
    sizes = own.sizes[rows[seen]].astype(np.int64)
    cells = ranges(own.starts()[rows[seen]], sizes)
    counts[seen.repeat(sizes), own.columns[cells]] = own.values[cells]
    every = np.indices(hinted.shape, np.uint16)[1]
    starts = np.arange(0, every.size + 1, hinted.shape[1])
    guessed = guesses_of(known.guesser, spellings, starts, every.ravel()).reshape(every.shape)
    new, old = counts + WEIGHT * hinted, counts + guessed
    new, old = (each / each.sum(axis=1, keepdims=True) + 1e-4 for each in (new, old))
    changes: F64 = (new * np.log(new / old)).sum(axis=1, dtype=np.float64)
    return changes


def _hints_for(
    spellings: bytes, words: I64, vectors: Vectors, known: Known, weights: Weights
) -> _Found:
    shares, exact = _shares(spellings, words, vectors, known, weights), keys_of(spellings).exact
    changes = _changes(spellings, positions(known.keys.exact, exact), shares, known)
    kept = np.flatnonzero(changes >= LEAST_CHANGE)
    tags = np.argsort(-shares[kept], axis=1, kind="stable")[:, :MOST_TAGS]
    best = np.take_along_axis(shares[kept], tags, axis=1)
    rows, places = np.nonzero(best >= LEAST_SHARE * best[:, :1])
    steps = np.log(best[rows, 0] / best[rows, places]) / WEIGHT_STEP
    drops = (COARSENESS * np.rint(steps / COARSENESS)).astype(np.uint8)
    keys, worth = exact[kept] >> HINT_SHIFT, (changes * vectors.frequencies[words])[kept]
    return _Found(keys, worth, keys[rows], tags[rows, places], drops)


def fit_hints(vectors: Vectors, known: Known) -> Hints:
    """For each word of the untagged text, in each casing if the lexicon has capitals."""
    examples, tags = known.examples, known.guesser.tags
    words = positions(vectors.folded, known.keys.folded[examples.words])
    if (words >= 0).sum() < FEWEST_EXAMPLES:
        return Hints.empty()
    features = _with_vectors(examples.features, vectors, words)
    weights = fit(features, examples.shares, tags, RATES)
    small = [word.decode() for word in unpack(vectors.words)]
    has_case = np.isin(known.keys.case, (CAPITALISED, UPPER)).any()
    casings = (str, str.capitalize, str.upper) if has_case else (str,)
    forms = {cased(word).encode(): n for cased in casings for n, word in enumerate(small)}
    spellings, words = list(forms), np.array(list(forms.values()))
    size = _CELLS_AT_ONCE // max(tags, vectors.values.shape[1])
    parts = [
        _hints_for(pack(spellings[at : at + size]), words[at : at + size], vectors, known, weights)
        for at in range(0, len(words), size)
    ]
    found = _Found(*map(np.concatenate, zip(*parts, strict=True)))
    keys = np.unique(found.keys[largest(found.worth, MAX_HINTS)])
    rows = positions(keys, found.owners)
    _, cells = np.unique(key_of(rows, found.tags), return_index=True)
    cells = cells[rows[cells] >= 0]
    drops = Rows.of(len(keys), rows[cells], found.tags[cells], found.drops[cells])
    return Hints(keys, drops, WEIGHT)
