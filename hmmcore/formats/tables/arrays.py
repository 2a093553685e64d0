"""Between Arrow's buffers and ours, with no Python string on the way."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.kernels.arrays import SHORT_COPY, append, as_array
from hmmcore.kernels.compiled import I32, I64, U8, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.text.places import BETWEEN_TEXTS, Texts
from hmmcore.text.results import Labels, Strings

_NOTHING = pa.scalar(b"", pa.large_binary())
_BETWEEN = pa.scalar(BETWEEN_TEXTS, pa.large_binary())


def is_text(kind: pa.DataType) -> bool:
    """A column of nulls alone may have no type."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType)


def has_strings(kind: pa.DataType) -> bool:
    return is_list(kind) and is_text(kind.value_type)


def as_bytes(values: pa.Array) -> pa.Array:
    """From any kind of strings, with nulls as empty ones. Raises ArrowInvalid if not UTF-8."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary.cast(pa.large_string()).take(values.indices)
    values = values.cast(pa.large_string())
    values.validate(full=True)
    return values.view(pa.large_binary()).fill_null(_NOTHING)


def row_sizes(table: pa.RecordBatch) -> I64:
    """About how many bytes each row has. Only strings are measured one by one."""
    sizes = np.ones(len(table), np.int64)
    for column in table.columns:
        if column.type in (pa.string(), pa.large_string()):
            sizes += pc.binary_length(column).fill_null(0).to_numpy()
        elif pa.types.is_dictionary(column.type) and is_text(column.type):
            lengths = pc.binary_length(column.dictionary.cast(pa.large_string()))
            sizes += lengths.take(column.indices).fill_null(0).to_numpy()
        else:
            sizes += column.nbytes // max(len(table), 1)
    return sizes


def parts_of(sizes: I64, size: int) -> Iterator[slice]:
    """Runs of rows of about that size. One that is longer stands alone."""
    turns = np.diff((sizes.cumsum() - sizes) // size) > 0
    cuts = np.flatnonzero(turns | (sizes[1:] > size)) + 1
    return starmap(slice, pairwise([0, *cuts.tolist(), len(sizes)]))


def _contents(values: pa.Array) -> tuple[bytes, I64]:
    """The bytes of `as_bytes`, and where each value starts in them."""
    if not len(values):
        return b"", np.zeros(1, np.int64)
    _, offsets, data = values.buffers()
    starts = np.frombuffer(offsets, np.int64, len(values) + 1, 8 * values.offset)
    return data[int(starts[0]) : int(starts[-1])].to_pybytes(), starts - starts[0]


def texts_of(values: pa.Array) -> Texts:
    return Texts(*_contents(pc.binary_join_element_wise(values, _NOTHING, _BETWEEN)))


def strings_of(values: pa.Array) -> Strings:
    data, starts = _contents(values)
    return Strings(data, np.stack([starts[:-1], starts[1:]], axis=1).astype(np.int32))


def array_of(values: Any) -> pa.Array:
    """From `Strings`, `Labels` or numbers."""
    if isinstance(values, Labels):
        values = values.spelt()
    if not isinstance(values, Strings):
        return pa.array(values)
    starts = np.empty(len(values.spans) + 1, np.int32)
    data = np.empty(_measure(values.spans, starts) + SHORT_COPY, np.uint8)
    _gather(as_array(values.data), values.spans, data)
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(data))


def lists_of(firsts: I32, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(firsts, values)


@kernel
def _measure(spans: I32, starts: I32) -> int:
    size = starts[0] = 0
    for row in range(len(spans)):
        size += item(spans, 2 * row + 1) - item(spans, 2 * row)
        put(starts, row + 1, size)
    return size


@kernel
def _gather(data: U8, spans: I32, out: U8) -> None:
    size = 0
    for row in range(len(spans)):
        size = append(out, size, data, item(spans, 2 * row), item(spans, 2 * row + 1))
