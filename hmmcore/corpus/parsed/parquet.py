"""A Parquet file in chunks. A range of its bytes owns the row groups that start there."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hmmcore.corpus.boundaries import MAX_RECORD, too_long
from hmmcore.corpus.chunk import Chunk
from hmmcore.corpus.parsed.rows import RowChunk
from hmmcore.errors import InputError
from hmmcore.formats.base import Rows
from hmmcore.formats.tables.arrays import row_sizes

_BUFFER = 1 << 20
_MOST_ROWS = 1 << 14


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[pq.ParquetFile]:
    """It reads a page at a time, so a row group's size does not set the memory."""
    if not file.seekable():
        raise InputError(f"{name}: Parquet cannot be read from a pipe. Save it to a file.")
    try:
        yield pq.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name}: not a whole Parquet file ({cause}). Copy it again, or pass another `format`."
        ) from None


def _group_starts(parquet: pq.ParquetFile) -> list[int]:
    """About where each row group starts, then their end."""
    groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
    sizes = (sum(g.column(n).total_compressed_size for n in range(g.num_columns)) for g in groups)
    return list(accumulate(sizes, initial=0))


def range_starts(file: BinaryIO, name: str, parts: int) -> list[int]:
    """Of at most so many ranges, each of which has a row group."""
    with _opened(file, name) as parquet:
        *starts, total = _group_starts(parquet)
    firsts = {start * parts // total: start for start in reversed(starts)} if total else {0: 0}
    return sorted(firsts.values())


def parquet_chunks(
    file: BinaryIO, blank: Chunk, start: int, stop: int | None, size: int
) -> Iterator[Chunk]:
    """At least one, which may have no rows. `blank` has what they all share."""
    with _opened(file, blank.name) as parquet:
        starts, metadata = _group_starts(parquet), parquet.metadata
        counts = [metadata.row_group(n).num_rows for n in range(parquet.num_row_groups)]
        own = [
            n
            for n in range(len(counts))
            if start <= starts[n] and (stop is None or starts[n] < stop)
        ]
        row = sum(counts[: own[0]]) if own else 0
        for group in own:
            per_row = (starts[group + 1] - starts[group]) / max(counts[group], 1)
            for table in _tables(parquet, group, size):
                yield _chunk(blank, table, row, int(per_row * len(table)))
                row += len(table)
        if not any(counts[group] for group in own):
            yield _chunk(blank, pa.RecordBatch.from_pylist([], parquet.schema_arrow), row, 0)


def _tables(parquet: pq.ParquetFile, group: int, size: int) -> Iterator[pa.RecordBatch]:
    """Of about `size` bytes. Encoded sizes say little, so each read goes by the one before."""
    metadata = parquet.metadata.row_group(group)
    count = min(max(size * metadata.num_rows // max(metadata.total_byte_size, 1), 1), 16)
    for table in parquet.iter_batches(count, [group], use_threads=False):
        sizes = row_sizes(table)
        count = min(max(size * len(table) // int(sizes.sum()), 1), 64 * count, _MOST_ROWS)
        parquet.reader.set_batch_size(count)
        # Each row that is as long as a chunk stands alone.
        turns = np.diff((sizes.cumsum() - sizes) // (2 * size)) > 0
        cuts = np.flatnonzero(turns | (sizes[1:] > size) | (sizes[:-1] > size)) + 1
        yield from (table[first:last] for first, last in pairwise([0, *cuts.tolist(), len(table)]))


def _chunk(blank: Chunk, table: pa.RecordBatch, row: int, stored: int) -> Chunk:
    rows = Rows(table, np.arange(row + 1, row + 1 + len(table)))
    fault = too_long("row") if len(table) == 1 and row_sizes(table)[0] > MAX_RECORD else None
    return RowChunk.like(blank, offset=row, stored=stored, content=rows, fault=fault)
