"""Numbering distinct strings without making a Python object for each occurrence.

A list of words is stored *packed*: each word's UTF-8, then END, a byte that UTF-8 never uses.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from hmmcore.kernels.arrays import append, as_array
from hmmcore.kernels.compiled import I32, I64, U8, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import eight_bytes, hash_bytes, mix
from hmmcore.kernels.intrinsics import address_of, item, pick, prefetch, put

END = 0xFF
_END_BYTE = bytes([END])
_LOW_HALF = 0xFFFFFFFF
# A slot holds a word's first and last eight bytes, so only longer words need their text compared.
_SLOT_HOLDS = 16


def pack(words: Iterable[bytes]) -> bytes:
    return _END_BYTE.join([*words, b""])


def unpack(packed: bytes) -> list[bytes]:
    return packed.split(_END_BYTE)[:-1]


def spans_of(packed: bytes) -> I32:
    """(words, 2): where each packed word starts and ends."""
    spans = np.empty((packed.count(END), 2), np.int32)
    _find_spans(as_array(packed), spans)
    return spans


@kernel
def _find_spans(packed: U8, spans: I32) -> None:
    at = 0
    for row in range(len(spans)):
        put(spans, 2 * row, at)
        while item(packed, at) != END:
            at += 1
        put(spans, 2 * row + 1, at)
        at += 1


@kernel
def total_length(spans: I32) -> int:
    total = 0
    for row in range(len(spans)):
        total += spans[row, 1] - spans[row, 0]
    return total


def packed_spans(data: bytes, spans: I32) -> bytes:
    """The strings at some spans, packed."""
    spans = np.ascontiguousarray(spans)
    out = np.empty(total_length(spans) + len(spans), np.uint8)
    _pack(as_array(data), spans, out)
    return out.tobytes()


@kernel
def _pack(data: U8, spans: I32, out: U8) -> None:
    size = 0
    for row in range(len(spans)):
        size = append(out, size, data, item(spans, 2 * row), item(spans, 2 * row + 1)) + 1
        out[size - 1] = END


def select(packed: bytes, groups: Iterable[I64]) -> Iterator[bytes]:
    """For each group of positions, the packed words at them, in that order."""
    every_span = spans_of(packed)
    return (packed_spans(packed, every_span[chosen]) for chosen in groups)


def sorted_order(packed: bytes) -> I64:
    """The positions of distinct packed words, in the order of their bytes."""
    starts, ends = spans_of(packed).T
    windows = np.lib.stride_tricks.sliding_window_view(
        np.frombuffer(packed + bytes(_SLOT_HOLDS), np.uint8), _SLOT_HOLDS
    )
    heads = windows[starts] * (np.arange(_SLOT_HOLDS) < (ends - starts)[:, None])
    high, low = heads.view(">u8").astype(np.uint64).T
    order = np.lexsort((low, high))
    # The few words that agree in their first sixteen bytes are left to Python.
    same = (high[order[1:]] == high[order[:-1]]) & (low[order[1:]] == low[order[:-1]])
    tied = np.append(same, False) | np.append(False, same)
    order[tied] = sorted(order[tied].tolist(), key=lambda at: packed[starts[at] : ends[at]])
    return order


@inlined
def _same_middle(data: U8, start: int, length: int, text: U8, stored: int) -> bool:
    for offset in range(8, length - 8, 8):
        if eight_bytes(data, start + offset, 8) != eight_bytes(text, stored + offset, 8):
            return False
    return True


@inlined
def _signature(data: U8, spans: I32, at: int) -> tuple[int, int, int]:
    """A span's first and last eight bytes, and its length."""
    start = item(spans, 2 * at)
    length = item(spans, 2 * at + 1) - start
    tail = eight_bytes(data, start + pick(length > 8, length - 8, 0), length)
    return eight_bytes(data, start, length), tail, length


@inlined
def _hash_all(data: U8, spans: I32, first: int, hashes: I32) -> None:
    for at in range(first, len(spans)):
        head, tail, length = _signature(data, spans, at)
        key = mix(mix(head, length), tail)
        if length > _SLOT_HOLDS:
            key = hash_bytes(data, item(spans, 2 * at), item(spans, 2 * at + 1))
        put(hashes, at, key)


@fixed_types
@kernel
def _intern(
    slots: I64, text: U8, starts: I64, size: int, data: U8, spans: I32, first: int, ids: I32
) -> tuple[int, int]:
    """Number spans from `first` until done or full. Returns how far it got, and the new size."""
    mask = len(slots) - 1
    # Until they are numbered, `ids` holds the hashes, so that slots can be fetched ahead.
    _hash_all(data, spans, first, ids)
    for at in range(first, len(spans)):
        ahead = 3 * (item(ids, min(at + 16, len(ids) - 1)) & mask)
        prefetch(address_of(slots, ahead))
        prefetch(address_of(slots, ahead + 2))
        head, tail, length = _signature(data, spans, at)
        key, word = item(ids, at), -1
        while length:
            slot = 3 * (key & mask)
            entry = item(slots, slot + 2)
            word = entry & _LOW_HALF
            differs = item(slots, slot) ^ head | item(slots, slot + 1) ^ tail | entry >> 32 ^ length
            start = item(spans, 2 * at)
            if differs == 0 and (
                length <= _SLOT_HOLDS or _same_middle(data, start, length, text, starts[word])
            ):
                break
            if entry == 0:
                stored = starts[size]
                if size + 1 == len(starts) or stored + length >= len(text):
                    return at, size
                for offset in range(length):
                    put(text, stored + offset, item(data, start + offset))
                text[stored + length] = END
                put(slots, slot, head)
                put(slots, slot + 1, tail)
                put(slots, slot + 2, length << 32 | size)
                word = size
                size += 1
                starts[size] = stored + length + 1
                break
            key += 1
        put(ids, at, word)
    return len(spans), size


class Vocabulary:
    """Distinct strings, numbered from 0 in the order in which they were first seen."""

    def __init__(self, capacity: int = 64) -> None:
        self._size = 0
        self._allocate(capacity, 16 * capacity)

    def __len__(self) -> int:
        return self._size

    @property
    def text_size(self) -> int:
        return int(self._starts[self._size])

    def intern(self, data: bytes, spans: I32) -> I32:
        """The number of each span's string, or -1 for an empty span."""
        ids = np.empty(len(spans), np.int32)
        array, spans = np.frombuffer(data, np.uint8), np.ascontiguousarray(spans, np.int32)
        done = 0
        while True:
            done, self._size = _intern(
                self._slots, self._text, self._starts, self._size, array, spans, done, ids
            )
            if done == len(spans):
                return ids
            self._grow(int(spans[done, 1] - spans[done, 0]))

    def intern_packed(self, packed: bytes) -> I32:
        return self.intern(packed, spans_of(packed))

    def packed(self, first: int = 0) -> bytes:
        """The strings numbered `first` and up."""
        return self._text[self._starts[first] : self._starts[self._size]].tobytes()

    def strings(self) -> list[str]:
        return [word.decode() for word in unpack(self.packed())]

    def clear(self) -> None:
        self._slots[:] = self._size = 0

    def _allocate(self, capacity: int, text_capacity: int) -> None:
        self._slots = np.zeros((1 << (2 * capacity - 1).bit_length(), 3), np.int64)
        self._starts = np.zeros(capacity + 1, np.int64)
        self._text = np.empty(text_capacity, np.uint8)

    def _grow(self, next_length: int) -> None:
        packed = self.packed()
        capacity = max(4 * self._size, len(self._starts) - 1)
        self._allocate(capacity, max(16 * capacity, 2 * (len(packed) + next_length + 1)))
        self._size = 0
        self.intern_packed(packed)


def distinct(data: bytes, spans: I32) -> tuple[list[str], I32]:
    """The distinct strings among the spans, and each span's position among them (-1 if empty)."""
    vocabulary = Vocabulary()
    ids = vocabulary.intern(data, spans)
    return vocabulary.strings(), ids
