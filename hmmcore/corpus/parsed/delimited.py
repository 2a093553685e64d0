"""A CSV or TSV file in chunks. Every cell stays a string, so `007` is not turned into 7.

pyarrow would read past a stray quotation mark in silence, and stop at a row that is longer than its
block. So rows are found and checked here, and it parses those that are whole.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyarrow import csv

from hmmcore.corpus.boundaries import EXCERPT, MAX_RECORD, too_long
from hmmcore.corpus.chunk import Chunk, check_text
from hmmcore.corpus.parsed.rows import RowChunk
from hmmcore.formats.base import Rows
from hmmcore.formats.parsing.faults import Fault
from hmmcore.formats.tables.header import Header

_QUOTED = rb'"(?:[^"]++|"")*+"'
# With both tabs and line breaks, it is likelier to be several rows and two stray marks.
_QUOTED_BETWEEN_TABS = rb'"(?:(?:[^"\t]++|"")*+"|(?:[^"\n]++|"")*+")'


class _Grammar:
    def __init__(self, header: Header) -> None:
        mark = re.escape(header.delimiter.encode())
        self._width, self._delimiter = len(header.names), header.delimiter.encode()
        quoted = _QUOTED_BETWEEN_TABS if self._delimiter == b"\t" else _QUOTED
        cell = rb'(?:%s|[^"%s\r\n][^%s\r\n]*+|)' % (quoted, mark, mark)
        self.good = re.compile(
            rb"(%s(?:%s%s){%d})[ %s\r]*+\n" % (cell, mark, cell, self._width - 1, mark)
        )
        empty = rb'|""(?!")' * (self._width > 1)  # Alone, it is a null text.
        self.blank = re.compile(rb"(?:[ \t\r%s]%s)*+\n" % (mark, empty))
        closes = rb"(?=%s|\r*\n)" % mark
        # A cell of any row: well quoted, not closed before the text ends, with single marks inside
        # it, or plain.
        loose = rb'"(?:[^"]++|(?<![%s\n])"(?!%s)){1,999}+(?<![%s\n])"%s' % (
            mark,
            closes,
            mark,
            closes,
        )
        forms = rb"(%s)%s" % (quoted, closes), rb'("(?:[^"]++|"")*+\Z)', loose, rb"[^%s\n]*+" % mark
        self._cell = re.compile(
            b"|".join(each for each in forms if each != loose or quoted == _QUOTED)
        )

    def mended(self, text: bytes, at: int, may_wait: bool) -> tuple[int, bytes | str] | None:
        """The end of a row that is not `good`, and the row as it should be or what is wrong.

        None if more text is needed. Between tabs, quoting is rare, and a stray mark is text.
        """
        cells, stray = list[bytes](), False
        while not cells or text[at - 1] != ord("\n"):
            found = self._cell.match(text, at)
            assert found is not None
            if found[2] and may_wait:
                return None
            cell = (
                found[0].partition(b"\n")[0].partition(self._delimiter)[0] if found[2] else found[0]
            )
            at += len(cell)
            while text[at] == ord("\r"):
                at += 1
            if not found[1]:
                stray |= cell.startswith(b'"')
                cell = b'"%s"' % cell.rstrip(b"\r").replace(b'"', b'""')
            cells.append(cell)
            at += 1
        if stray and self._delimiter != b"\t":
            return (
                at,
                'a quoted cell does not end at its closing mark. Write "" for a mark inside it.',
            )
        if len(cells) < self._width or any(cell != b'""' for cell in cells[self._width :]):
            return at, (
                f"expected {self._width} cells, one for each name in the header, found "
                f"{len(cells)}. Correct the row or the header. A cell that holds "
                f"{self._delimiter.decode()!r} or a line break needs quotation marks, with no "
                "space before them."
            )
        return at, self._delimiter.join(cells[: self._width])


def _rows(blocks: Iterable[bytes], grammar: _Grammar) -> Iterator[tuple[bytes, str | None] | None]:
    """Each row with what is wrong with it, and None after each block. An empty row has no bytes."""
    text, passing = b"", False
    row: tuple[bytes, str | None]
    for block in chain(blocks, [None]):
        if passing and block is not None:
            _, line_feed, block = block.partition(b"\n")
            passing = not line_feed
        text += b"\n" * (not text.endswith(b"\n") and bool(text)) if block is None else block
        whole, at = text[: text.rfind(b"\n") + 1], 0
        while at < len(whole):
            if found := grammar.blank.match(whole, at):
                row, end = (b"", None), found.end()
            elif found := grammar.good.match(whole, at):
                row, end = (found[1], None), found.end()
            elif mended := grammar.mended(
                whole, at, block is not None and len(text) - at <= MAX_RECORD
            ):
                end, result = mended
                row = (result, None) if isinstance(result, bytes) else (whole[at:end], result)
            else:
                break
            yield row
            at = end
        text = text[at:]
        if len(text) > MAX_RECORD:
            yield text[:EXCERPT], too_long("row")
            text, passing = b"", True
        yield None


def delimited_chunks(blocks: Iterable[bytes], blank: Chunk, header: Header) -> Iterator[Chunk]:
    """At least one, which may have no rows. `blocks` start after the header."""
    schema = pa.schema(dict.fromkeys(header.names, pa.string()))
    held: list[bytes] = []
    numbers: list[int] = []
    done = 0

    def chunk(table: pa.RecordBatch, numbers: list[int], **own: object) -> Chunk:
        nonlocal done
        done += len(numbers)
        rows = Rows(table, np.array(numbers, np.int64))
        return RowChunk.like(blank, offset=done - len(numbers), content=rows, **own)

    nothing = pa.RecordBatch.from_pylist([], schema)
    number = header.row
    for row in _rows(blocks, _Grammar(header)):
        data, fault = row or (b"", None)
        if data and not fault and not (fault := _not_text(data)):
            held.append(data)
            numbers.append(number)
        if held and not row:
            yield chunk(_parsed(held, schema, header.delimiter), numbers)
            held, numbers = [], []
        if fault:
            yield chunk(nothing, [number], data=data, fault=fault)
        number += row is not None
    if not done:
        yield chunk(nothing, [])


def _not_text(row: bytes) -> str | None:
    try:
        check_text(row.replace(b"\r", b""))
    except Fault as fault:
        return fault.message
    return None


def _parsed(rows: list[bytes], schema: pa.Schema, delimiter: str) -> pa.RecordBatch:
    data = b"\n".join([b"", *rows, b""])  # Without the first, a byte-order mark would be dropped.
    (table,) = csv.read_csv(
        io.BytesIO(data),
        csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        csv.ConvertOptions(column_types=schema),
    ).to_batches()
    return table
