"""What a format is: it reads records as a `Parsed`, and writes tagged sentences."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I64, U8, Bools
from hmmcore.formats.options import ReadOptions

if TYPE_CHECKING:
    from hmmcore.formats.extras import Extras
    from hmmcore.formats.rendering import Labels
    from hmmcore.splitting import Splitter

BYTE_ORDER_MARK = "\ufeff".encode()


class Fault(Exception):
    """A bad record at a byte offset. The reader adds the file's name and the line."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(offset, message)
        self.offset = offset
        self.message = message


class FileFault(Fault):
    """Something wrong with the whole file or its options, which skipping a record cannot mend."""


class RecordEnd(NamedTuple):
    """Where a file may be cut: after a match of `pattern`. `name` is for messages.

    `limit` is the most bytes in a record. It bounds a job's memory, which follows a record's words,
    so CoNLL-U, with a long row for each, may have more than formats where a byte can be a word.
    """

    pattern: bytes
    name: str
    limit: int = 2 << 20


LINE_END = RecordEnd(rb"\n", "a line feed")
BLANK_LINE = RecordEnd(rb"\n[ \t\r]*\n", "a blank line", 16 << 20)


class Source(NamedTuple):
    """Whole records of valid UTF-8, and how to read them.

    Attributes:
        label, offset: what their file is called in a sentence's ID, and where they start in it.
        gold: whether the tags are wanted. A missing one is then a fault.
        splitter: gives the model's splitter. Only raw text calls it.
        upos_tags: whether the model's tags are those of Universal Dependencies.
    """

    data: bytes
    label: str
    offset: int
    options: ReadOptions
    gold: bool
    splitter: Callable[[], Splitter]
    upos_tags: bool = False


class Parsed(NamedTuple):
    """The sentences of a `Source`.

    Attributes:
        places: for words' numbers, their offsets in the source, or else their records'.
        fill: writes tags into the source's own bytes, if its format has a place for them.
        glued: (words,), which have no space after them, if the source was raw text.
        spaceless: whether it is certain that no word holds white space or a control character.
    """

    batch: Batch
    places: Callable[[I64], I64]
    fill: Callable[[Labels, Extras], bytes] | None
    glued: Bools | None = None
    spaceless: bool = False

    def fault(self, word: int, message: str) -> Fault:
        return Fault(int(self.places(np.array([word]))[0]), message)


class Format(ABC):
    """One way of writing sentences. An instance is immutable and can be pickled."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    #: The name of the format that tagging turns this one into.
    tagged_as: ClassVar[str]
    #: Whether a blank line ends a sentence. Otherwise every line is a record.
    ends_at_blank_line: ClassVar[bool]
    #: The options whose results it has a place for, beside the tags.
    holds: ClassVar[tuple[str, ...]] = ()

    @property
    def preamble(self) -> int:
        """How many of the file's first bytes belong to no record."""
        return 0

    def record_end(self, options: ReadOptions) -> RecordEnd:
        return BLANK_LINE if self.ends_at_blank_line else LINE_END

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        """Whether a tagged file that begins with these lines can be in this format."""
        return False

    def adapted(self, head: bytes, complete: bool) -> Format | None:
        """The format as this file lays it out, or None if a longer head is needed to tell.

        `complete` says that there is no longer one. The answer must not depend on how much
        more than needed the head holds.
        """
        return self

    @abstractmethod
    def read(self, source: Source) -> Parsed:
        """Raises a Fault at a bad record."""

    def write(self, source: Source, parsed: Parsed, tags: Labels, extras: Extras) -> bytes:
        """The sentences of another format in this one. Only formats that hold tags have this.

        Raises:
            Fault: at a word or tag that would read back differently.
        """
        raise NotImplementedError


def as_array(data: bytes) -> U8:
    return np.frombuffer(data, np.uint8)


def line_from(data: bytes, start: int) -> str:
    end = data.find(b"\n", start)
    return data[start : len(data) if end < 0 else end].decode().rstrip("\r")


def quoted(text: str) -> str:
    """Users' text as it appears in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def refuse_untagged(name: str) -> FileFault:
    return FileFault(
        0,
        f"the {name} format is untagged text, and tags are needed here. "
        "Give a tagged corpus, or pass --format if this file is one.",
    )
