"""Confidences and best sequences, as the formats that hold them spell them."""

import json
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from hmmcore.formats.writing.rendering import Numbers, Slices
from hmmcore.kernels.compiled import I32
from hmmcore.text.results import Alternative, Decoded

#: A confidence is written as FRACTION and then its DIGITS.
FRACTION, DIGITS = "0.", 4
_STEPS = 10**DIGITS
_MOST = 1 - 1 / _STEPS


def digits(found: Decoded) -> Numbers:
    """Rounding never makes a tag certain or impossible."""
    assert found.confidences is not None
    steps = np.rint(found.confidences * _STEPS).clip(1, _STEPS - 1).astype(np.uint16)
    return Numbers(steps, DIGITS)


def probability_text(sequence: Alternative) -> str:
    """Its exponent may be beyond a float's, as in 1.5e-400."""
    if sequence.probability is None:
        return f"{Decimal(sequence.log_probability).exp():.{DIGITS}g}"
    return f"{min(sequence.probability, _MOST):.{DIGITS}g}"


def as_json(sequence: Alternative, start: int | None) -> str:
    """JSON's readers would take too small a probability for 0, so it is null."""
    place = "" if start is None else f'"start": {start}, '
    tags = json.dumps(sequence.tags, ensure_ascii=False)
    probability = "null" if sequence.probability is None else probability_text(sequence)
    return (
        f'{{{place}"tags": {tags}, "probability": {probability}, '
        f'"log_probability": {sequence.log_probability:.6g}}}'
    )


def texts_field(texts: Sequence[str]) -> Slices:
    """A field with these values."""
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return between(b"".join(encoded), ends[:-1], ends[1:])


def between(data: bytes, starts: I32, ends: I32) -> Slices:
    return Slices(data, np.stack([starts, ends], axis=1))
