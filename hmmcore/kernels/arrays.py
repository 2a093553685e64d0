"""Flat arrays: ranges, bytes, and sparse counts under keys of several fields."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.compiled import F64, I32, I64, U8, Bools, inlined
from hmmcore.kernels.intrinsics import copy_bytes

FIELD_BITS = 12
SHORT_COPY = 16


def lookup(keys: I64, values: NDArray[Any], wanted: I64) -> F64:
    """The values of the wanted among sorted keys, and 0 for the others."""
    at = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[at] == wanted, np.append(values, 0.0)[at], 0.0)


def ranges(starts: I32 | I64, sizes: I32 | I64) -> I64:
    """The positions from each start on, `sizes` of them each."""
    shifts: I64 = np.repeat(starts - (np.cumsum(sizes, dtype=np.int64) - sizes), sizes)
    return shifts + np.arange(len(shifts))


def matches(keys: I64, wanted: I64) -> tuple[I64, I64]:
    """Every pair of a position in `wanted` and a position in the sorted keys that are equal."""
    starts = np.searchsorted(keys, wanted)
    sizes = np.searchsorted(keys, wanted, side="right") - starts
    return np.repeat(np.arange(len(wanted)), sizes), ranges(starts, sizes)


def largest(values: NDArray[Any], count: int) -> Bools:
    """Which are the `count` largest. Of equal ones, the first are taken."""
    chosen = np.full(len(values), count >= len(values))
    if count < len(values):
        chosen[np.argsort(-values, kind="stable")[:count]] = True
    return chosen


def with_room(table: NDArray[Any], rows: int) -> NDArray[Any]:
    """The same rows, in a table of at least so many. It doubles, so that growing stays cheap."""
    if rows <= len(table):
        return table
    larger = np.empty((max(rows, 2 * len(table)), *table.shape[1:]), table.dtype)
    larger[: len(table)] = table
    return larger


def as_array(data: bytes | bytearray) -> U8:
    return np.frombuffer(data, np.uint8)


@inlined
def append(output: U8, size: int, source: U8, start: int, end: int) -> int:
    """Copy some bytes after the first `size` of `output`. Returns the new size."""
    # A copy of fixed length is one instruction. The next piece overwrites its excess.
    fits = start + SHORT_COPY <= len(source) and size + SHORT_COPY <= len(output)
    if end - start <= SHORT_COPY and fits:
        copy_bytes(output, size, source, start, SHORT_COPY)
    else:
        copy_bytes(output, size, source, start, end - start)
    return size + end - start


def key_of(first: Any, *others: Any) -> Any:
    """Fields, or arrays of them, as one key. All but the first are below 4,096."""
    for field in others:
        first = first << FIELD_BITS | field
    return first


def fields_of(keys: I64, count: int) -> list[I64]:
    """The `count` fields that were given to `key_of`."""
    shifted = [keys >> FIELD_BITS * place for place in reversed(range(count))]
    return [shifted[0], *(field & (1 << FIELD_BITS) - 1 for field in shifted[1:])]
