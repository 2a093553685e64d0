"""Undoing escapes. The text is copied only if it may have one, and the spans shrink in the copy."""

import html
import re
from collections.abc import Callable

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, inlined, kernel
from hmmcore.text.batch import respelt
from hmmcore.text.results import Strings

_BACKSLASH, _SLASH, _QUOTE, _COMMA, _SEMICOLON, _FILLER = b'\\/",;_'


def without_backslashes(data: bytes, words: I32) -> tuple[bytes, I32]:
    """`\\/` stands for `/`, as in the Penn Treebank."""
    if b"\\" not in data:
        return data, words
    text, words = as_array(data).copy(), words.copy()
    _unescape_slashes(text, words)
    return text.tobytes(), words


def without_quotes(data: bytes, cells: I32, always: bool = False) -> tuple[bytes, I32]:
    """A spreadsheet quotes a cell that has a quotation mark, which it doubles, or a comma."""
    if b'"' not in data:
        return data, cells
    text, shrunk = as_array(data).copy(), cells.copy()
    return (text.tobytes(), shrunk) if _unquote(text, shrunk, always) else (data, cells)


def without_entities(data: bytes, cells: I32) -> tuple[bytes, I32]:
    """`&lt;` stands for `<`, as in XML. One for white space or a control character stays."""

    def meant(found: re.Match[str]) -> str:
        text = html.unescape(found[0])
        return text if text.isprintable() and text.strip() and text[1:][-1:] != ";" else found[0]

    return _respelt(Strings(data, cells), b"&", r"&#?\w{1,30};", meant)


def with_entities(values: Strings) -> Strings:
    return _respelt(values, b"&<>", "[&<>]", lambda found: html.escape(found[0]))


def _respelt(
    values: Strings, marks: bytes, pattern: str, new: Callable[[re.Match[str]], str]
) -> Strings:
    """With a pattern replaced in the values that hold one of the `marks`."""
    data, spans = values
    if not (present := [mark for mark in marks if mark in data]):
        return values
    places = np.flatnonzero(np.isin(as_array(data), present, kind="sort"))
    chosen = np.flatnonzero(np.diff(places.searchsorted(spans)))
    return Strings(*respelt(data, spans, chosen, pattern, new))


@inlined
def _shrink(data: U8, spans: I32, index: int, end: int) -> None:
    for at in range(end, spans[index, 1]):  # Leftover bytes could be half of a character.
        data[at] = _FILLER
    spans[index, 1] = end


@kernel
def _unescape_slashes(data: U8, words: I32) -> None:
    for index in range(len(words)):
        start, end = words[index, 0], words[index, 1]
        kept = start
        for at in range(start, end):
            if not (data[at] == _BACKSLASH and at + 1 < end and data[at + 1] == _SLASH):
                data[kept] = data[at]
                kept += 1
        _shrink(data, words, index, kept)


@inlined
def _is_quoted(data: U8, start: int, end: int, needed: bool) -> bool:
    if end - start < 3 or data[start] != _QUOTE or data[end - 1] != _QUOTE:
        return False
    at = start + 1
    while at < end - 1:
        if data[at] == _QUOTE:
            at += 1
            if at == end - 1 or data[at] != _QUOTE:
                return False
        needed |= data[at] in (_QUOTE, _COMMA, _SEMICOLON)
        at += 1
    return needed


@kernel
def _unquote(data: U8, cells: I32, always: bool) -> bool:
    changed = False
    for index in range(len(cells)):
        kept, end = cells[index, 0], cells[index, 1]
        if _is_quoted(data, kept, end, always):
            changed = True
            at = kept + 1
            while at < end - 1:
                data[kept] = data[at]
                at += 2 if data[at] == _QUOTE else 1
                kept += 1
            _shrink(data, cells, index, kept)
    return changed
