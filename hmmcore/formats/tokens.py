"""A sentence a line, with spaces or tabs between its words, and no tags."""

from hmmcore.compiled import I32, U8, kernel
from hmmcore.formats.base import as_array, refuse_untagged
from hmmcore.formats.escapes import without_backslashes
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.plain import PlainFormat
from hmmcore.formats.scanning import line_at, skip_blanks, word_end
from hmmcore.formats.spans import Spans, add_word, end_sentence


class Tokens(PlainFormat):
    name = "tokens"
    tagged_as = "wordtag"
    suffixes = (".tok",)
    ends_at_blank_line = False

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        if gold:
            raise refuse_untagged(self.name)
        return split_words(data, options.separator)

    def unescaped(self, data: bytes, words: I32, tags: I32) -> tuple[bytes, I32, I32]:
        return *without_backslashes(data, words), tags

    def reserved(self, options: ReadOptions) -> str:
        return " \t\r\n\0" + options.separator


def split_words(data: bytes, separator: str) -> Spans:
    """Each line's words, with a place for the separator and a tag after each."""
    spans = Spans.room_for(len(data))
    return spans.first(*_parse(as_array(data), ord(separator), spans))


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
