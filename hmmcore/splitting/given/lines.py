"""Line breaks that were meant: after a headline, or before an item of a list."""

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I64, inlined, kernel
from hmmcore.splitting.characters import BREAK, DIGIT, LOWER, SPACE, Characters, is_unspaced

# A line is short if it has this share of its paragraph's width even with the next word on it.
# Letters differ in width, so a line of print may be somewhat shorter and still be full.
_SHORT = 0.75
_BULLETS, _AFTER_NUMBERS = tuple(map(ord, "-*•‣◦▪")), tuple(b".)")
_MOST_DIGITS = 2


def break_meant_lines(data: bytes, text: Characters) -> None:
    """Turn their SPACEs into BREAKs."""
    if b"\n" in data:
        feeds = np.flatnonzero(as_array(data) == ord("\n")).astype(np.int32)
        _break(text, np.append(text.offsets.searchsorted(feeds, "right") - 1, len(text.kinds) - 1))


@inlined
def _is_item(text: Characters, start: int) -> bool:
    kinds, codes, _ = text
    mark = start
    while kinds[mark] == DIGIT and mark < start + _MOST_DIGITS:
        mark += 1
    marked = codes[mark] in _BULLETS if mark == start else codes[mark] in _AFTER_NUMBERS
    return marked and bool(kinds[mark + 1] == SPACE)


@inlined
def _is_short(text: Characters, start: int, end: int, width: int) -> bool:
    """Whether the next word would have fitted, and may open a sentence."""
    word = end + 1
    while text.kinds[word] > BREAK and not is_unspaced(text.kinds[word - 1]):
        word += 1
    return word - start <= _SHORT * width and bool(text.kinds[end + 1] != LOWER)


@inlined
def _paragraph_start(text: Characters, at: int, earliest: int) -> int:
    """A forced cut may lie anywhere in a line."""
    while at > earliest and text.kinds[at - 1] != BREAK:
        at -= 1
    return at


@kernel
def _break(text: Characters, ends: I64) -> None:
    """`ends` has the white space at the end of each line, perhaps several times."""
    kinds, first = text.kinds, 0
    while first < len(ends):
        if kinds[ends[first]] == BREAK:
            first += 1
            continue
        opening = start = _paragraph_start(text, ends[first], 1)
        last, width, items = first, 0, 0
        while True:
            end = start
            while end < ends[last] and kinds[end] != BREAK:
                end += 1
            if start < end:
                width, items = max(width, end - start), items + _is_item(text, start)
            if kinds[end] == BREAK:
                break
            last, start = last + 1, end + 1
            while ends[last] < start:
                last += 1
        start = opening
        for end in ends[first:last]:
            if start < end:
                if _is_short(text, start, end, width) or (items > 1 and _is_item(text, end + 1)):
                    kinds[end] = BREAK
                start = end + 1
        first = max(last, first + 1)
