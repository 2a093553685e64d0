"""A sentence a line, with spaces or tabs between its words, and no tags."""

import re

import numpy as np

from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.escapes import without_backslashes
from hmmcore.formats.parsing.faults import Fault, quoted, refuse_untagged
from hmmcore.formats.parsing.scanning import line_at, skip_blanks, word_end
from hmmcore.formats.parsing.spans import Spans, add_word, end_sentence
from hmmcore.formats.plain import PlainFormat
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, kernel

_NO_BREAK = "\xa0".encode()
_NO_BREAK_BEFORE_WORD = re.compile(_NO_BREAK + rb"(?!\d)")


class TokenLines(PlainFormat):
    name = "tokens"
    tagged_as = "wordtag"
    suffixes = (".tok",)
    ends_at_blank_line = False

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        if gold:
            raise refuse_untagged(self.name)
        spans = Spans.room_for(len(data))
        spans = spans.first(*_parse(as_array(data), ord(options.separator), spans))
        check_spaces(data, spans)
        return spans

    def unescaped(self, data: bytes, words: I32, tags: I32) -> tuple[bytes, I32, I32]:
        return *without_backslashes(data, words), tags

    def reserved(self, options: ReadOptions) -> str:
        return " \t\r\n\0" + options.separator


def check_spaces(data: bytes, spans: Spans) -> None:
    if (word := first_joined_line(data, spans.words, spans.sentences)) is not None:
        start, end = int(spans.words[word, 0]), spans.slots[word, 1]
        raise Fault(
            start,
            f"{quoted(data[start:end].decode())} has only no-break spaces between its words. "
            "Replace them with plain spaces.",
        )


def first_joined_line(data: bytes, words: I32, sentences: I32) -> int | None:
    """A no-break space is part of its word, but a line with no other kind is hardly one word."""
    text = as_array(data)
    if not (text[np.flatnonzero(text[1:] == _NO_BREAK[1])] == _NO_BREAK[0]).any():
        return None
    alone: list[int] = sentences[:-1][np.diff(sentences) == 1].tolist()
    joined = (word for word in alone if len(_NO_BREAK_BEFORE_WORD.findall(data, *words[word])) > 1)
    return next(joined, None)


@kernel
def _parse(data: U8, separator: int, spans: Spans) -> tuple[int, int]:
    words = sentences = following = 0
    while following < len(data):
        start, line_end, following = line_at(data, following)
        start = skip_blanks(data, start, line_end)
        while start < line_end:
            end = word_end(data, start, line_end)
            words = add_word(spans, words, (start, end), (end, end), separator)
            start = skip_blanks(data, end + 1, line_end)
        sentences = end_sentence(spans, words, sentences)
    return words, sentences
