"""The columns of lemmas and the other layers: those that a header names, or TreeTagger's third."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hmmcore.formats.columns.layout import Layout
from hmmcore.formats.parsing.escapes import with_entities, without_quotes
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.formats.parsing.scanning import (
    NEWLINE,
    TAB,
    count,
    line_at,
    skip_blanks,
    tab_field,
    trim,
    word_end,
)
from hmmcore.formats.writing.rendering import Edit, Slices
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, Bools, inlined, kernel
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import distinct
from hmmcore.text.batch import respelt
from hmmcore.text.results import Labels, Strings
from hmmcore.text.tagset import Layer

#: New columns come in this order.
ORDER: tuple[Layer, ...] = ("lemma", "upos", "xpos", "feats")
# What TreeTagger writes where it has no lemma.
_PLACEHOLDERS = ("<unknown>", "@card@", "@ord@")


class _Cells(NamedTuple):
    """One column, at each word's row.

    Attributes:
        spans: (words, 2), or the empty span at the end of a row that is too short.
        widths, tabbed: (words,), how many columns the row has, and whether tabs part them.
    """

    spans: I32
    widths: I32
    tabbed: Bools

    @classmethod
    def of(cls, data: bytes, words: I32, layout: Layout, index: int) -> _Cells:
        cells = cls(
            np.empty_like(words), np.empty(len(words), np.int32), np.empty(len(words), bool)
        )
        _find(as_array(data), words, index, layout.width == 1, layout.aligned, cells)
        return cells


def read_cells(data: bytes, words: I32, layout: Layout, index: int) -> I32:
    spans = _Cells.of(data, words, layout, index).spans
    names, chosen = distinct(data, spans)
    spans[np.isin(chosen, [names.index(each) for each in _PLACEHOLDERS if each in names])] = 0
    return spans


def places_for(layout: Layout, tag: int, layers: Collection[Layer]) -> dict[int, Layer]:
    """The column of each layer: its own if the file has one, or else a new one."""
    places, width = {}, max(layout.width, len(layout.names), tag + 1)
    for layer in filter(layers.__contains__, ORDER):
        if (index := layout.layer_index(layer)) in (None, tag):
            index, width = width, width + 1
        places[index or 0] = layer
    return dict(sorted(places.items()))


def layer_edits(
    data: bytes,
    words: I32,
    layout: Layout,
    tag: int,
    tag_ends: I32,
    values: Mapping[Layer, Strings],
) -> Iterator[tuple[int, Edit]]:
    """Each with its column. They follow or precede the edit of the column `tag`."""
    before = 0
    for index, layer in places_for(layout, tag, values).items():
        spans, widths, tabbed = _Cells.of(data, words, layout, index)
        spans = np.maximum(spans, tag_ends[:, None]) if index > tag else spans
        if index != layout.layer_index(layer) and (taken := spans[:, 0] < spans[:, 1]).any():
            start, end = spans[taken.argmax()].tolist()
            raise Fault(
                start,
                f"this row has more columns than the first, and its {layer} would overwrite "
                f"{quoted(data[start:end].decode())}. Add a header row that names every column.",
            )
        _check_spaces(words[~tabbed], Strings(values[layer].data, values[layer].spans[~tabbed]))
        missing = (index + 1 - np.maximum(widths, max(before, tag + 1 if tag < index else 0))).clip(
            0
        )
        cells = with_entities(values[layer]) if layout.escaped else values[layer]
        gaps = [gap * size for size in range(int(missing.max(initial=0)) + 1) for gap in " \t"]
        yield (
            index,
            Edit(
                spans[:, 0],
                spans[:, 1],
                [
                    Labels(gaps, 2 * missing + tabbed),
                    Slices(*_quoted_alike(data, words, cells)),
                ],
            ),
        )
        before = index + 1


def _quoted_alike(data: bytes, words: I32, values: Strings) -> Strings:
    """Where a spreadsheet had to quote the word, it must quote such a value too."""
    rows = np.flatnonzero((without_quotes(data, words)[1] != words).any(axis=1))
    doubled = respelt(*values, rows, '"', '""')
    return Strings(*respelt(*doubled, rows, '^.*[",;].*$', r'"\g<0>"'))


def _check_spaces(words: I32, values: Strings) -> None:
    names, chosen = distinct(*values)
    if spaced := [number for number, name in enumerate(names) if " " in name]:
        raise Fault(
            int(words[(chosen == spaced[0]).argmax(), 0]),
            f"{quoted(names[spaced[0]])} holds a space, so it would be misread in this row. "
            "Put tabs between the columns, or pass `output_format='conllu'`.",
        )


@inlined
def _line_start(data: U8, at: int) -> int:
    while at > 0 and data[at - 1] != NEWLINE:
        at -= 1
    return at


@kernel
def _find(data: U8, words: I32, index: int, narrow: bool, aligned: bool, cells: _Cells) -> None:
    """In a `narrow` file a space may be part of the word. `aligned` is as in `Layout`."""
    for word in range(len(words)):
        start, end, _ = line_at(data, _line_start(data, item(words, 2 * word)))
        width, (first, last) = count(data, start, end, TAB) + 1, trim(data, start, end)
        tabbed, span = width > 1 or narrow or aligned, (last, last)
        if aligned:
            width = min(width, 2)
        elif width > 1:
            span = tab_field(data, start, end, index) if index < width else (end, end)
        elif not narrow:
            width = 0
            while first < last:
                span = (first, word_end(data, first, last)) if width == index else span
                first, width = skip_blanks(data, word_end(data, first, last), last), width + 1
            tabbed = width == 1
        cells.spans[word, 0], cells.spans[word, 1] = span
        cells.widths[word], cells.tabbed[word] = width, tabbed
