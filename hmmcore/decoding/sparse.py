"""Sparse rows with the look-up cost of a dense matrix.

Rows are laid over one another, each at a base of its own where its cells fall on free places
(Tarjan and Yao, "Storing a sparse table", 1979). A cell holds its column and its score, so a
look-up is one load and no branch. Base 0 is an empty row.
"""

import numpy as np

from hmmcore.compiled import F32, F64, I32, I64, U16, inlined, kernel
from hmmcore.model import Rows

# Scores are natural logs in fixed point, with this many steps to 1.
SCALE = 1 << 13
_COLUMN_BITS = 13
_FREE = (1 << _COLUMN_BITS) - 1
_MAX_LOG = 31.9


def scores_of(logs: F32 | F64) -> I32:
    scores: I32 = np.rint(logs.astype(np.float64).clip(-1000, 1000) * SCALE).astype(np.int32)
    return scores


@inlined
def bonus(cells: I32, base: int, column: int) -> int:
    cell = cells[np.uint64(base + column)]
    return cell >> _COLUMN_BITS if cell & _FREE == column else 0


@kernel
def _place(starts: I64, columns: U16, scores: I32, width: int, cells: I32, bases: I32) -> int:
    """Returns how many cells are needed, or -1 if there are too few."""
    base = 0
    for row in range(len(bases)):
        at = starts[row]
        base += 1
        while at < starts[row + 1] and base + width <= len(cells):
            if cells[base + columns[at]] == _FREE:
                at += 1
            else:
                at = starts[row]
                base += 1
        if base + width > len(cells):
            return -1
        bases[row] = base
        for at in range(starts[row], starts[row + 1]):
            cells[base + columns[at]] = scores[at] << _COLUMN_BITS | columns[at]
    return base + width


def overlay(rows: Rows, width: int) -> tuple[I32, I32]:
    """The cells, and each row's base."""
    scores = scores_of(rows.values.clip(-_MAX_LOG, _MAX_LOG))
    bases = np.empty(len(rows.sizes), np.int32)
    room = 4 * len(scores) + len(bases) + width
    while True:
        cells = np.full(room, _FREE, np.int32)
        used = _place(rows.starts(), rows.columns, scores, width, cells, bases)
        if used >= 0:
            return cells[:used].copy(), bases
        room *= 2
