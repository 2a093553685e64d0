"""A Parquet file in chunks. A range of its bytes owns the row groups that start there."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hmmcore.corpus.boundaries import MAX_RECORD, too_long
from hmmcore.corpus.chunk import Chunk
from hmmcore.corpus.parsed.rows import RowChunk
from hmmcore.errors import InputError
from hmmcore.formats.base import Rows
from hmmcore.formats.tables.arrays import parts_of, row_sizes

_BUFFER = 1 << 20
# Rows may turn long at any point, so few are read at a time.
_FIRST_ROWS, _MOST_ROWS = 16, 512


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[pq.ParquetFile]:
    """It reads a page at a time, so a row group's size does not set the memory.

    In nanoseconds, Spark's times would wrap around past the year 2262.
    """
    if not file.seekable():
        raise InputError(f"{name}: Parquet cannot be read from a pipe. Save it to a file.")
    try:
        yield pq.ParquetFile(
            file, buffer_size=_BUFFER, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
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
        rows = sum(counts[group] for group in own)
        per_row = sum(starts[group + 1] - starts[group] for group in own) / max(rows, 1)
        for table in _joined(_reads(parquet, own, size), size):
            for part in parts_of(row_sizes(table), 2 * size):
                yield _chunk(blank, table[part], row + part.start, int(per_row * len(table[part])))
            row += len(table)
        if not rows:
            yield _chunk(blank, pa.RecordBatch.from_pylist([], parquet.schema_arrow), row, 0)


def _reads(parquet: pq.ParquetFile, groups: list[int], size: int) -> Iterator[pa.RecordBatch]:
    """Of at most about `size` bytes. A repeated text is stored once, so each read counts too."""
    for group in groups:
        metadata = parquet.metadata.row_group(group)
        most = min(size * metadata.num_rows // max(metadata.total_byte_size, 1), _MOST_ROWS)
        for table in parquet.iter_batches(
            max(min(most, _FIRST_ROWS), 1), [group], use_threads=False
        ):
            parquet.reader.set_batch_size(
                max(min(most, size * len(table) // (table.nbytes + 1)), 1)
            )
            yield table


def _joined(reads: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    held, total = [], 0
    for table in chain(reads, [None]):
        if table is not None:
            held.append(table)
            total += table.nbytes + len(table)
        if held and (table is None or total >= size):
            yield from pa.Table.from_batches(held).combine_chunks().to_batches()
            held, total = [], 0


def _chunk(blank: Chunk, table: pa.RecordBatch, row: int, stored: int) -> Chunk:
    rows = Rows(table, np.arange(row + 1, row + 1 + len(table)))
    fault = too_long("row") if len(table) == 1 and row_sizes(table)[0] > MAX_RECORD else None
    return RowChunk.like(blank, offset=row, stored=stored, content=rows, fault=fault)
