"""Sparse rows with the look-up cost of a dense matrix.

Rows are laid over one another, each at a base of its own where its cells fall on free places
(Tarjan and Yao, "Storing a sparse table", 1979). A cell holds its column, its score and the base of
a further row, so a look-up is one load and no branch. Base 0 is an empty row.
"""

import numpy as np

from hmmcore.errors import ArtifactError
from hmmcore.kernels.compiled import F32, F64, I64, inlined, kernel
from hmmcore.kernels.intrinsics import item, pick

# Scores are natural logs in fixed point, with this many steps to 1.
SCALE = 1 << 13
COLUMN_BITS = 16
# There is room above the link and in the score to add a few cells before the score is taken out.
_MAX_CELLS = 1 << 25
_SCORE_SHIFT = 42
_FREE = (1 << COLUMN_BITS) - 1
_MAX_LOG = 40


def scores_of(logs: F32 | F64) -> I64:
    scores: I64 = np.rint(logs.astype(np.float64).clip(-1000, 1000) * SCALE).astype(np.int64)
    return scores


def contents_of(logs: F32, links: I64 | int = 0) -> I64:
    """Cells without their columns. Two may be added, if at most one of them has a link."""
    return scores_of(logs.clip(-_MAX_LOG, _MAX_LOG)) << _SCORE_SHIFT | links << COLUMN_BITS


@inlined
def cell_at(cells: I64, base: int, column: int) -> int:
    cell = item(cells, base + column)
    found: int = pick(np.uint16(cell) == np.uint16(column), cell, 0)
    return found


@inlined
def score_of(cell: int) -> int:
    return cell >> _SCORE_SHIFT


@inlined
def link_of(cell: int) -> int:
    return (cell & (1 << _SCORE_SHIFT) - 1) >> COLUMN_BITS


@kernel
def _place(starts: I64, filled: I64, width: int, cells: I64, bases: I64, first: int) -> int:
    """Place rows from `first` on. Returns the first one that there is no room for."""
    base = bases[first - 1] if first else 0
    for row in range(first, len(bases)):
        at, misses = starts[row], 0
        base += 1
        while at < starts[row + 1] and base + width <= len(cells):
            if item(cells, base + (item(filled, at) & _FREE)) == _FREE:
                at += 1
            else:
                # A crowded row fits only where the earlier ones thin out, so hurry there.
                at, misses = starts[row], misses + 1
                base += 1 + (misses >> 4)
        if base + width > len(cells):
            return row
        bases[row] = base
        for at in range(starts[row], starts[row + 1]):
            cells[base + (filled[at] & _FREE)] = filled[at]
    return len(bases)


def overlay(starts: I64, filled: I64, width: int) -> tuple[I64, I64]:
    """All cells and each row's base. Row r has `filled[starts[r]:starts[r + 1]]`, with columns."""
    bases = np.empty(len(starts) - 1, np.int64)
    cells, done = np.full(min(2 * len(filled) + width, _MAX_CELLS), _FREE), 0
    while (done := _place(starts, filled, width, cells, bases, done)) < len(bases):
        if len(cells) == _MAX_CELLS:
            raise ArtifactError("the model is too large to tag with. Train with fewer tags.")
        cells = np.append(cells, np.full(min(len(cells) // 2, _MAX_CELLS - len(cells)), _FREE))
    cells.resize(bases.max(initial=0) + width, refcheck=False)
    return cells, bases
