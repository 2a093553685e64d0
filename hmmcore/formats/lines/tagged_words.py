"""Finding `word/TAG` among the brackets, rules and SGML tags that a corpus may have around it."""

from hmmcore.formats.parsing.conventions.markup import BOUNDARY, WORDS, element_kind, ends_sentence
from hmmcore.formats.parsing.scanning import find, is_blank, line_at, skip_blanks, trim, word_end
from hmmcore.formats.parsing.spans import Spans, add_word, end_sentence
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import U8, inlined, kernel

_UNDERSCORE, _LESS, _MORE, _OPENING, _CLOSING = b"_<>[]"
_LONGEST_ELEMENT = 256


def tagged_words(data: bytes, separator: str, flowing: bool = False) -> Spans:
    """A token with no tag is a word with an empty slot. Lines end sentences unless `flowing`."""
    spans = Spans.room_for(len(data))
    return spans.first(*_parse(as_array(data), ord(separator), flowing, spans))


@inlined
def _element_end(data: U8, start: int, line_end: int) -> int:
    """After the next `>` if a token ends there, and else `start`."""
    limit = min(line_end, start + _LONGEST_ELEMENT)
    end = find(data, start, limit, _MORE) + 1
    return end if end <= limit and (end == line_end or is_blank(data[end])) else start


@inlined
def _word_end(data: U8, start: int, end: int, separator: int) -> int:
    """Where a token's last separator is, or its end if it has no tag."""
    mark = end - 2
    while mark > start and data[mark] != separator:
        mark -= 1
    no_tag_sign = mark == end - 2 and data[end - 1] == _UNDERSCORE
    return end if mark <= start or (data[end - 1] == separator and not no_tag_sign) else mark


@kernel
def _parse(data: U8, separator: int, flowing: bool, spans: Spans) -> tuple[int, int]:
    words = sentences = following = 0
    while following < len(data):
        start, last, following = line_at(data, following)
        start, last = trim(data, start, last)
        is_boundary = ends_sentence(data, start, last, True)
        while start < last and not is_boundary:
            end = _element_end(data, start, last) if data[start] == _LESS else start
            kind = element_kind(data, start, end)
            if kind == BOUNDARY:
                sentences = end_sentence(spans, words, sentences)
            elif kind == WORDS:
                end = word_end(data, start, last)
                mark = _word_end(data, start, end, separator)
                if end - start > 1 or data[start] not in (_OPENING, _CLOSING):
                    words = add_word(spans, words, (start, mark), (min(mark + 1, end), end), 0)
            start = skip_blanks(data, end, last)
        if is_boundary or not flowing:
            sentences = end_sentence(spans, words, sentences)
    return words, end_sentence(spans, words, sentences)
