"""A tag's confidence and whether its word was known, as the two columns after the tag."""

import numpy as np

from hmmcore.compiled import F32, I32, U8, Bools, inlined, int64, kernel
from hmmcore.formats.base import as_array
from hmmcore.formats.extras import DIGITS, FRACTION, Extras, digits
from hmmcore.formats.layout import first_sentence
from hmmcore.formats.rendering import Field, Labels, render_over
from hmmcore.formats.scanning import TAB, find, has_prefix, line_at, skip_blanks, word_end
from hmmcore.formats.spans import Spans

HEADINGS = ["confidence", "unknown"]
_FLAGS, _GAPS = ("known", "unknown"), " \t"
_KNOWN, _UNKNOWN, _FRACTION = (as_array(text.encode()) for text in (*_FLAGS, FRACTION))


def cells(
    tags: Labels, extras: Extras, confidences: F32, joined: Bools, tabbed: Bools
) -> list[Field]:
    """A tag and its two cells, with a gap before the tag where `joined`.

    Each field costs as much as the next, so the gaps are part of their neighbours' labels.
    """
    names = [
        f"{gap * before}{name}{gap}{FRACTION}"
        for name in tags.names
        for before in (0, 1)
        for gap in _GAPS
    ]
    flags = [gap + flag for flag in _FLAGS for gap in _GAPS]
    return [
        Labels(names, 4 * tags.chosen + np.uint8(2) * joined + tabbed),
        digits(confidences),
        Labels(flags, np.uint8(2) * extras.unknown + tabbed),
    ]


def with_confidences(
    data: bytes, spans: Spans, aligned: bool, tags: Labels, extras: Extras, confidences: F32
) -> bytes:
    """`data` with each tag and its two cells, which replace those of an earlier run."""
    ends, tabbed = np.empty(len(spans.slots), np.int32), np.empty(len(spans.slots), bool)
    _survey_rows(as_array(data), spans, ends, tabbed)
    starts, joined = spans.slots[:, 0], spans.joiners != 0
    if aligned:  # In a wider row, a run of tabs would be read as empty columns.
        starts, joined = spans.words[:, 1], np.ones_like(joined)
    return render_over(data, starts, ends, cells(tags, extras, confidences, joined, tabbed))


def with_headings(data: bytes, body: int, tag: int) -> bytes:
    """If there is a header row before `body`, name the new columns in it."""
    header = first_sentence(data[:body])[0]
    if header is None:
        return data
    names = header.fields + ["tag"] * (len(header.fields) <= tag)
    if names[tag + 1 : tag + 3] != HEADINGS:
        names[tag + 1 : tag + 1] = HEADINGS
    row = ("\t" if "\t" in header.text else " ").join(names).encode()
    return data[: header.offset] + data[header.offset :].replace(header.text.encode(), row, 1)


@inlined
def _next_cell(data: U8, at: int, end: int) -> tuple[int, int]:
    start = skip_blanks(data, at, end)
    return start, word_end(data, start, end)


@inlined
def _is_cell(data: U8, cell: tuple[int, int], prefix: U8, size: int) -> bool:
    return cell[1] - cell[0] == size and has_prefix(data, cell[0], cell[1], prefix)


@kernel
def _survey_rows(data: U8, spans: Spans, ends: I32, tabbed: Bools) -> None:
    """Find where each tag ends, with any cells of an earlier run, and which rows have tabs."""
    for word in range(len(ends)):
        after = int64(spans.slots[word, 1])
        end = line_at(data, after)[1]
        first = int64(min(spans.words[word, 0], spans.slots[word, 0]))
        tabbed[word] = spans.joiners[word] == TAB or find(data, first, end, TAB) < end
        number = _next_cell(data, after, end)
        flag = _next_cell(data, number[1], end)
        is_ours = _is_cell(data, number, _FRACTION, len(_FRACTION) + DIGITS) and (
            _is_cell(data, flag, _KNOWN, len(_KNOWN))
            or _is_cell(data, flag, _UNKNOWN, len(_UNKNOWN))
        )
        ends[word] = flag[1] if is_ours else after
