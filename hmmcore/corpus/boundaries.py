"""Cutting a stream of bytes where records end.

A range of a file owns what lies between two cuts: the first record end that begins at or after its
start, and the first that begins at or after its stop. Neighbours find the same cut between them
by looking only forwards, so ranges that tile a file share out its bytes exactly.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import BinaryIO, NamedTuple

from hmmcore.formats.base import RecordEnd
from hmmcore.splitting.sections import WINDOW, forced_cuts

#: A record is held whole, so this bounds a job's memory.
MAX_RECORD = 32 << 20
# No record end has more bytes than this, apart from a run of blanks.
_REACH = 512
_STEP = 1 << 14
# A record longer than this is passed on without the rest of the block that ends it.
_LONG_RECORD = 1 << 17
EXCERPT = 1000

#: Some bytes, and their offset in the file.
Piece = tuple[int, bytes]


class Kind(Enum):
    """Whole records; those with which the bytes ended; a record's start and rest, if too long."""

    WHOLE = auto()
    LAST = auto()
    TOO_LONG = auto()
    PASSED_OVER = auto()


class Part(NamedTuple):
    offset: int
    data: bytes
    kind: Kind


def too_long(record: str) -> str:
    return f"this {record} is longer than {MAX_RECORD >> 20} MB, the limit for one."


class _EndFinder:
    """Finds record ends in each of a series of blocks, also one that straddles two."""

    def __init__(self, end: RecordEnd) -> None:
        self._first = re.compile(end.pattern).search
        self._last = end.last_in
        # Prose has a forced cut in any two windows that lack a blank line.
        self._window = 3 * WINDOW if end.is_prose else MAX_RECORD
        self._carry = b""

    def cuts(self, block: bytes, *, first: bool, last: bool) -> list[int]:
        """The places after the block's first and last. One that looks ahead may be below 0."""
        text, before = self._carry + block, len(self._carry)
        found = [self._first(text)] if first else []
        if last and all(found):
            found.append(self._last(text, max(len(text) - self._window, 0)))
        ends = sorted({each.end() for each in found if each})
        rest = text[max(ends, default=0) :]
        filled = len(rest.rstrip(b" \t\r"))
        self._carry = rest[max(filled - _REACH, 0) : filled + _REACH]
        return [end - before for end in ends]


def with_offsets(blocks: Iterable[bytes], offset: int = 0) -> Iterator[Piece]:
    for block in blocks:
        yield offset, block
        offset += len(block)


def whole_records(pieces: Iterable[Piece], end: RecordEnd) -> Iterator[Part]:
    """The same bytes, cut only where records end."""
    finder, held, start = _EndFinder(end), list[bytes](), -1

    def released(stop: int) -> Iterator[Part]:
        """What is held, which reaches from `start` or later to `stop`."""
        data = b"".join(held)
        held.clear()
        at = stop - len(data)
        if at == start and len(data) > MAX_RECORD:
            yield Part(at, data[:EXCERPT], Kind.TOO_LONG)
            at, data = at + EXCERPT, data[EXCERPT:]
        if data:
            yield Part(at, data, Kind.WHOLE if at == start else Kind.PASSED_OVER)

    for offset, block in pieces:
        start, taken = offset if start < 0 else start, 0
        for cut in finder.cuts(block, first=offset - start > _LONG_RECORD, last=True):
            if cut >= 0:
                held.append(block[taken:cut])
                yield from released(offset + cut)
                start, taken = offset + cut, cut
        held.append(block[taken:])
        if offset + len(block) - start > MAX_RECORD:
            yield from released(offset + len(block))
        elif end.is_prose and offset + len(block) - start > 2 * WINDOW:
            data = b"".join(held)
            # The last byte stays, so that the end of a file is always in what is left over.
            tail = len(data) - 2 * WINDOW - 1
            cut = max((tail + at for at in forced_cuts(data[tail:-1], start + tail)), default=0)
            if cut:
                yield Part(start, data[:cut], Kind.WHOLE)
            start, held[:] = start + cut, [data[cut:]]
    if rest := b"".join(held):
        yield Part(start, rest, Kind.LAST)


def cut_after(file: BinaryIO, at: int, end: RecordEnd, stop: int | None = None) -> int | None:
    """The first record end that begins at or after an offset, or None if the file ends first.

    It may also be None if none begins before `stop`.
    """
    file.seek(at)
    if end.is_prose:
        data = file.read(-at % WINDOW + WINDOW + 1)
        found = re.search(end.pattern, data[:-1])
        cuts = [*([found.end()] if found else []), *forced_cuts(data[:-1], at)]
        return at + min(cuts) if cuts else None
    finder = _EndFinder(end)
    for offset, block in with_offsets(iter(lambda: file.read(_STEP), b""), at):
        for cut in finder.cuts(block, first=True, last=False):
            return offset + cut
        if stop is not None and offset >= stop and len(block.translate(None, b" \t\r")) > _REACH:
            break
    return None


def blocks_between(file: BinaryIO, at: int, stop: int | None, size: int) -> Iterator[bytes]:
    file.seek(at)
    while block := file.read(size if stop is None else max(min(size, stop - at), 0)):
        at += len(block)
        yield block
