"""Whole records of one file, ready to be parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from hmmcore.corpus.boundaries import MAX_RECORD
from hmmcore.errors import InputError
from hmmcore.formats.base import Format, Source
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import Fault, FileFault
from hmmcore.formats.parsing.scanning import lone_return
from hmmcore.kernels.arrays import as_array
from hmmcore.splitting.sections import forced_cuts
from hmmcore.splitting.splitter import Splitter
from hmmcore.text.batch import Batch

_Result = TypeVar("_Result")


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
        too_long: whether it is only the start of a record that is past the limit.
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
    too_long: bool = False

    def batch(self) -> Batch:
        with located(self.name, self.data, self.line):
            return self._batch()

    def batches(self, reject: Callable[[Reject], object] | None) -> Iterator[Batch]:
        """`batch`, or with `reject` the batches around the bad records, which it is given."""
        return self.skipping(Chunk._batch, reject)

    def _batch(self) -> Batch:
        source = self.source(self.options, self.gold, Splitter.untrained)
        return replace(self.format.read(source).batch, source=self.name)

    def source(self, options: ReadOptions, gold: bool, splitter: Callable[[], Splitter]) -> Source:
        if self.too_long:
            raise Fault(
                0,
                f"this record is longer than {MAX_RECORD >> 20} MB, the limit for one. End each "
                f"with {self.format.record_end(options).name}, or pass another `format`.",
            )
        check_text(self.data)
        return Source(
            self.data, self.label, self.offset, options, gold, splitter, is_last=self.is_last
        )

    def skipping(
        self, work: Callable[[Chunk], _Result], reject: Callable[[Reject], object] | None
    ) -> Iterator[_Result]:
        """Halving a bad chunk, not cutting one record out, keeps many faults from being slow."""
        with located(self.name, self.data, self.line):
            waiting = [(0, len(self.data), 0)]
            while waiting:
                start, end, lines = waiting.pop()
                data, is_last = self.data[start:end], self.is_last and end == len(self.data)
                part = replace(self, data=data, offset=self.offset + start, is_last=is_last)
                try:
                    result = work(part)
                except Fault as fault:
                    if reject is None or isinstance(fault, FileFault):
                        raise Fault(start + fault.offset, fault.message) from None
                    if not self.too_long and (cut := part._middle()):
                        later = (start + cut, end, lines + part.data.count(b"\n", 0, cut))
                        waiting += [later, (start, start + cut, lines)]
                    else:
                        reject(part._rejected(fault, lines))
                else:
                    yield result

    def _middle(self) -> int:
        """A place between two records, or 0 if this is one record and nothing else."""
        kind = self.format.record_end(self.options)
        record_end = re.compile(kind.pattern)
        ends = [record_end.search(self.data, at) for at in (len(self.data) // 2, 0)]
        cuts = [self.format.preamble - self.offset, *(end.end() for end in ends if end)]
        if spare := record_end.match(b"\n" + self.data):  # Such as a second blank line.
            cuts.append(spare.end() - 1)
        cuts += forced_cuts(self.data, self.offset) if kind.is_prose else []
        return next((cut for cut in cuts if 0 < cut < len(self.data)), 0)

    def _rejected(self, fault: Fault, lines_before: int) -> Reject:
        lines = lines_before + self.data.count(b"\n", 0, fault.offset)
        line = self.line + lines if isinstance(self.line, int) else None
        record = self.data.decode(errors="backslashreplace")
        return Reject(record, fault.message, self.name, self.offset + fault.offset, line)


@contextmanager
def located(name: str, data: bytes, line: int | Callable[[], int]) -> Iterator[None]:
    """Report a fault in `data`, which starts on that line, with its file and line."""
    try:
        yield
    except Fault as fault:
        number = (line if isinstance(line, int) else line()) + data.count(b"\n", 0, fault.offset)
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
        raise Fault(
            bad,
            f"byte 0x{data[bad]:02X} is not UTF-8 text. Pass `encoding` with the file's encoding, "
            "such as cp1252 or utf-16. A compressed file's name must end in .gz, .bz2 or .zst.",
        )
    if b"\r" in data and (bad := lone_return(as_array(data))) >= 0:
        raise Fault(
            bad,
            "a carriage return has no line feed after it. "
            "Save the file with Unix (LF) or Windows (CRLF) line ends.",
        )
