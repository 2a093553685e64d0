"""Tagging a plain-text format: tags go into the input's own bytes, and nothing else changes."""

from collections.abc import Sequence

import numpy as np

from hmmcore.formats.parsing.spans import Spans
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I64, U8, U16, inlined, kernel
from hmmcore.kernels.intrinsics import copy_bytes

_SHORT = 16


def splice(data: bytes, spans: Spans, tags: U16, names: Sequence[str]) -> bytes:
    """`data` with names[tags[i]] in the slot of word i."""
    encoded = [name.encode() for name in names]
    bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    spellings = as_array(b"".join(encoded) + bytes(_SHORT))
    output = np.empty(len(data) + _most_growth(tags, bounds), np.uint8)
    size = _splice(as_array(data), spans, tags, spellings, bounds, output)
    return output[:size].tobytes()


@inlined
def append(output: U8, size: int, source: U8, start: int, end: int) -> int:
    # A copy of fixed length is one instruction. The next piece overwrites its excess.
    if end - start <= _SHORT and start + _SHORT <= len(source) and size + _SHORT <= len(output):
        copy_bytes(output, size, source, start, _SHORT)
    else:
        copy_bytes(output, size, source, start, end - start)
    return size + end - start


@kernel
def _most_growth(tags: U16, bounds: I64) -> int:
    growth = len(tags)
    for tag in tags:
        growth += bounds[tag + 1] - bounds[tag]
    return growth


@kernel
def _splice(data: U8, spans: Spans, tags: U16, spellings: U8, bounds: I64, output: U8) -> int:
    size = copied = 0
    for index in range(len(tags)):
        size = append(output, size, data, copied, spans.slots[index, 0])
        output[size] = spans.joiners[index]
        size += spans.joiners[index] != 0
        size = append(output, size, spellings, bounds[tags[index]], bounds[tags[index] + 1])
        copied = spans.slots[index, 1]
    return append(output, size, data, copied, len(data))
