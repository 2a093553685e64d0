"""A chunk of a table."""

import json
from dataclasses import dataclass, replace

import pyarrow as pa

from hmmcore.corpus.chunk import Chunk, Reject
from hmmcore.formats.base import Rows
from hmmcore.formats.parsing.faults import Fault, FileFault


@dataclass(frozen=True, eq=False)
class RowChunk(Chunk):
    """Its `content` is `Rows`, and its `offset` counts the file's rows before them.

    It has `data` only if it is a row that could not be parsed.
    """

    @property
    def size(self) -> int:
        return int(self.content.table.nbytes) // 2

    def spelt(self) -> bytes:
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, self.content.table.schema) as writer:
            writer.write(self.content.table)
        return bytes(stream.getvalue())

    def sliced(self, start: int, stop: int) -> RowChunk:
        rows = Rows(*(each[start:stop] for each in self.content))
        return replace(self, data=b"", offset=self.offset + start, content=rows)

    def emptied(self) -> Chunk:
        return replace(self.sliced(0, 0), fault=None)

    def halves(self) -> list[Chunk]:
        count = len(self.content.numbers)
        return [self.sliced(0, count // 2), self.sliced(count // 2, count)] if count > 1 else []

    def place_of(self, fault: Fault) -> str:
        if isinstance(fault, FileFault) and fault.offset == 0:
            return self.name
        return f"{self.name}: row {self.content.numbers[fault.offset]}"

    def rejected(self, fault: Fault) -> Reject:
        table, (number,) = self.content
        record = self.data.decode(errors="backslashreplace")
        if not self.fault:
            cells = {name: _value(table[name][0]) for name in table.schema.names}
            record = json.dumps(cells, ensure_ascii=False, default=str)
        return Reject(record, fault.message, self.name, None, int(number))


def _value(cell: pa.Scalar) -> object:
    try:
        return cell.as_py()
    except ValueError:
        is_text = isinstance(cell, pa.StringScalar)
        return bytes(cell.as_buffer()).decode(errors="backslashreplace") if is_text else None
