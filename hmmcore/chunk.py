"""Whole records of one file, ready to be parsed or tagged."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I32, U8, U16, kernel
from hmmcore.errors import InputError
from hmmcore.formats import Format, ReadOptions
from hmmcore.formats.base import Fault, Spans, as_array, quoted
from hmmcore.formats.scanning import lone_return
from hmmcore.formats.splicing import splice

if TYPE_CHECKING:
    from hmmcore.tagger import Tagger

MAX_FIRST_SENTENCE = 1000
_BACKSLASH, _SLASH, _UNDERSCORE = b"\\/_"


class Tagged(NamedTuple):
    data: bytes
    words: int
    sentences: int
    unknown: int


@dataclass(frozen=True, eq=False)
class Chunk:
    """Bytes that nobody has checked yet, so that the reader's thread does little.

    Attributes:
        offset: where `data` starts in the file's text, as UTF-8.
        line: the number of its first line, or a way to work that out for an error.
    """

    name: str
    data: bytes = field(repr=False)
    offset: int
    line: int | Callable[[], int]
    format: Format
    options: ReadOptions
    gold: bool

    def batch(self) -> Batch:
        with located(self.name, self.data, self.line):
            spans = self._parse(self.options, self.gold)
            data, words = self._spellings(spans)
            if not self.gold:
                return Batch(data, words, spans.sentences)
            if self.offset == 0:
                _check_breaks(spans)
            _clear_underscores(as_array(data), spans.slots)
            column = self.format.column(self.options)
            return Batch(data, words, spans.sentences, spans.slots, column)

    def tagged(self, tagger: Tagger) -> Tagged:
        with located(self.name, self.data, self.line):
            options = self.options.for_model(tagger.model)
            spans = self._parse(options, gold=False)
            batch = Batch(*self._spellings(spans), spans.sentences)
            decoded = tagger.decode(batch)
            _check_writable(spans, decoded.tags, tagger.tags, self.format.reserved(options))
            return Tagged(
                splice(self.data, spans, decoded.tags, tagger.tags),
                batch.word_count,
                batch.sentence_count,
                batch.word_count - int(np.count_nonzero(decoded.known)),
            )

    def _parse(self, options: ReadOptions, gold: bool) -> Spans:
        check_text(self.data)
        return self.format.parse(self.data, self.offset, options, gold)

    def _spellings(self, spans: Spans) -> tuple[bytes, I32]:
        """The text and the words' spans, with escapes undone."""
        if not (self.format.escapes_slash and b"\\" in self.data):
            return self.data, spans.words
        data, words = as_array(self.data).copy(), spans.words.copy()
        _unescape_slashes(data, words)
        return data.tobytes(), words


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
            f"byte 0x{data[bad]:02X} is not UTF-8 text. Pass --encoding with the file's encoding, "
            "such as cp1252 or utf-16. A compressed file's name must end in .gz, .bz2 or .zst.",
        )
    if b"\r" in data and (bad := lone_return(as_array(data))) >= 0:
        raise Fault(
            bad,
            "a carriage return has no line feed after it. "
            "Save the file with Unix (LF) or Windows (CRLF) line ends.",
        )


def _check_breaks(spans: Spans) -> None:
    if len(spans.words) and spans.sentences[1] > MAX_FIRST_SENTENCE:
        raise Fault(
            int(spans.words[0, 0]),
            f"the file has no sentence breaks in its first {spans.sentences[1]:,} words. End each "
            "sentence with a blank line, or give it a line of its own in the wordtag format.",
        )


def _check_writable(spans: Spans, tags: U16, names: Sequence[str], reserved: str) -> None:
    unwritable = [tag for tag, name in enumerate(names) if not set(name).isdisjoint(reserved)]
    if unwritable and len(words := np.flatnonzero(np.isin(tags, unwritable))):
        name = names[tags[words[0]]]
        mark = next(character for character in name if character in reserved)
        raise Fault(
            int(spans.words[words[0], 0]),
            f"the tag {quoted(name)} holds {mark!r}, so it would be misread in this format. "
            "Pass another --separator, or give the text as tab-separated columns.",
        )


@kernel
def _clear_underscores(data: U8, tags: I32) -> None:
    for index in range(len(tags)):
        start = tags[index, 0]
        if tags[index, 1] == start + 1 and data[start] == _UNDERSCORE:
            tags[index, 1] = start


@kernel
def _unescape_slashes(data: U8, words: I32) -> None:
    for index in range(len(words)):
        start, end = words[index, 0], words[index, 1]
        kept = start
        for at in range(start, end):
            if not (data[at] == _BACKSLASH and at + 1 < end and data[at + 1] == _SLASH):
                data[kept] = data[at]
                kept += 1
        words[index, 1] = kept
        for at in range(kept, end):  # Leftover bytes could be half of a character.
            data[at] = _UNDERSCORE
