"""Sparse rows with the look-up cost of a dense matrix.

Rows are laid over one another, each at a base of its own where its cells fall on free places
(Tarjan and Yao, "Storing a sparse table", 1979). A cell holds its column, its score and the base of
a further row, so a look-up is one load and no branch. Base 0 is an empty row.
"""

import numpy as np

from hmmcore.compiled import F32, F64, I64, inlined, kernel
from hmmcore.errors import ArtifactError
from hmmcore.intrinsics import item, pick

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
def _place(starts: I64, filled: I64, width: int, cells: I64, bases: I64) -> int:
    """Returns how many cells are needed, or -1 if there are too few."""
    base = 0
    for row in range(len(bases)):
        at = starts[row]
        base += 1
        while at < starts[row + 1] and base + width <= len(cells):
            if cells[base + (filled[at] & _FREE)] == _FREE:
                at += 1
            else:
                at = starts[row]
                base += 1
        if base + width > len(cells):
            return -1
        bases[row] = base
        for at in range(starts[row], starts[row + 1]):
            cells[base + (filled[at] & _FREE)] = filled[at]
    return base + width


def overlay(starts: I64, filled: I64, width: int) -> tuple[I64, I64]:
    """All cells and each row's base. Row r has `filled[starts[r]:starts[r + 1]]`, with columns."""
    bases = np.empty(len(starts) - 1, np.int64)
    room = 3 * len(filled) + len(bases) + width
    while room < 2 * _MAX_CELLS:
        cells = np.full(min(room, _MAX_CELLS), _FREE)
        used = _place(starts, filled, width, cells, bases)
        if used >= 0:
            return cells[:used], bases
        room *= 2
    raise ArtifactError("the model's tables are too large to tag with. Train on fewer tags.")
