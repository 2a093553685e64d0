"""Whole records of one file, ready to be parsed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

from hmmcore.errors import InputError
from hmmcore.formats.base import Format, Source
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import Fault, FileFault
from hmmcore.formats.parsing.scanning import lone_return
from hmmcore.kernels.arrays import as_array
from hmmcore.splitting.rough import RoughSplitter, seam
from hmmcore.splitting.sections import forced_cuts
from hmmcore.splitting.splitter import Splitter
from hmmcore.text.batch import Batch

BEFORE = 1 << 10


class Reject(NamedTuple):
    """Something that was skipped, and why.

    Attributes:
        element: a pipeline's element, or a record's text. A byte that is not UTF-8 is `\\xNN`.
        file, offset: for a record, where its fault is, in bytes of the file's text as UTF-8.
        line: that place's line. None in a byte range, whose reader has not seen what is before it.
    """

    element: object
    reason: str
    file: str | None = None
    offset: int | None = None
    line: int | None = None


@dataclass(frozen=True, eq=False)
class Chunk:
    """Bytes that nobody has checked yet, so that the reader's thread does little.

    Attributes:
        offset: where `data` starts in the file's text, as UTF-8.
        line: the number of its first line, or a way to work that out for an error.
        stored: about how many of the file's stored bytes it took, for showing progress.
        label: what the file is called in a new sentence ID.
        is_last: whether the file ends with it.
        is_first: whether it is the first that its reader gave.
        fault: what the reader found wrong with it, which is then one record or its start.
        before, content: as in `Source`.
    """

    name: str
    data: bytes = field(repr=False)
    offset: int
    line: int | Callable[[], int]
    format: Format
    options: ReadOptions
    gold: bool
    stored: int = 0
    label: str = ""
    is_last: bool = True
    is_first: bool = False
    fault: str | None = None
    before: bytes = field(default=b"", repr=False)
    content: Any = field(default=None, repr=False)

    @classmethod
    def like(cls, blank: Chunk, **own: Any) -> Self:
        """With the fields that a file's chunks share."""
        return cls(**vars(blank) | own)

    @property
    def size(self) -> int:
        return len(self.data)

    def spelt(self) -> bytes:
        """Bytes that change if what it says does."""
        return self.data if self.content is None else self.data + repr(self.content).encode()

    def emptied(self) -> Chunk:
        return replace(self, data=b"", fault=None)

    def batch(self) -> Batch:
        return next(self.batches(None))

    def batches(self, reject: Callable[[Reject], object] | None) -> Iterator[Batch]:
        """`batch`, or with `reject` the batches around the bad records, which it is given."""
        return self.skipping(Chunk._batch, reject)

    def rough_batches(self, reject: Callable[[Reject], object] | None) -> Iterator[Batch]:
        """The same for counting untagged text. A batch with no `source` repeats a few words."""
        return chain.from_iterable(self.skipping(Chunk._rough_batches, reject))

    def _rough_batches(self) -> list[Batch]:
        batches = [self._batch(RoughSplitter)]
        if self.before and self.format.record_end(self.options).is_prose:
            batches.append(seam(self.before, self.data[:BEFORE]))
        return batches

    def _batch(
        self, splitter: Callable[[], Splitter | RoughSplitter] = Splitter.untrained
    ) -> Batch:
        source = self.source(self.options, self.gold, splitter)
        return replace(self.format.read(source).batch, source=self.name)

    def source(
        self, options: ReadOptions, gold: bool, splitter: Callable[[], Splitter | RoughSplitter]
    ) -> Source:
        if self.fault:
            raise Fault(0, self.fault)
        check_text(self.data)
        source = Source(self.data, self.label, self.offset, options, gold, splitter)
        is_start = self.is_first and self.offset == 0
        return source._replace(
            is_start=is_start, is_last=self.is_last, before=self.before, content=self.content
        )

    def skipping[Result](
        self, work: Callable[[Chunk], Result], reject: Callable[[Reject], object] | None
    ) -> Iterator[Result]:
        """Halving a bad chunk, not cutting one record out, keeps many faults from being slow."""
        waiting = [self]
        while waiting:
            part = waiting.pop()
            try:
                result = work(part)
            except Fault as fault:
                if reject is None or isinstance(fault, FileFault):
                    raise InputError(f"{part.place_of(fault)}: {fault.message}") from None
                if not part.fault and (halves := part.halves()):
                    waiting += (replace(half, is_first=False) for half in reversed(halves))
                else:
                    reject(part.rejected(fault))
            else:
                yield result

    def halves(self) -> list[Chunk]:
        """None if this is one record and nothing else."""
        kind, data = self.format.record_end(self.options), self.data
        record_end = re.compile(kind.pattern)
        middle = len(data) // 2
        ends = [
            record_end.search(data, middle),
            kind.last_in(data[: middle + 1]),
            record_end.search(data),
        ]
        cuts = [self.format.preamble - self.offset, *(end.end() for end in ends if end)]
        if spare := record_end.match(b"\n" + data):  # Such as a second blank line.
            cuts.append(spare.end() - 1)
        cuts += forced_cuts(data, self.offset) if kind.is_prose else []
        if not (cut := next((cut for cut in cuts if 0 < cut < len(data)), 0)):
            return []
        line = self._line_at(cut) if isinstance(self.line, int) else partial(self._line_at, cut)
        before = latest(self.before, data[:cut])
        later = replace(self, data=data[cut:], offset=self.offset + cut, line=line, before=before)
        return [replace(self, data=data[:cut], is_last=False), later]

    def place_of(self, fault: Fault) -> str:
        return f"{self.name}:{self._line_at(fault.offset)}"

    def rejected(self, fault: Fault) -> Reject:
        line = self._line_at(fault.offset) if isinstance(self.line, int) else None
        record = self.data.decode(errors="backslashreplace")
        return Reject(record, fault.message, self.name, self.offset + fault.offset, line)

    def _line_at(self, offset: int) -> int:
        first = self.line if isinstance(self.line, int) else self.line()
        return first + self.data.count(b"\n", 0, offset)


def latest(before: bytes, data: bytes) -> bytes:
    """The `before` of what follows `data`."""
    return (before + data[-BEFORE:])[-BEFORE:]


@contextmanager
def located(name: str, data: bytes) -> Iterator[None]:
    """Report a fault in `data`, the start of a file, with its line."""
    try:
        yield
    except Fault as fault:
        number = 1 + data.count(b"\n", 0, fault.offset)
        raise InputError(f"{name}:{number}: {fault.message}") from None


def check_text(data: bytes) -> None:
    """Raise a Fault unless this is UTF-8 text with line ends that the parsers know."""
    try:
        if not data.isascii():
            data.decode()
        bad = data.find(b"\0")
    except UnicodeDecodeError as error:
        bad = error.start
    if bad >= 0:
        cause = "is not UTF-8 text. Pass" if data[bad] else "is no text. Remove it, or pass"
        raise Fault(
            bad,
            f"byte 0x{data[bad]:02X} {cause} `encoding` with the file's encoding, "
            "such as cp1252 or utf-16. A compressed file's name must end in .gz, .bz2 or .zst.",
        )
    if b"\r" in data and (bad := lone_return(as_array(data))) >= 0:
        raise Fault(
            bad,
            "a carriage return has no line feed after it. "
            "Save the file with Unix (LF) or Windows (CRLF) line ends.",
        )
