"""Finding lines, fields and words in bytes: the steps that every parser is made of."""

from typing import cast

import numpy as np

from hmmcore.kernels.compiled import U8, inlined, kernel
from hmmcore.kernels.intrinsics import WINDOW, bit_count, lowest_bit, window_bits

# Numba would compile a function anew for each plain integer constant that it is passed.
TAB, NEWLINE, RETURN, SPACE = cast(list[int], list(np.frombuffer(b"\t\n\r ", np.uint8)))
_ZERO, _NINE = b"09"


@inlined
def _matches(data: U8, at: int, byte: int) -> int:
    """The window's bits, never reading past the end of the data."""
    bits = 0
    if at + WINDOW <= len(data):
        bits = window_bits(data, at, byte)
    else:
        for index in range(at, len(data)):
            bits |= (data[index] == byte) << (index - at)
    return bits


@inlined
def find(data: U8, start: int, end: int, byte: int) -> int:
    """The first place of the byte in [start, end), or `end`."""
    while start < end:
        bits = _matches(data, start, byte)
        if bits:
            found: int = start + lowest_bit(bits)
            return found if found < end else end
        start += WINDOW
    return end


@inlined
def count(data: U8, start: int, end: int, byte: int) -> int:
    total = 0
    while start < end:
        bits = _matches(data, start, byte)
        if end - start < WINDOW:
            bits &= (1 << (end - start)) - 1
        total += bit_count(bits)
        start += WINDOW
    return total


@inlined
def has_prefix(data: U8, start: int, end: int, prefix: U8) -> bool:
    same = 0
    while same < min(len(prefix), end - start) and data[start + same] == prefix[same]:
        same += 1
    return same == len(prefix)


@inlined
def is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB)


@inlined
def skip_blanks(data: U8, start: int, end: int) -> int:
    while start < end and is_blank(data[start]):
        start += 1
    return start


@inlined
def word_end(data: U8, start: int, end: int) -> int:
    """The first space or tab in [start, end), or `end`."""
    while start < end:
        bits = _matches(data, start, SPACE) | _matches(data, start, TAB)
        if bits:
            found: int = start + lowest_bit(bits)
            return found if found < end else end
        start += WINDOW
    return end


@inlined
def trim(data: U8, start: int, end: int) -> tuple[int, int]:
    while start < end and is_blank(data[end - 1]):
        end -= 1
    return skip_blanks(data, start, end), end


@inlined
def line_at(data: U8, start: int) -> tuple[int, int, int]:
    """A line's start and end, without a byte-order mark or line end, and the next line's start.

    Any line may have the mark, because people join files with `cat`.
    """
    end = find(data, start, len(data), NEWLINE)
    following = end + 1
    while start < end and data[end - 1] == RETURN:
        end -= 1
    if end - start > 2 and data[start] == 0xEF and data[start + 1] == 0xBB:
        start += 3 if data[start + 2] == 0xBF else 0
    return start, end, following


@inlined
def tab_field(data: U8, start: int, end: int, index: int) -> tuple[int, int]:
    """The span of a line's field, counted from 0, without spaces around it. (-1, -1) if absent."""
    for _ in range(index):
        start = find(data, start, end, TAB) + 1
        if start > end:
            return -1, -1
    return trim(data, start, find(data, start, end, TAB))


@kernel
def count_lines(data: U8) -> int:
    return count(data, 0, len(data), NEWLINE)


@kernel
def lone_return(data: U8) -> int:
    """The place of the first carriage return that is inside a line, or -1."""
    last = len(data) - 1
    at = find(data, 0, last, RETURN)
    while at < last:
        if data[at + 1] != NEWLINE and data[at + 1] != RETURN:
            return at
        at = find(data, at + 1, last, RETURN)
    return -1


@kernel
def contains(data: U8, text: U8) -> bool:
    """As `text in data`, but a window at a time: each chunk of a plain file is searched in vain."""
    last = len(text) - 1
    for at in range(0, len(data) - last, WINDOW):
        bits = _matches(data, at, text[0]) & _matches(data, at + last, text[last])
        while bits:
            if has_prefix(data, at + lowest_bit(bits), len(data), text):
                return True
            bits &= bits - 1
    return False


@inlined
def skip_digits(data: U8, start: int, end: int) -> int:
    while start < end and _ZERO <= data[start] <= _NINE:
        start += 1
    return start
