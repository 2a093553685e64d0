"""Witten-Bell interpolation of sparse counts with a more general distribution."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import F64, I64
from hmmcore.model import Backoff, Rows


class Smoothed(NamedTuple):
    """The cells of a `Backoff`, before they are packed into rows.

    Attributes:
        groups: (groups,), each one's number, rising.
        leftover: (groups,)
        owners: (cells,), the position in `groups` of each cell's group.
        columns, bonuses: (cells,)
    """

    groups: I64
    leftover: F64
    owners: I64
    columns: I64
    bonuses: F64

    def stored(self, keys: I64) -> Backoff:
        rows = Rows.of(len(keys), self.owners, self.columns, self.bonuses.astype(np.float32))
        return Backoff(keys, self.leftover.astype(np.float32), rows)


def witten_bell(groups: I64, columns: I64, counts: I64, general: F64, weight: float) -> Smoothed:
    """P = (count + K × general) / (total + K), where K is `weight` × the group's distinct cells.

    The arguments have an item a cell, sorted by group and then by column.
    """
    numbers, owners, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    reserve = weight * sizes
    leftover = np.log(reserve / (reserve + np.bincount(owners, counts)))
    return Smoothed(
        numbers, leftover, owners, columns, np.log1p(counts / (reserve[owners] * general))
    )
