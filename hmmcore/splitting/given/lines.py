"""Line breaks that were meant: after a headline, or before an item of a list."""

from hmmcore.kernels.compiled import I64, U8, inlined
from hmmcore.kernels.intrinsics import item, put
from hmmcore.splitting.characters import BREAK, DIGIT, LOWER, SPACE, UPPER, Characters, is_unspaced

# A line is short if it has this share of its paragraph's width even with the next word on it.
# Letters differ in width, so a line of print may be somewhat shorter and still be full.
_SHORT = 0.75
_BULLETS, _AFTER_NUMBERS = tuple(map(ord, "-*•‣◦▪")), tuple(b".)")
_OPENING, _CLOSING, _LINE_FEED = b"()\n"
_MOST_DIGITS = 2
# A text starts with a BREAK of no width, and a forced cut may be another.
_MOST_WITHOUT_WIDTH = 2


@inlined
def line_ends(data: U8, text: Characters, cuts: I64, places: I64) -> int:
    """The white space at the text's two ends, at its line feeds and at its forced `cuts`.

    Returns how many `places` they fill. Some may be listed several times.
    """
    count, start, places[0] = 1, 0, 0
    for number in range(len(cuts) + 1):
        end = cuts[number] if number < len(cuts) else len(data)
        for at in range(start, end):
            put(places, count, at)
            count += item(data, at) == _LINE_FEED
        places[count], count, start = end, count + 1, end
    _to_characters(text, places[:count])
    return count


@inlined
def _to_characters(text: Characters, places: I64) -> None:
    """A character has a byte or more, so each is at most as many characters on as it is bytes."""
    at, offsets = 0, text.offsets
    for number in range(1, len(places) - 1):
        ahead = max(places[number] - offsets[min(at + 1, len(offsets) - 1)], 0)
        at = min(at + 1 + ahead + _MOST_WITHOUT_WIDTH, len(offsets) - 1)
        while offsets[at] > places[number] or text.kinds[at] > BREAK:
            at -= 1
        places[number] = at
    places[len(places) - 1] = len(offsets) - 1


@inlined
def _is_item(text: Characters, start: int) -> bool:
    kinds, codes, _ = text
    first = mark = start + (codes[start] == _OPENING)
    while kinds[mark] == DIGIT and mark < first + _MOST_DIGITS:
        mark += 1
    if mark == first and LOWER <= kinds[mark] <= UPPER and codes[mark + 1] == _CLOSING:
        mark += 1
    marked = codes[mark] in _BULLETS if mark == first else codes[mark] in _AFTER_NUMBERS
    return marked and bool(kinds[mark + 1] == SPACE)


@inlined
def _is_short(text: Characters, start: int, end: int, width: int) -> bool:
    """Whether the next word would have fitted, and may open a sentence."""
    word = end + 1
    while text.kinds[word] > BREAK and not is_unspaced(text.kinds[word - 1]):
        word += 1
    return word - start <= _SHORT * width and bool(text.kinds[end + 1] != LOWER)


@inlined
def break_meant_lines(text: Characters, ends: I64) -> None:
    """Turn their SPACEs into BREAKs. `ends` is from `line_ends`."""
    first = width = items = 0
    for last in range(1, len(ends)):
        if ends[last - 1] < ends[last]:
            width = max(width, ends[last] - ends[last - 1] - 1)
            items += _is_item(text, ends[last - 1] + 1)
        if text.kinds[ends[last]] == BREAK:
            for line in range(first + 1, last):
                start, end = ends[line - 1] + 1, ends[line]
                if start < end and text.kinds[end] == SPACE:
                    is_item = items > 1 and _is_item(text, end + 1)
                    text.kinds[end] = (
                        BREAK if is_item or _is_short(text, start, end, width) else SPACE
                    )
            first, width, items = last, 0, 0
