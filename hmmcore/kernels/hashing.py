"""Hashes of words and features, and a read-only table to look them up in.

Models store these hashes, so changing one changes the artifact's format.
"""

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, inlined, int64, kernel
from hmmcore.kernels.intrinsics import address_of, item, load_eight, pick, prefetch

_ODD = 0x2545F4914F6CDD1D
_VALUE_BITS = 28
_VALUE_MASK = (1 << _VALUE_BITS) - 1
ABSENT = -1


@inlined
def eight_bytes(data: U8, start: int, length: int) -> int:
    """Up to eight bytes as one little-endian integer, with zeros past `length`."""
    if start + 8 <= len(data):
        value: int = load_eight(data, start)
    else:
        value = 0
        for offset in range(len(data) - start):
            value |= int64(data[start + offset]) << (8 * offset)
    # Two shifts, because a shift by all 64 bits is undefined.
    half = 4 * pick(length < 8, length, 8)
    return int64(value & ~(-1 << half << half))


@inlined
def mix(state: int, value: int) -> int:
    """The hash of a sequence, from the hash of all but its last value."""
    product = (state ^ value) * _ODD + 1
    return product ^ ((product >> 32) & 0xFFFFFFFF)


@inlined
def both(first: int, second: int) -> int:
    """One feature of two. It is quicker than `mix`, and must be scattered before it is used."""
    return (first + 1) * 0x5851F42D4C957F2D + second


@inlined
def three(first: int, second: int, third: int) -> int:
    return both(both(first, second), third)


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
    # One test for both a hit and a miss, because either is likely and a collision is not.
    while min(np.uint64(item(index, slot)), np.uint64((item(index, slot) ^ key) >> _VALUE_BITS)):
        slot = (slot + 1) & mask
    return slot


@inlined
def expect(index: I64, key: int) -> None:
    """Start to load what `find` will read, so that several look-ups wait for memory together."""
    prefetch(address_of(index, key & len(index) - 1))


@inlined
def find(index: I64, key: int) -> int:
    """The position of `key` in the array that `index_of` was given, or ABSENT."""
    position: int = (item(index, _slot_of(index, key)) & _VALUE_MASK) - 1
    return position


@kernel
def _fill(index: I64, keys: I64, repeats: I64) -> None:
    for position in range(len(keys) - 1, -1, -1):
        slot = _slot_of(index, keys[position])
        repeats[position] = (index[slot] & _VALUE_MASK) - 1
        index[slot] = (keys[position] & ~_VALUE_MASK) | (position + 1)


def chained_index_of(keys: I64) -> tuple[I64, I64]:
    """An index to each key's first position, and for each position the next with the same key."""
    # Collisions cost a small index more than its room does.
    index = np.zeros(1 << (len(keys) * 3 // 2).bit_length() + (len(keys) < 1 << 15), np.int64)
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


@kernel
def _find_all(index: I64, wanted: I64, out: I64) -> None:
    for position in range(len(out)):
        out[position] = find(index, wanted[position])


def positions(keys: I32 | I64, wanted: I32 | I64) -> I64:
    """Where each of the wanted first is among the keys, or ABSENT."""
    own, asked = (mixed(np.zeros(len(each), "i8"), each.astype("i8")) for each in (keys, wanted))
    out = np.empty(len(wanted), np.int64)
    _find_all(index_of(own), asked, out)
    return out
