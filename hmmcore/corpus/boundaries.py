"""Cutting a stream of bytes where records end.

A range of a file owns what lies between two cuts: the first record end that begins at or after its
start, and the first that begins at or after its stop. Neighbours find the same cut between them
by looking only forwards, so ranges that tile a file share out its bytes exactly.
"""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from hmmcore.formats.base import RecordEnd
from hmmcore.formats.parsing.faults import Fault
from hmmcore.splitting.sections import WINDOW, forced_cuts

# A record end has no more bytes than this before its blanks and its line feed.
_LONGEST_OPENING = len("\n</s>")
_STEP = 1 << 14
# A record longer than this is passed on without the rest of the block that ends it.
_LONG_RECORD = 1 << 17

#: Some bytes, and their offset in the file.
Piece = tuple[int, bytes]


class _EndFinder:
    """Finds a record end in each of a series of blocks, also one that straddles two."""

    def __init__(self, end: RecordEnd, *, last: bool) -> None:
        pattern = end.pattern
        self._first = re.compile(pattern).search
        self._find = re.compile(rb"(?s:.*)" + pattern).match if last else self._first
        self._end, self._skips = end, last and end.is_prose
        self._carry = b""
        self._run = 0

    def cut(self, offset: int, block: bytes) -> int:
        """The place in the block after the record end, or 0 if it has none."""
        text = self._carry + block
        # Prose has a forced cut in any two windows that lack a blank line.
        found = self._find(text, max(len(text) - 3 * WINDOW, 0) if self._skips else 0)
        cut = found.end() - len(self._carry) if found else 0
        if self._run + len(block) > self._end.limit and not self._end.is_prose:
            first = self._first(text) if found else None
            reach = first.end() - len(self._carry) if first else len(block)
            if self._run + reach > self._end.limit:
                raise Fault(
                    offset - self._run,
                    f"no sentence break in {self._end.limit >> 20} MB, the limit for one record. "
                    f"End each sentence with {self._end.name}, or pass another `format`.",
                )
        rest = text[found.end() :] if found else text
        filled = len(rest.rstrip(b" \t\r"))
        self._carry = rest[max(filled - _LONGEST_OPENING, 0) : filled + 1]
        self._run = len(rest) if found else self._run + len(block)
        return cut


def with_offsets(blocks: Iterable[bytes], offset: int = 0) -> Iterator[Piece]:
    for block in blocks:
        yield offset, block
        offset += len(block)


def whole_records(pieces: Iterable[Piece], end: RecordEnd) -> Iterator[tuple[int, bytes, bool]]:
    """The same bytes, cut only where records end, and whether each part is what was left over."""
    finder = _EndFinder(end, last=True)
    held: list[bytes] = []
    start = 0
    for offset, block in pieces:
        if not held:
            start = offset
        if cut := finder.cut(offset, block):
            first = 0
            if offset - start > _LONG_RECORD and (found := re.search(end.pattern, block[:cut])):
                first = found.end()
                yield start, b"".join([*held, memoryview(block)[:first]]), False
                start, held = offset + first, []
            if first < cut:
                yield start, b"".join([*held, memoryview(block)[first:cut]]), False
            start, held = offset + cut, []
        held.append(block[cut:])
        if end.is_prose and offset + len(block) - start > 2 * WINDOW:
            data = b"".join(held)
            # The last byte stays, so that the end of a file is always in what is left over.
            tail = len(data) - 2 * WINDOW - 1
            cut = max((tail + at for at in forced_cuts(data[tail:-1], start + tail)), default=0)
            if cut:
                yield start, data[:cut], False
            start, held = start + cut, [data[cut:]]
    if rest := b"".join(held):
        yield start, rest, True


def cut_after(file: BinaryIO, at: int, end: RecordEnd) -> int | None:
    """The first record end that begins at or after an offset, or None if the file ends first."""
    file.seek(at)
    if end.is_prose:
        data = file.read(-at % WINDOW + WINDOW + 1)
        found = re.search(end.pattern, data[:-1])
        cuts = [*([found.end()] if found else []), *forced_cuts(data[:-1], at)]
        return at + min(cuts) if cuts else None
    finder = _EndFinder(end, last=False)
    for offset, block in with_offsets(iter(lambda: file.read(_STEP), b""), at):
        if cut := finder.cut(offset, block):
            return offset + cut
    return None


def blocks_between(file: BinaryIO, at: int, stop: int | None, size: int) -> Iterator[bytes]:
    file.seek(at)
    while block := file.read(size if stop is None else max(min(size, stop - at), 0)):
        at += len(block)
        yield block
