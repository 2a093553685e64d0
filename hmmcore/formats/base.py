"""What a format is: it reads records as a `Parsed`, and writes tagged sentences."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.parsing.faults import Fault
from hmmcore.kernels.compiled import I64, Bools
from hmmcore.splitting.rough import RoughSplitter
from hmmcore.splitting.sections import BLANK_LINE_PATTERN
from hmmcore.splitting.splitter import Splitter
from hmmcore.text.batch import Batch
from hmmcore.text.places import Places
from hmmcore.text.results import Decoded

if TYPE_CHECKING:
    import pyarrow as pa

#: Tagged records: bytes, or rows for a Parquet file.
type Output = bytes | pa.RecordBatch
BYTE_ORDER_MARK = "\ufeff".encode()


class RecordEnd(NamedTuple):
    """Where a file may be cut: after a match of `pattern`. `name` is for messages.

    Apart from blanks, it reads no more than a few hundred bytes.
    `is_prose` says that a record also ends at each of `sections.forced_cuts`.
    """

    pattern: bytes
    name: str
    is_prose: bool = False

    def last_in(self, data: bytes, start: int = 0) -> re.Match[bytes] | None:
        return re.compile(rb"(?s:.*)(?:%s)" % self.pattern).match(data, start)


LINE_END = RecordEnd(rb"\n", "a line feed")
BLANK_LINE = RecordEnd(BLANK_LINE_PATTERN, "a blank line")


class Head(NamedTuple):
    """The start of a file, which shows how the rest is laid out.

    Attributes:
        complete: whether there is no longer one to be had. Only a pipe's may not be.
        suffix: the file's extension, in small letters.
    """

    data: bytes
    complete: bool
    gold: bool
    suffix: str
    options: ReadOptions


class Source(NamedTuple):
    """Whole records of valid UTF-8, and how to read them.

    Attributes:
        label, offset: what their file is called in a sentence's ID, and where they start in it.
        gold: whether the tags are wanted. A missing one is then a fault.
        splitter: gives the model's splitter. Only raw text calls it.
        tags, upos_tags: the model's, and whether they are those of Universal Dependencies.
        is_last: whether the file ends with them.
        is_start: whether they are all of the file's first chunk, and so show what it is like.
        before: the last of the file's bytes before them.
        content: what the reader of a table or of markup has already made of them.
    """

    data: bytes
    label: str
    offset: int
    options: ReadOptions
    gold: bool
    splitter: Callable[[], Splitter | RoughSplitter]
    writing: WriteOptions = WriteOptions()
    upos_tags: bool = False
    is_last: bool = True
    tags: Sequence[str] = ()
    before: bytes = b""
    content: Any = None
    is_start: bool = False


class Rows(NamedTuple):
    """The `Source.content` of a table. A fault's offset there is its row's position in `table`.

    Attributes:
        numbers: (rows,), as its user counts them.
    """

    table: pa.RecordBatch
    numbers: I64


class Documents(NamedTuple):
    """Records that have an identity, such as the rows of a table.

    Attributes:
        is_text: (records,), which are raw text. Another is a list of words, and has no offsets.
        ids: gives each one's, on one line.
    """

    places: Places
    is_text: Bools
    ids: Callable[[], list[str]]


class Parsed(NamedTuple):
    """The sentences of a `Source`.

    Attributes:
        places: for words' numbers, their offsets in the source, or else their records'.
        fills: by a format's name, what writes the results in it and keeps the rest of the source.
        from_text: (words,), those that the splitter made, if any. They hold no control character,
            and no white space but single spaces inside.
    """

    batch: Batch
    places: Callable[[I64], I64]
    fills: Mapping[str, Callable[[Decoded], Output]] = {}
    from_text: Bools | None = None
    documents: Documents | None = None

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
    def is_one_text(self) -> bool:
        """Whether a file is one text with no structure of its own. Else its records say."""
        return True

    def default_layers(self, parsed: Parsed, model: Sequence[str]) -> Sequence[str]:
        """Which of the `model`'s layers it is written with, if the user names none."""
        return ()

    def frame(self, source: Format, label: str) -> tuple[bytes, bytes]:
        """What goes before and after a file that is written in this format."""
        return b"", b""

    @property
    def preamble(self) -> int:
        """How many of the file's first bytes belong to no record."""
        return 0

    def record_end(self, options: ReadOptions) -> RecordEnd:
        return BLANK_LINE if self.ends_at_blank_line else LINE_END

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        """Whether a tagged file that begins with these lines can be in this format."""
        return False

    def adapted(self, head: Head) -> Format | None:
        """The format as this file lays it out, or None if a longer head is needed to tell."""
        return self

    @abstractmethod
    def read(self, source: Source) -> Parsed:
        """Raises a Fault at a bad record."""

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> Output:
        """The sentences of another format in this one. Only formats that hold tags have this.

        Raises:
            Fault: at a word or tag that would read back differently.
        """
        raise NotImplementedError
