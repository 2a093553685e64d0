"""The sparse tables that a model is made of, and the checks that they get when they are loaded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.arrays import fields_of
from hmmcore.kernels.compiled import F32, I64, U16
from hmmcore.kernels.vocabulary import END


def require(array: NDArray[Any], dtype: type, *shape: int) -> None:
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(f"found {array.dtype}{array.shape} where {np.dtype(dtype)}{shape} belongs")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("a number is not finite")


def require_between(least: float, values: Any, most: float) -> None:
    if not np.all((least <= values) & (values <= most)):
        raise ValueError(f"a number is not between {least} and {most}")


def count_words(packed: bytes) -> int:
    """Raises a ValueError unless they are packed UTF-8."""
    packed.replace(bytes([END]), b" ").decode()
    if packed[-1:] not in (b"", bytes([END])):
        raise ValueError("a list of words is not closed")
    return packed.count(END)


class Rows(NamedTuple):
    """A sparse matrix: row after row, each with its columns in rising order.

    Attributes:
        sizes: (rows,), how many cells each row has.
        columns: (cells,)
        values: (cells, ...)
    """

    sizes: U16
    columns: U16
    values: NDArray[Any]

    @classmethod
    def of(cls, count: int, rows: I64, columns: I64, values: NDArray[Any]) -> Rows:
        """From cells that are sorted by row, then column."""
        sizes = np.bincount(rows, minlength=count).astype(np.uint16)
        return cls(sizes, columns.astype(np.uint16), values)

    @classmethod
    def empty(cls, values: NDArray[Any]) -> Rows:
        return cls(np.empty(0, np.uint16), np.empty(0, np.uint16), values)

    def starts(self) -> I64:
        """(rows + 1,), the position of each row's first cell."""
        return np.append(0, np.cumsum(self.sizes, dtype=np.int64))

    def owners(self) -> I64:
        """(cells,), the row of each cell."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def check(self, rows: int, width: int, dtype: type, *cell_shape: int) -> None:
        require(self.sizes, np.uint16, rows)
        cells = int(self.sizes.sum())
        require(self.columns, np.uint16, cells)
        require(self.values, dtype, cells, *cell_shape)
        if (self.columns >= width).any() or (
            np.diff(self.owners() * width + self.columns) <= 0
        ).any():
            raise ValueError("a table's columns are out of range or order")

    def check_counts(self, rows: int, width: int) -> None:
        self.check(rows, width, np.float32)
        require_between(1, self.values, 1e18)


class Backoff(NamedTuple):
    """Distributions that each refine a more general one, Q, in natural logs:

        log P(column | key) = log Q(column) + leftover[key] + bonuses[key, column]

    A missing key or cell adds nothing. A path's score has `weight` × log(P / Q). Keys rise, and are
    made with `key_of`.
    """

    keys: I64
    leftover: F32
    bonuses: Rows
    weight: float

    @classmethod
    def empty(cls) -> Backoff:
        values = np.empty(0, np.float32)
        return cls(np.empty(0, np.int64), values, Rows.empty(values), 1.0)

    def check(self, width: int, *key_limits: int) -> None:
        require(self.keys, np.int64, len(self.keys))
        require(self.leftover, np.float32, len(self.keys))
        self.bonuses.check(len(self.keys), width, np.float32)
        fields = fields_of(self.keys, len(key_limits))
        beyond = any(
            (field >= limit).any() for field, limit in zip(fields, key_limits, strict=True)
        )
        if beyond or (np.diff(self.keys, prepend=-1) <= 0).any() or (self.keys < 0).any():
            raise ValueError("a table's keys are out of range or order")
        require_between(0, self.weight, 10)
