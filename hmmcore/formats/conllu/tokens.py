"""What CoNLL-U says of its running text: ranges, `SpaceAfter=No`, paragraphs and IDs."""

import numpy as np

from hmmcore.formats.parsing.scanning import (
    TAB,
    has_prefix,
    line_at,
    skip_blanks,
    skip_digits,
    tab_field,
    trim,
)
from hmmcore.formats.parsing.spans import Spans
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, Bools, inlined, kernel
from hmmcore.kernels.intrinsics import item
from hmmcore.text.batch import Heads, Tokens

_NO_SPACE, _PARAGRAPH, _DOCUMENT, _ID = map(
    as_array, b"SpaceAfter=No newpar newdoc sent_id".split()
)
_HASH, _HYPHEN, _ZERO, _CAPITAL_S, _EQUALS, _BAR = b"#-0S=|"
_LONGEST_ID = 6


def read_tokens(data: bytes, spans: Spans, after_misc: int) -> tuple[Tokens, Heads]:
    """Of records that were parsed without a fault. A range that fits no words is passed over.

    `after_misc` is the number of columns that follow MISC.
    """
    room = len(spans.words)
    places, firsts = np.empty((room, 2), np.int32), np.empty(room + 1, np.int32)
    glued, sentences = np.empty(room, bool), len(spans.sentences) - 1
    heads = Heads(np.zeros(sentences, bool), np.zeros((sentences, 2), np.int32))
    count = _read(as_array(data), spans, after_misc, places, firsts, glued, heads)
    return Tokens(places[:count], firsts[: count + 1], glued[:count]), heads


@inlined
def _lacks_space(data: U8, start: int, end: int, after_misc: int) -> bool:
    """Whether the MISC of a row, which is read from `start`, says so."""
    at = end - 1
    while at > start and data[at] <= 0x20:
        at -= 1
    while at > start and after_misc:
        at, after_misc = at - 1, after_misc - (data[at] == TAB)
    while at > start and data[at] != TAB:
        opens = (data[at - 1] <= 0x20) | (data[at - 1] == _BAR)  # Not `CorrectSpaceAfter=No`.
        if (data[at] == _CAPITAL_S) & opens and has_prefix(data, at, end, _NO_SPACE):
            return True
        at -= 1
    return False


@inlined
def _number(data: U8, start: int, end: int) -> int:
    value = 0
    for at in range(start, min(end, start + _LONGEST_ID)):
        value = 10 * value + data[at] - _ZERO
    return value


@inlined
def _read_comment(data: U8, start: int, end: int, heads: Heads, sentence: int) -> None:
    if has_prefix(data, start, end, _PARAGRAPH) or has_prefix(data, start, end, _DOCUMENT):
        heads.opens[sentence] = True
    elif has_prefix(data, start, end, _ID):
        start = skip_blanks(data, start + len(_ID), end)
        if start < end and data[start] == _EQUALS:
            heads.ids[sentence, 0], heads.ids[sentence, 1] = trim(data, start + 1, end)


@kernel
def _read(
    data: U8, spans: Spans, after_misc: int, places: I32, firsts: I32, glued: Bools, heads: Heads
) -> int:
    count = following = covered = 0
    for sentence in range(len(spans.sentences) - 1):
        stop = spans.sentences[sentence + 1]
        for word in range(spans.sentences[sentence], stop):
            place, size = (item(spans.words, 2 * word), item(spans.words, 2 * word + 1)), 1
            start, end, following = line_at(data, following)
            row = start, end
            while end < spans.words[word, 0]:  # The lines since the last word's.
                start = skip_blanks(data, start, end)
                mark = skip_digits(data, start, end)
                if start < end and data[start] == _HASH:
                    _read_comment(data, skip_blanks(data, start + 1, end), end, heads, sentence)
                elif mark < end and data[mark] == _HYPHEN:
                    last = _number(data, mark + 1, skip_digits(data, mark + 1, end))
                    first = word - spans.sentences[sentence] + 1
                    words = (last - first + 1) * (_number(data, start, mark) == first)
                    form = tab_field(data, mark, end, 1)
                    if 1 < words <= stop - word and form[0] < form[1]:
                        place, size, row = form, words, (start, end)
                start, end, following = line_at(data, following)
            if word >= covered:
                row = (start, end) if size == 1 else row
                places[count, 0], places[count, 1] = place
                firsts[count] = word
                glued[count] = _lacks_space(data, row[0], row[1], after_misc)
                count, covered = count + 1, word + size
    firsts[count] = len(spans.words)
    return count
