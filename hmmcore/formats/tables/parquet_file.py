"""Rows to the bytes of one Parquet file, in row groups of bounded size."""

import io
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hmmcore.errors import SettingsError

_GROUP_BYTES = 24 << 20


class _Bytes(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.deliver = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.deliver(bytes(data))
        return len(data)


class ParquetFile:
    def __init__(self, write: Callable[[bytes], object], schema: pa.Schema) -> None:
        self._bytes = _Bytes(write)
        self._writer = pq.ParquetWriter(
            self._bytes, schema, write_statistics=_plain_columns(schema)
        )
        self._schema, self._held, self._size = schema, list[pa.RecordBatch](), 0

    def write(self, rows: pa.RecordBatch) -> None:
        if rows.schema != self._schema:
            raise SettingsError(
                "inputs with different columns cannot make one Parquet file. Pass -o."
            )
        self._held.append(rows)
        self._size += rows.nbytes
        if self._size >= _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def abandon(self) -> None:
        """Without a footer, nobody takes a part of the rows for all."""
        self._bytes.deliver = len
        self._writer.close()

    def _flush(self) -> None:
        table, self._held, self._size = pa.Table.from_batches(self._held, self._schema), [], 0
        if len(table):
            self._writer.write_table(table)


def _plain_columns(schema: pa.Schema) -> list[str]:
    """The least and the greatest word would help no reader, and take long to find."""
    return [field.name for field in schema if not pa.types.is_nested(field.type)]
