"""A few numbers for each word of untagged text, which are alike for words that are used alike.

Most are its neighbours' counts, reduced to their main directions by orthogonal iteration. No step
calls BLAS, whose sums depend on its number of threads.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.surroundings import (
    CODE_BITS,
    ENDING_BITS,
    NAMING,
    SMALL,
    Surroundings,
    frame_of,
)
from hmmcore.estimation.words.guessing.mixtures import Frames, mixtures_of, neighbours_at
from hmmcore.estimation.words.guessing.regression import Sparse, add_times
from hmmcore.kernels.compiled import F32, F64, I64, kernel
from hmmcore.kernels.hashing import mixed, positions
from hmmcore.kernels.vocabulary import sorted_order
from hmmcore.model.parts.tagging import Lexicon
from hmmcore.text.spelling.letters import Keys, keys_of

DIMENSIONS = 64
#: This many of the commonest neighbours stand for themselves, and any other for its ending.
NEIGHBOURS = 2000
#: The directions are those of this many of the most frequent words.
BASIS_WORDS = 8000
ITERATIONS = 3
_SIDE = NEIGHBOURS + (1 << ENDING_BITS)
_WORDS_AT_ONCE = 1 << 13


class Vectors(NamedTuple):
    """The words of untagged text, the most frequent first.

    Attributes:
        words: packed.
        folded: (words,), see `Spelling`.
        frequencies: (words,), see `Surroundings`.
        values: (words, features)
    """

    words: bytes
    folded: I64
    frequencies: F64
    values: F32


@kernel
def _tally(keys: I64, starts: I64, codes: I64, cases: I64) -> None:
    for word in range(len(cases)):
        for at in range(starts[word], starts[word + 1]):
            left, right, case = frame_of(keys[at])
            codes[0, left] += 1
            codes[1, right] += 1
            cases[word, case] += 1


@kernel
def _fill(frames: Frames, weights: F32, counts: F32, out: Sparse) -> None:
    """Each side has the weighted roots of its counts, at length 1. `counts` is left at 0."""
    size = 0
    for word in range(len(frames.starts) - 1):
        for side in range(2):
            first, total = size, np.float32(0)
            for at in range(frames.starts[word], frames.starts[word + 1]):
                out.columns[size] = column = neighbours_at(frames, at)[side]
                size += counts[column] == 0
                counts[column] += 1
            for cell in range(first, size):
                column = out.columns[cell]
                out.values[cell] = np.sqrt(counts[column]) * weights[column]
                total += out.values[cell] * out.values[cell]
                counts[column] = 0
            for cell in range(first, size):
                out.values[cell] /= np.sqrt(total)
        out.starts[word + 1] = size


def _rows(frames: Frames, weights: F32, first: int, count: int) -> Sparse:
    starts = frames.starts[first : first + count + 1]
    room = 2 * (starts[-1] - starts[0]) + 1
    out = Sparse(np.zeros_like(starts), np.empty(room, np.int64), np.empty(room, np.float32))
    _fill(frames._replace(starts=starts), weights, np.zeros_like(weights), out)
    return out


@kernel
def _multiply(rows: Sparse, transposed: bool, right: F32, out: F32) -> None:
    for row in range(len(rows.starts) - 1):
        for cell in range(rows.starts[row], rows.starts[row + 1]):
            column, value = rows.columns[cell], rows.values[cell]
            sums, more = (out[column], right[row]) if transposed else (out[row], right[column])
            add_times(sums, value, more)


def _product(rows: Sparse, right: F32, transposed: bool = False) -> F32:
    out = np.zeros((2 * _SIDE if transposed else len(rows.starts) - 1, DIMENSIONS), np.float32)
    _multiply(rows, transposed, right, out)
    return out


def _orthonormal(directions: F32) -> F32:
    """Gram-Schmidt. A direction that the earlier ones nearly span becomes 0."""
    rows = directions.T.astype(np.float64, order="C")
    least = 1e-6 * np.abs(rows).max()
    for number, row in enumerate(rows):
        length = np.sqrt(np.square(row).sum())
        row *= 1 / length if length > least else 0
        later = rows[number + 1 :]
        later -= (later * row).sum(axis=1)[:, None] * row
    return rows.T.astype(np.float32, order="C")


def _columns(codes: I64) -> tuple[I64, F32]:
    """From how often each code stood on each side: its column there, and each column's weight."""
    columns = np.tile(NEIGHBOURS + np.arange(1 << CODE_BITS) % (1 << ENDING_BITS), (2, 1))
    for side in range(2):
        columns[side, np.argsort(-codes[side], kind="stable")[:NEIGHBOURS]] = np.arange(NEIGHBOURS)
    columns[1] += _SIDE
    totals = np.bincount(columns.ravel(), codes.ravel(), 2 * _SIDE)
    return columns, (1 / np.sqrt(np.sqrt(totals + 50))).astype(np.float32)


def _reduced(frames: Frames, weights: F32) -> F32:
    frequent, numbers = _rows(frames, weights, 0, BASIS_WORDS), np.arange(2 * _SIDE * DIMENSIONS)
    basis = (mixed(numbers, mixed(numbers, 0 * numbers)) >> 56).astype("f4").reshape(-1, DIMENSIONS)
    for _ in range(ITERATIONS):
        basis = _orthonormal(_product(frequent, _product(frequent, basis), transposed=True))
    firsts = range(0, len(frames.starts) - 1, _WORDS_AT_ONCE)
    return np.vstack([_product(_rows(frames, weights, n, _WORDS_AT_ONCE), basis) for n in firsts])


def _habits(cases: I64, frequencies: F64) -> F64:
    """How often each word has a capital where that means something, and how frequent it is."""
    named = (cases[:, NAMING] + 0.25) / (cases[:, NAMING] + cases[:, SMALL] + 0.5)
    each = [np.ones_like(named), named, named * named, named > 0.9, named < 0.1]
    return np.stack([*each, np.log(frequencies) / 8], axis=1)


def vectors_of(found: Surroundings, lexicon: Lexicon, keys: Keys) -> Vectors | None:
    """The lexicon must have all its counts."""
    if not found.words:
        return None
    frequencies, by_spelling = found.frequencies(), sorted_order(found.words)
    order = by_spelling[np.argsort(-frequencies[by_spelling], kind="stable")]
    (found,), frequencies = found.parts([order]), frequencies[order]
    starts, folded = found.starts(), keys_of(found.words).folded
    codes, cases = np.zeros((2, 1 << CODE_BITS), np.int64), np.zeros((len(order), 4), np.int64)
    _tally(found.keys, starts, codes, cases)
    columns, weights = _columns(codes)
    frames = Frames(found.keys, starts, columns)
    mixtures = mixtures_of(frames, lexicon, positions(folded, keys.folded))
    # The factors set how fast the regression learns from each kind.
    kinds: list[F32 | F64] = [
        10 * _reduced(frames, weights),
        4 * _habits(cases, frequencies),
        4 * np.sqrt(mixtures),
        np.log(mixtures + 0.01) + 3,
    ]
    return Vectors(found.words, folded, frequencies, np.hstack(kinds, dtype=np.float32))
