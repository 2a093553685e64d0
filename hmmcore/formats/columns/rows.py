"""Finding each row's word, and the place of its tag."""

from typing import NamedTuple

from hmmcore.formats.conllu.format import is_range_or_empty_node
from hmmcore.formats.parsing.conventions.markup import BOUNDARY, WORDS, Row, line_kind
from hmmcore.formats.parsing.faults import Fault, line_from, quoted
from hmmcore.formats.parsing.scanning import (
    SPACE,
    TAB,
    count,
    find,
    line_at,
    skip_blanks,
    skip_digits,
    tab_field,
    trim,
    word_end,
)
from hmmcore.formats.parsing.spans import Spans, add_word, end_sentence
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import U8, inlined, kernel

_HASH = ord("#")
_FINE, _COLUMN_COUNT, _NO_WORD, _NO_TAG = range(4)
_Span = tuple[int, int]


class Shape(NamedTuple):
    """The word's and the tag's columns, counted from 0, and the rest as in `Layout`.

    `ids` is the ID's column in CoNLL-U Plus, and else -1.
    """

    word: int
    tag: int
    width: int
    tabbed: bool
    aligned: bool
    ids: int


def parse_rows(data: bytes, body: int, shape: Shape, gold: bool) -> Spans:
    spans = Spans.room_for(len(data))
    words, sentences, fault, at = _parse(as_array(data), body, shape, gold, spans)
    if fault:
        raise Fault(at, _explain(fault, Row(at, line_from(data, at)), shape, gold))
    return spans.first(words, sentences)


def _explain(fault: int, row: Row, shape: Shape, gold: bool) -> str:
    line = quoted(row.text)
    if fault == _NO_WORD:
        return f"{line} has no word in column {shape.word + 1}. Fill it in or remove the row."
    if fault == _COLUMN_COUNT:
        return (
            f"expected {shape.width} columns as in the first sentence, found {len(row.fields)} in "
            f"{line}. Correct the row, and use tabs between columns if a word holds a space."
        )
    if not gold:
        return (
            f"{line} has too few columns to take a tag in column {shape.tag + 1}. "
            "Correct the row, or pass another `tag_column`."
        )
    return (
        f"{line} has no tag in column {shape.tag + 1}. Write its tag or _ there, or pass "
        "`tag_column` if the tags are elsewhere (untagged text cannot be used here)."
    )


@inlined
def _split_at_spaces(data: U8, start: int, end: int, shape: Shape) -> tuple[_Span, _Span, int]:
    """The word, the tag and the number of columns. What is absent is (-1, -1)."""
    word = slot = (-1, -1)
    columns = 0
    while start < end:
        field = (start, word_end(data, start, end))
        if columns == shape.word:
            word = field
        elif columns == shape.tag:
            slot = field
        columns += 1
        start = skip_blanks(data, field[1], end)
    return word, slot, columns


@inlined
def _is_aside(data: U8, start: int, end: int, has_tab: bool, shape: Shape) -> bool:
    """A comment, where the line cannot be a row, or in CoNLL-U Plus a row that is no word's."""
    if data[start] == _HASH and (shape.ids == 0 or not has_tab):
        columns = _split_at_spaces(data, start, end, shape)[2]
        is_alone = shape.word == 0 and (columns == 1 or shape.width == 1)
        return not is_alone and (columns != shape.width or (shape.tabbed and shape.word > 0))
    if shape.ids < 0:
        return False
    start, end = tab_field(data, start, end, shape.ids)
    return is_range_or_empty_node(data, start, skip_digits(data, start, end), end)


@kernel
def _parse(
    data: U8, following: int, shape: Shape, gold: bool, spans: Spans
) -> tuple[int, int, int, int]:
    """Returns the numbers of words and sentences, a fault, and the start of its line."""
    words = sentences = 0
    while following < len(data):
        start, end, following = line_at(data, following)
        first, last = trim(data, start, end)
        has_tab = find(data, start, end, TAB) < end
        kind = line_kind(data, first, last, shape.width > 1 and not has_tab)
        if kind == BOUNDARY:
            sentences = end_sentence(spans, words, sentences)
        if kind != WORDS or _is_aside(data, first, last, has_tab, shape):
            continue

        joiner = TAB
        if has_tab:
            word = tab_field(data, start, end, shape.word)
            slot = tab_field(data, start, end, shape.tag)
            columns = count(data, start, end, TAB) + 1
            if shape.aligned and word[1] < last:
                slot = tab_field(data, skip_blanks(data, word[1], end), end, 0)
            last = end
        elif shape.width == 1 and shape.word == 0:
            word, slot, columns = (first, last), (-1, -1), 1
        else:
            word, slot, columns = _split_at_spaces(data, first, last, shape)
            if columns > 1:
                joiner = SPACE
            if columns != shape.width and not (columns == 1 and (gold or shape.tabbed)):
                return words, sentences, _COLUMN_COUNT, start

        if word[0] == word[1]:
            return words, sentences, _NO_WORD, start
        if columns < shape.tag or (gold and slot[0] == slot[1]):
            return words, sentences, _NO_TAG, start
        appended = columns == shape.tag
        if appended:
            slot = (last, last)
        words = add_word(spans, words, word, slot, joiner if appended else 0)
    return words, end_sentence(spans, words, sentences), _FINE, 0
