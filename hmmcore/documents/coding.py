"""A document as few bytes, which depend on nothing but its text and its words."""

from compression import zstd

import msgpack
import numpy as np

from hmmcore.documents.annotations import Annotations
from hmmcore.kernels.vocabulary import distinct, packed_spans, spans_of
from hmmcore.text.places import Places
from hmmcore.text.results import Labels, Strings

_KNOWN = 0x80
_LEVEL = 1


def encoded(text: str, words: Annotations) -> bytes:
    steps = np.diff(words.places.offsets.reshape(-1), prepend=np.int32(0))
    fields = [
        text,
        # Each step's four bytes are stored apart, since three of them are nearly always 0.
        steps.astype("<i4").view(np.uint8).reshape(-1, 4).tobytes("F"),
        (words.places.opens | words.known * np.uint8(_KNOWN)).tobytes(),
        packed_spans(*words.forms),
        packed_spans(*words.tags.spelt()),
        words.column,
        {name: packed_spans(*values) for name, values in words.layers.items()},
        None if words.confidences is None else words.confidences.astype("<f4").tobytes(),
    ]
    return zstd.compress(msgpack.packb(fields), _LEVEL)


def decoded(data: bytes) -> tuple[str, Annotations]:
    text, steps, bits, forms, tags, column, layers, numbers = msgpack.unpackb(zstd.decompress(data))
    steps = np.frombuffer(steps, np.uint8).reshape(4, -1).T.copy().view("<i4")
    offsets, bits = steps.cumsum(dtype=np.int32).reshape(-1, 2), np.frombuffer(bits, np.uint8)
    return text, Annotations(
        Places(np.array([0, len(bits)], np.int32), offsets, bits & np.uint8(_KNOWN - 1)),
        _strings(forms),
        Labels(*distinct(*_strings(tags))),
        column,
        {name: _strings(values) for name, values in layers.items()},
        bits >= _KNOWN,
        None if numbers is None else np.frombuffer(numbers, "<f4"),
    )


def _strings(packed: bytes) -> Strings:
    return Strings(packed, spans_of(packed))
