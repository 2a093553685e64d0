"""What tagging gives: tags, the confidence in them, and the next best sequences."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.errors import InputError, SettingsError
from hmmcore.kernels.compiled import F32, F64, I32, I64, U16, Bools
from hmmcore.kernels.vocabulary import pack, spans_of
from hmmcore.text.tagset import Layer, no_such_tag

MAX_N_BEST = 100
#: Both results hold a sentence's whole graph: 88 bytes for each pair of neighbouring candidates.
MAX_ANALYZED = 5_000
_LEAST_LOG = math.log(sys.float_info.min)


class Alternative(NamedTuple):
    """One tag sequence. A long sentence's `probability` is None if a float cannot hold it."""

    tags: list[str]
    probability: float | None
    log_probability: float


class Analysis(NamedTuple):
    """A tagged sentence.

    Attributes:
        confidences: each tag's probability.
        unknown: whether training never saw each word.
        n_best: as many sequences as were asked for and exist, the best first.
        layers: each word's value in those that were asked for beside the tag.
    """

    words: list[str]
    tags: list[str]
    confidences: list[float]
    unknown: list[bool]
    n_best: list[Alternative]
    layers: dict[str, list[str]]


class Labels(NamedTuple):
    """One of a few strings, such as a tag: `names[chosen[i]]`."""

    names: Sequence[str]
    chosen: NDArray[Any]

    def tolist(self) -> list[str]:
        return list(map(self.names.__getitem__, self.chosen.tolist()))

    def spelt(self) -> Strings:
        packed = pack(name.encode() for name in self.names)
        return Strings(packed, spans_of(packed).take(self.chosen, axis=0))


class Strings(NamedTuple):
    """Any string, such as a lemma: the UTF-8 at `spans[i]` of `data`."""

    data: bytes
    spans: I32

    @classmethod
    def joined(cls, parts: Sequence[Strings]) -> Strings:
        if len(parts) == 1:
            return parts[0]
        shifts = np.cumsum([0, *(len(part.data) for part in parts)], dtype=np.int32)
        spans = [part.spans + shift for part, shift in zip(parts, shifts, strict=False)]
        return cls(b"".join(part.data for part in parts), np.concatenate(spans))

    def tolist(self) -> list[str]:
        return [self.data[start:end].decode() for start, end in self.spans.tolist()]


class Decoded(NamedTuple):
    """What the decoder found in a batch. What was not asked for is None.

    Attributes:
        names: the model's tags. `tags` and `paths` hold positions in them.
        sentences: the batch's.
        tags, known, confidences: (words,)
        scores: (sentences,), the best path's log score times `sparse.SCALE`.
        paths: (words, n_best), the tags of each sequence, the best first.
        log_probabilities: (sentences, n_best), or minus infinity where a sentence has no more.
        layers: each word's value in those beside the tag.
    """

    names: list[str]
    sentences: I32
    tags: U16
    known: Bools
    scores: I64
    confidences: F32 | None = None
    paths: U16 | None = None
    log_probabilities: F64 | None = None
    layers: Mapping[Layer, Strings] = {}

    @property
    def labels(self) -> Labels:
        return Labels(self.names, self.tags)

    def n_best(self) -> Iterator[list[Alternative]]:
        """Each sentence's best sequences."""
        spelt = np.array(self.names, object)
        for number, (start, end) in enumerate(pairwise(self.sentences.tolist())):
            if self.paths is None or self.log_probabilities is None:
                yield []
                continue
            logs = [log for log in self.log_probabilities[number].tolist() if log > -math.inf]
            paths = spelt[self.paths[start:end, : len(logs)].T].tolist()
            yield [
                Alternative(tags, math.exp(log) if log > _LEAST_LOG else None, log)
                for tags, log in zip(paths, logs, strict=True)
            ]


@dataclass(frozen=True)
class Tally:
    """How much text was tagged."""

    words: int = 0
    sentences: int = 0
    unknown: int = 0

    @staticmethod
    def of(found: Decoded) -> Tally:
        words = len(found.tags)
        return Tally(words, len(found.scores), words - int(np.count_nonzero(found.known)))

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.words + other.words, self.sentences + other.sentences, self.unknown + other.unknown
        )


def check_n_best(count: int | None) -> None:
    if count is not None and not (_is_integer(count) and 1 <= count <= MAX_N_BEST):
        raise SettingsError(f"`n_best` takes a number from 1 to {MAX_N_BEST}, not {count!r:.60}.")


def fixed_tags(
    fixed: Sequence[Mapping[int, str] | None], sentences: I32, tags: Sequence[str]
) -> I32:
    """From each sentence's tags by position to a tag's number for each word, or -1."""
    if isinstance(fixed, Mapping) or len(fixed) != len(sentences) - 1:
        raise InputError("fixed needs a list with an item for each sentence. None fixes nothing.")
    numbers = {tag: number for number, tag in enumerate(tags)}
    result = np.full(sentences[-1], -1, np.int32)
    for number, (start, end) in enumerate(pairwise(sentences.tolist())):
        given = fixed[number]
        if not isinstance(given, Mapping | None):
            raise TypeError(f"sentence {number}: fixed maps positions to tags, not {given!r:.60}.")
        for position, tag in (given or {}).items():
            if not (_is_integer(position) and 0 <= position < end - start):
                raise InputError(
                    f"sentence {number} has {end - start} words, so there is no position "
                    f"{position!r:.60} to fix. Positions count from 0."
                )
            if not isinstance(tag, str) or tag not in numbers:
                raise InputError(f"sentence {number}, word {position}: {no_such_tag(tag, tags)}")
            result[start + position] = numbers[tag]
    return result


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
