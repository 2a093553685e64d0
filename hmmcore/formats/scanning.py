"""Finding lines, fields and words in bytes: the steps that every parser is made of."""

from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hmmcore.compiled import U8, inlined, kernel

# Numba would compile a function anew for each plain integer constant that it is passed.
TAB, NEWLINE, RETURN, SPACE = cast(list[int], list(np.frombuffer(b"\t\n\r ", np.uint8)))
_WINDOW = 32


@intrinsic  # type: ignore[untyped-decorator]
def _window_bits(typing: Any, data: Any, at: Any, byte: Any) -> Any:
    """Bit i says whether data[at + i] is the byte, by one vector comparison of a whole window."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        vector = ir.VectorType(ir.IntType(8), _WINDOW)
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())
        first = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), _WINDOW)(None)
        )
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), repeated)
        return builder.zext(builder.bitcast(equal, ir.IntType(_WINDOW)), ir.IntType(64))

    return types.int64(data, types.int64, types.uint8), build


@intrinsic  # type: ignore[untyped-decorator]
def _lowest_bit(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def _bit_count(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), build


@inlined
def _matches(data: U8, at: int, byte: int) -> int:
    """The window's bits, never reading past the end of the data."""
    bits = 0
    if at + _WINDOW <= len(data):
        bits = _window_bits(data, at, byte)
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
            found: int = start + _lowest_bit(bits)
            return found if found < end else end
        start += _WINDOW
    return end


@inlined
def count(data: U8, start: int, end: int, byte: int) -> int:
    total = 0
    while start < end:
        bits = _matches(data, start, byte)
        if end - start < _WINDOW:
            bits &= (1 << (end - start)) - 1
        total += _bit_count(bits)
        start += _WINDOW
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
            found: int = start + _lowest_bit(bits)
            return found if found < end else end
        start += _WINDOW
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
