"""Witten-Bell interpolation of sparse counts with a more general distribution."""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.table import Table
from hmmcore.kernels.arrays import fields_of, key_of, largest, lookup
from hmmcore.kernels.compiled import F64, I64, Bools
from hmmcore.model.rows import Backoff, Rows

# However large the corpus, a table keeps no more than this many of its most informative rows.
MAX_ROWS = 150_000


class Smoothed(NamedTuple):
    """A `Backoff` while it is being made.

    Attributes:
        keys, leftover: (rows,)
        information: (rows,), how much each raises the log likelihood of its own counts.
        owners: (cells,), the row of each cell.
        columns, bonuses: (cells,)
    """

    keys: I64
    leftover: F64
    information: F64
    owners: I64
    columns: I64
    bonuses: F64

    def ratio(self, keys: I64, columns: I64) -> F64:
        """P / Q for these cells."""
        cells = key_of(self.keys[self.owners], self.columns)
        bonuses = lookup(cells, self.bonuses, key_of(keys, columns))
        return np.exp(lookup(self.keys, self.leftover, keys) + bonuses)

    def only(self, rows: Bools) -> Smoothed:
        cells = rows[self.owners]
        owners = (np.cumsum(rows) - 1)[self.owners[cells]]
        kept = self.keys[rows], self.leftover[rows], self.information[rows]
        return Smoothed(*kept, owners, self.columns[cells], self.bonuses[cells])

    def informative(self, least: float, most: int = MAX_ROWS) -> Smoothed:
        """Without the rows that say next to nothing beyond the general distribution."""
        return self.only((self.information >= least) & largest(self.information, most))

    def stored(self, weight: float, precision: type = np.float16) -> Backoff:
        """Rounding to `precision` is what lets the artifact compress."""
        leftover, bonuses = (
            values.astype(precision).astype(np.float32) for values in (self.leftover, self.bonuses)
        )
        rows = Rows.of(len(self.keys), self.owners, self.columns, bonuses)
        return Backoff(self.keys, leftover, rows, weight)


def witten_bell(cells: Table, general: F64, caution: float) -> Smoothed:
    """P = (count + K × general) / (total + K), where K is `caution` × the row's distinct cells.

    The keys of `cells` are each row's key in one key with a column.
    """
    rows, columns = fields_of(cells.keys, 2)
    keys, owners, sizes = np.unique(rows, return_inverse=True, return_counts=True)
    reserve = caution * sizes
    leftover = np.log(reserve / (reserve + np.bincount(owners, cells.values)))
    bonuses = np.log1p(cells.values / (reserve[owners] * general))
    information = np.bincount(owners, cells.values * (leftover[owners] + bonuses))
    return Smoothed(keys, leftover, information.astype(np.float64), owners, columns, bonuses)
