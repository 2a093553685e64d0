"""What a format is, and what its parser gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from hmmcore.batch import Column
from hmmcore.compiled import I32, U8, inlined
from hmmcore.formats.options import ReadOptions


class Fault(Exception):
    """Bad input at a byte offset. The reader adds the file's name and the line."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(offset, message)
        self.offset = offset
        self.message = message


class Spans(NamedTuple):
    """Where a parser found things, in the order of the text.

    Attributes:
        words: (words, 2), the start and end of each word.
        slots: (words, 2), the bytes that each word's tag takes up, or the empty place for it.
        joiners: (words,), the byte to write before the tag, or 0 if none is needed.
        sentences: (sentences + 1,), the index of each sentence's first word, then the word count.
    """

    words: I32
    slots: I32
    joiners: U8
    sentences: I32

    @staticmethod
    def room_for(size: int) -> Spans:
        """Enough for `size` bytes of any format: a word and what ends it take at least two."""
        most = size // 2 + 1
        spans = Spans(
            np.empty((most, 2), np.int32),
            np.empty((most, 2), np.int32),
            np.empty(most, np.uint8),
            np.empty(most + 1, np.int32),
        )
        spans.sentences[0] = 0
        return spans

    def first(self, words: int, sentences: int) -> Spans:
        return Spans(
            self.words[:words],
            self.slots[:words],
            self.joiners[:words],
            self.sentences[: sentences + 1],
        )


@inlined
def add_word(
    spans: Spans, words: int, word: tuple[int, int], slot: tuple[int, int], joiner: int
) -> int:
    """Record a word, and return the new number of words."""
    spans.words[words, 0], spans.words[words, 1] = word
    spans.slots[words, 0], spans.slots[words, 1] = slot
    spans.joiners[words] = joiner
    return words + 1


@inlined
def end_sentence(spans: Spans, words: int, sentences: int) -> int:
    """Close the sentence if it has words, and return the new number of sentences."""
    if words > spans.sentences[sentences]:
        sentences += 1
        spans.sentences[sentences] = words
    return sentences


class Format(ABC):
    """One way of writing sentences. An instance is immutable and can be pickled."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    #: The name of the format that tagging turns this one into.
    tagged_as: ClassVar[str]
    #: Whether a blank line ends a record. Otherwise every line is one.
    ends_at_blank_line: ClassVar[bool]
    #: Whether `\/` in a word stands for `/`, as in the Penn Treebank.
    escapes_slash: ClassVar[bool] = True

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
    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        """Parse whole records of valid UTF-8 that start at `offset` in their file.

        Raises:
            Fault: at the first bad record. With `gold`, a missing tag makes one.
        """

    def column(self, options: ReadOptions) -> Column | None:
        """The CoNLL-U column that the tags are in, if any."""
        return None

    def reserved(self, options: ReadOptions) -> str:
        """The characters that a tag cannot hold in this format's output."""
        return "\t\r\n"


def as_array(data: bytes) -> U8:
    return np.frombuffer(data, np.uint8)


def line_from(data: bytes, start: int) -> str:
    end = data.find(b"\n", start)
    return data[start : len(data) if end < 0 else end].decode().rstrip("\r")


def quoted(text: str) -> str:
    """Users' text as it appears in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
