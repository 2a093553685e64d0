"""Hashes of words and features, and a read-only table to look them up in.

Models store these hashes, so changing one changes the artifact's format.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hmmcore.compiled import I64, U8, inlined, int64, kernel

_ODD = 0x2545F4914F6CDD1D
_VALUE_BITS = 28
_VALUE_MASK = (1 << _VALUE_BITS) - 1
ABSENT = -1


@intrinsic  # type: ignore[untyped-decorator]
def _load_eight(typing_context: Any, data: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.gep(array.data, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.int64(data, types.int64), build


@inlined
def eight_bytes(data: U8, start: int, length: int) -> int:
    """Up to eight bytes as one little-endian integer, with zeros past `length`."""
    if start + 8 <= len(data):
        value: int = _load_eight(data, start)
    else:
        value = 0
        for offset in range(len(data) - start):
            value |= int64(data[start + offset]) << (8 * offset)
    # Two shifts, because a shift by all 64 bits is undefined.
    half = 4 * min(length, 8)
    return value & ~(-1 << half << half)


@inlined
def mix(state: int, value: int) -> int:
    """The hash of a sequence, from the hash of all but its last value."""
    product = (state ^ value) * _ODD + 1
    return product ^ ((product >> 32) & 0xFFFFFFFF)


@inlined
def hash_bytes(data: U8, start: int, end: int) -> int:
    state = mix(0, end - start)
    for at in range(start, end, 8):
        state = mix(state, eight_bytes(data, at, end - at))
    return mix(state, 0)


@inlined
def _slot_of(index: I64, key: int) -> int:
    """Where a key is or would go. A slot holds the key's top bits and its value plus one."""
    mask = len(index) - 1
    slot = key & mask
    while index[slot] != 0 and (index[slot] ^ key) >> _VALUE_BITS != 0:
        slot = (slot + 1) & mask
    return slot


@inlined
def find(index: I64, key: int) -> int:
    """The position of `key` in the array that `index_of` was given, or ABSENT."""
    position: int = (index[_slot_of(index, key)] & _VALUE_MASK) - 1
    return position


@kernel
def _fill(index: I64, keys: I64, repeats: I64) -> None:
    for position in range(len(keys) - 1, -1, -1):
        slot = _slot_of(index, keys[position])
        repeats[position] = (index[slot] & _VALUE_MASK) - 1
        index[slot] = (keys[position] & ~_VALUE_MASK) | (position + 1)


def chained_index_of(keys: I64) -> tuple[I64, I64]:
    """An index to each key's first position, and for each position the next with the same key."""
    index = np.zeros(2 << (len(keys) * 3 // 2).bit_length(), np.int64)
    repeats = np.empty(len(keys), np.int64)
    _fill(index, keys, repeats)
    return index, repeats


def index_of(keys: I64) -> I64:
    return chained_index_of(keys)[0]


@kernel
def _mix_all(states: I64, values: I64, out: I64) -> None:
    for position in range(len(out)):
        out[position] = mix(states[position], values[position])


def mixed(states: I64, values: I64) -> I64:
    """`mix`, element by element."""
    out = np.empty(len(states), np.int64)
    _mix_all(states, values, out)
    return out
