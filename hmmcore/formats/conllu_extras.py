"""Confidences in CoNLL-U's MISC column, and best sequences in its comments."""

import re
from collections.abc import Iterable

import numpy as np

from hmmcore.analysis import Alternative
from hmmcore.compiled import F32, I32, U8, inlined, int64, kernel
from hmmcore.formats.base import BYTE_ORDER_MARK, as_array
from hmmcore.formats.extras import FRACTION, Extras, between, digits, probability_text
from hmmcore.formats.rendering import Field, Labels, render_over
from hmmcore.formats.scanning import find, has_prefix, line_at, tab_field

_CONFIDENCE, _UNKNOWN = "TagConfidence=", "UnknownWord="
_CONFIDENCE_KEY, _UNKNOWN_KEY = as_array(_CONFIDENCE.encode()), as_array(_UNKNOWN.encode())
_BAR, _UNDERSCORE = b"|_"
_COMMENT = "# n_best_"
_OLD_COMMENT = re.compile(rb"(?m)^(\xef\xbb\xbf)?%s\d+ = .*\n" % _COMMENT.encode())
# The rows that can stand before a sentence's first word: its range, and empty nodes.
_OPENING_ROW = re.compile(rb"(?:\xef\xbb\xbf)? *(?:1-|0\.)\d")


def misc_items(extras: Extras, confidences: F32) -> list[Field]:
    return [_CONFIDENCE + FRACTION, digits(confidences), extras.flag("", f"|{_UNKNOWN}Yes")]


def with_confidences(data: bytes, slots: I32, gap: int, tags: Labels, items: list[Field]) -> bytes:
    """`data` with the tags in their slots, and `items` last in MISC, `gap` columns further on."""
    text, misc = as_array(data).copy(), np.empty((len(slots), 3), np.int32)
    _clear_misc(text, slots, gap, misc)
    starts, kept, ends = misc.T
    others = between(text.tobytes(), slots[:, 1], kept)
    bar = Labels(["", "|"], kept > starts)
    return render_over(data, slots[:, 0], ends, [tags, others, bar, *items])


def comments(sequences: list[Alternative]) -> str:
    return "".join(
        f"{_COMMENT}{rank} = {probability_text(sequence)} {' '.join(sequence.tags)}\n"
        for rank, sequence in enumerate(sequences, 1)
    )


def with_comments(data: bytes, first_words: I32, n_best: Iterable[list[Alternative]]) -> bytes:
    """`data` with new comments before the rows of each sentence, and without the old ones."""
    pieces, copied = [], 0
    for word, sequences in zip(first_words.tolist(), n_best, strict=True):
        at = data.rfind(b"\n", 0, word) + 1
        while at and _OPENING_ROW.match(data, above := data.rfind(b"\n", 0, at - 1) + 1):
            at = above
        at += len(BYTE_ORDER_MARK) * data.startswith(BYTE_ORDER_MARK, at)
        line_end = b"\r\n" if data[data.find(b"\n", at) - 1] == ord("\r") else b"\n"
        new = comments(sequences).encode().replace(b"\n", line_end)
        pieces += [_OLD_COMMENT.sub(rb"\1", data[copied:at]), new]
        copied = at
    return b"".join([*pieces, data[copied:]])


@inlined
def _is_kept(data: U8, start: int, end: int) -> bool:
    if start == end or (end - start == 1 and data[start] == _UNDERSCORE):
        return False
    return not (
        has_prefix(data, start, end, _CONFIDENCE_KEY) or has_prefix(data, start, end, _UNKNOWN_KEY)
    )


@kernel
def _clear_misc(data: U8, slots: I32, gap: int, misc: I32) -> None:
    """Move the items that stay to the front. `misc` gets the start, their end and the old end."""
    for word in range(len(slots)):
        after = int64(slots[word, 1])
        start, end = tab_field(data, after, line_at(data, after)[1], gap)
        kept = item = start
        while item < end:
            item_end = find(data, item, end, _BAR)
            if _is_kept(data, item, item_end):
                for at in range(item - 1 if kept > start else item, item_end):
                    data[kept] = data[at]
                    kept += 1
            item = item_end + 1
        misc[word, 0], misc[word, 1], misc[word, 2] = start, kept, end
