"""A tag's confidence and whether its word was known, as the two columns after the tag."""

import re
from collections.abc import Mapping

import numpy as np

from hmmcore.formats.columns.layout import Layout
from hmmcore.formats.columns.opening import DECLARATION, Opening, header_of, headings_of
from hmmcore.formats.parsing.faults import Fault
from hmmcore.formats.parsing.scanning import (
    SPACE,
    TAB,
    find,
    has_prefix,
    is_blank,
    line_at,
    skip_blanks,
    skip_digits,
    trim,
    word_end,
)
from hmmcore.formats.parsing.spans import Spans
from hmmcore.formats.writing.extras import DIGITS, FRACTION, digits
from hmmcore.formats.writing.rendering import Edit, Field
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, Bools, inlined, int64, kernel
from hmmcore.text.results import Decoded, Labels

HEADINGS = ["confidence", "unknown"]
_FLAGS, _GAPS = ("known", "unknown"), " \t"
_KNOWN, _UNKNOWN, _FRACTION, _NO_VALUE = (as_array(t.encode()) for t in (*_FLAGS, FRACTION, "_"))
_OUR_CELLS = re.compile(rf"0[.,]\d+ (?:{'|'.join(_FLAGS)})")


def cells(found: Decoded, joined: Bools, tabbed: Bools) -> list[Field]:
    """A tag and any two cells of its confidence, with a gap before the tag where `joined`.

    Each field costs as much as the next, so the gaps are part of their neighbours' labels.
    """
    more = found.confidences is not None
    names = [
        f"{gap * before}{name}{(gap + FRACTION) * more}"
        for name in found.names
        for before in (0, 1)
        for gap in _GAPS
    ]
    tags = Labels(names, 4 * found.tags + np.uint8(2) * joined + tabbed)
    flags = [gap + flag for flag in _FLAGS for gap in _GAPS]
    return (
        [tags, digits(found), Labels(flags, np.uint8(2) * ~found.known + tabbed)]
        if more
        else [tags]
    )


def tag_edit(data: bytes, spans: Spans, aligned: bool, found: Decoded) -> Edit:
    """Puts a tag in each slot, with its two cells if there are confidences."""
    tabbed = np.empty(len(spans.slots), bool)
    _find_tabbed(as_array(data), spans, tabbed)
    (starts, ends), joined = spans.slots.T, spans.joiners != 0
    if aligned:  # In a wider row, a run of tabs would be read as empty columns.
        starts, joined = spans.words[:, 1], np.ones_like(joined)
    return Edit(starts, ends, cells(found, joined, tabbed))


def has_headings(layout: Layout, head: bytes, tag: int) -> bool:
    """Whether the header names our two columns, and the first sentence bears that out."""
    if list(layout.names[tag + 1 : tag + 3]) != HEADINGS:
        return False
    rows = [" ".join(row.fields[tag + 1 : tag + 3]).strip(" _") for row in Opening.of(head).rows]
    return not any(rows) or any(map(_OUR_CELLS.fullmatch, rows))


def take_in_cells(data: bytes, slots: I32, headed: bool) -> None:
    """Extend each slot over the two cells of an earlier run, so that they are overwritten too.

    Under their headings, the columns must go from every row, or those after them would shift.
    """
    if (word := _take_in_cells(as_array(data), slots, headed)) >= 0:
        raise Fault(
            int(slots[word, 0]),
            "the columns confidence and unknown hold something else here than an earlier result, "
            "and tagging would overwrite it. Rename them in the header to keep them.",
        )


def with_headings(
    data: bytes, body: int, tag: int, new: Mapping[int, str], had_cells: bool, has_cells: bool
) -> bytes:
    """Make any header row before `body` fit the rows. `new` has names for columns without one."""
    header = header_of(data[:body])
    if header is None:
        return data
    names = headings_of(header)
    for index, name in sorted(new.items()):
        if not any(names[index : index + 1]):
            names[index : index + 1] = [*["_"] * (index - len(names)), name]
    if had_cells != has_cells:
        names[tag + 1 : tag + 1 + len(HEADINGS) * had_cells] = HEADINGS * has_cells
    if names == headings_of(header):
        return data
    row = ("\t" if "\t" in header.text else " ").join(names).encode()
    if declared := DECLARATION.match(header.text):
        row = (declared[0] + " ".join(name.upper() for name in names)).encode()
    return data[: header.offset] + data[header.offset :].replace(header.text.encode(), row, 1)


@inlined
def _next_cell(data: U8, at: int, end: int) -> tuple[int, int]:
    """The cell after the gap at `at`. Between two tabs it is empty."""
    while at < end and data[at] == SPACE:
        at += 1
    if at < end and data[at] == TAB:
        return trim(data, at + 1, find(data, at + 1, end, TAB))
    return at, word_end(data, at, end)


@inlined
def _is(data: U8, cell: tuple[int, int], text: U8) -> bool:
    return cell[1] - cell[0] == len(text) and has_prefix(data, cell[0], cell[1], text)


@inlined
def _is_blank(data: U8, cell: tuple[int, int]) -> bool:
    return cell[0] == cell[1] or _is(data, cell, _NO_VALUE)


@kernel
def _take_in_cells(data: U8, slots: I32, headed: bool) -> int:
    """Returns the first word with other cells under the headings, or -1."""
    for word in range(len(slots)):
        after = int64(slots[word, 1])
        if after == len(data) or not is_blank(data[after]):
            continue
        if not headed and not has_prefix(
            data, skip_blanks(data, after, len(data)), len(data), _FRACTION
        ):
            continue
        end = line_at(data, after)[1]
        number = _next_cell(data, after, end)
        flag = _next_cell(data, number[1], end)
        # A spreadsheet drops a number's last zeros, but only the headings can vouch for that.
        is_ours = (_is(data, flag, _KNOWN) or _is(data, flag, _UNKNOWN)) and (
            headed
            or number[1] - number[0]
            == len(_FRACTION) + DIGITS
            == skip_digits(data, number[0] + len(_FRACTION), number[1]) - number[0]
        )
        if is_ours or (headed and _is_blank(data, number) and _is_blank(data, flag)):
            slots[word, 1] = flag[1]
        elif headed:
            return word
    return -1


@kernel
def _find_tabbed(data: U8, spans: Spans, tabbed: Bools) -> None:
    for word in range(len(tabbed)):
        end = line_at(data, int64(spans.slots[word, 1]))[1]
        first = int64(min(spans.words[word, 0], spans.slots[word, 0]))
        tabbed[word] = spans.joiners[word] == TAB or find(data, first, end, TAB) < end
