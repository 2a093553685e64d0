"""A file of plain records, or a byte range of one, in chunks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, NamedTuple

from hmmcore.corpus.boundaries import (
    Kind,
    blocks_between,
    cut_after,
    too_long,
    whole_records,
    with_offsets,
)
from hmmcore.corpus.chunk import BEFORE, Chunk, latest
from hmmcore.formats.parsing.scanning import count_lines
from hmmcore.kernels.arrays import as_array

_BLOCK = 1 << 19


class Range(NamedTuple):
    """Which of a file's bytes to read, in chunks of about what `size`."""

    start: int
    stop: int | None
    size: int
    open_file: Callable[[], BinaryIO]

    @property
    def is_partial(self) -> bool:
        return self.start > 0 or self.stop is not None


def record_chunks(
    file: BinaryIO, blocks: Iterable[bytes], blank: Chunk, part: Range
) -> Iterator[Chunk]:
    """At least one, which may be empty. `blocks` are the whole file's."""
    start, stop, size, open_file = part
    end, pieces, before = blank.format.record_end(blank.options), with_offsets(blocks), b""
    if part.is_partial:
        begin = cut_after(file, start, end, stop) if start else 0
        if begin is None or (stop is not None and stop <= start):
            yield replace(blank, offset=start)
            return
        stop = None if stop is None else cut_after(file, stop, end)
        before = b"".join(blocks_between(file, max(begin - BEFORE, 0), begin, BEFORE))
        pieces = with_offsets(blocks_between(file, begin, stop, size), begin)
    long = f"{too_long('record')} End each with {end.name}, or pass another `format`."
    line, is_empty = 1, True
    for offset, data, kind in whole_records(pieces, end):
        if kind is not Kind.PASSED_OVER:
            yield replace(
                blank,
                data=data,
                offset=offset,
                line=partial(_line_at, open_file, offset) if start else line,
                is_last=kind is Kind.LAST and stop is None,
                fault=long if kind is Kind.TOO_LONG else None,
                before=before,
            )
        line, before, is_empty = line + count_lines(as_array(data)), latest(before, data), False
    if is_empty:
        yield replace(blank, offset=start)


def lines_at(open_file: Callable[[], BinaryIO], offsets: Iterable[int]) -> Iterator[int]:
    """The line of each of some rising offsets in a plain file, which is read once."""
    line, at = 1, 0
    with open_file() as file:
        for offset in offsets:
            while at < offset and (block := file.read(min(offset - at, _BLOCK))):
                line += count_lines(as_array(block))
                at += len(block)
            yield line


def _line_at(open_file: Callable[[], BinaryIO], offset: int) -> int:
    (line,) = lines_at(open_file, [offset])
    return line
