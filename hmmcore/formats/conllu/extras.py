"""Confidences in CoNLL-U's MISC column, and best sequences in its comments."""

import re
from collections.abc import Iterable

import numpy as np

from hmmcore.formats.base import BYTE_ORDER_MARK
from hmmcore.formats.parsing.scanning import (
    contains,
    find,
    has_prefix,
    line_at,
    skip_digits,
    tab_field,
)
from hmmcore.formats.writing.extras import DIGITS, FRACTION, between, digits, probability_text
from hmmcore.formats.writing.rendering import Edit, Field, render_over
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, inlined, int64, kernel
from hmmcore.text.results import Alternative, Decoded, Labels

_CONFIDENCE, _UNKNOWN = "TagConfidence=", "UnknownWord="
_CONFIDENCE_KEY, _UNKNOWN_KEY = as_array(_CONFIDENCE.encode()), as_array(_UNKNOWN.encode())
_OUR_CONFIDENCE = as_array((_CONFIDENCE + FRACTION).encode())
_OUR_SIZE = len(_OUR_CONFIDENCE) + DIGITS
_BAR, _UNDERSCORE = b"|_"
_COMMENT = "# n_best_"
_COMMENT_START = as_array(_COMMENT.encode())
_OLD_COMMENT = re.compile(
    rb"(?m)^(\xef\xbb\xbf)?%s\d+ = (?:0\.\d+|\d(?:\.\d+)?e-\d+) \S.*\n" % _COMMENT.encode()
)
# The rows that can stand before a sentence's first word: its range, and empty nodes.
_OPENING_ROW = re.compile(rb"(?:\xef\xbb\xbf)? *(?:1-|0\.)\d")


def misc_items(found: Decoded) -> list[Field]:
    return [_CONFIDENCE + FRACTION, digits(found), Labels([f"|{_UNKNOWN}Yes", ""], found.known)]


def has_confidences(data: bytes) -> bool:
    return contains(as_array(data), _OUR_CONFIDENCE)


def with_misc(data: bytes, slots: I32, gap: int, found: Decoded) -> bytes:
    """`data` with the tags in their slots, and only this run's items in MISC, `gap` columns on."""
    text, misc = as_array(data).copy(), np.empty((len(slots), 3), np.int32)
    _clear_misc(text, slots, gap, found.confidences is not None, misc)
    starts, kept, ends = misc.T
    items: list[Field] = [Labels(["", "_"], (kept == starts) & (kept < ends))]
    if found.confidences is not None:
        items = [Labels(["", "|"], kept > starts), *misc_items(found)]
    others = between(text.tobytes(), slots[:, 1], kept)
    return render_over(data, Edit(slots[:, 0], ends, [found.labels, others, *items]))


def without_comments(data: bytes) -> bytes:
    """`data` without the best sequences of an earlier run."""
    return _OLD_COMMENT.sub(rb"\1", data) if contains(as_array(data), _COMMENT_START) else data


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


@inlined
def _has_our_confidence(data: U8, item: int, end: int) -> bool:
    while item < end:
        item_end = find(data, item, end, _BAR)
        if has_prefix(data, item, item_end, _OUR_CONFIDENCE):
            return skip_digits(data, item + len(_OUR_CONFIDENCE), item_end) - item == _OUR_SIZE
        item = item_end + 1
    return False


@kernel
def _clear_misc(data: U8, slots: I32, gap: int, every_row: bool, misc: I32) -> None:
    """Move the items that stay to the front. `misc` gets the start, their end and the old end."""
    for word in range(len(slots)):
        after = int64(slots[word, 1])
        start, end = tab_field(data, after, line_at(data, after)[1], gap)
        kept = item = start if every_row or _has_our_confidence(data, start, end) else end
        while item < end:
            item_end = find(data, item, end, _BAR)
            if _is_kept(data, item, item_end):
                for at in range(item - 1 if kept > start else item, item_end):
                    data[kept] = data[at]
                    kept += 1
            item = item_end + 1
        misc[word, 0], misc[word, 1], misc[word, 2] = start, kept, end
