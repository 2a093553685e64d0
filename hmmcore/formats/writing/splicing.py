"""Tagging a plain-text format: tags go into the input's own bytes, and nothing else changes."""

from collections.abc import Sequence

import numpy as np

from hmmcore.formats.parsing.spans import Spans
from hmmcore.kernels.arrays import SHORT_COPY, append, as_array
from hmmcore.kernels.compiled import I64, U8, U16, kernel


def splice(data: bytes, spans: Spans, tags: U16, names: Sequence[str]) -> bytes:
    """`data` with names[tags[i]] in the slot of word i."""
    encoded = [name.encode() for name in names]
    bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    spellings = as_array(b"".join(encoded) + bytes(SHORT_COPY))
    output = np.empty(len(data) + _most_growth(tags, bounds), np.uint8)
    size = _splice(as_array(data), spans, tags, spellings, bounds, output)
    return output[:size].tobytes()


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
