"""What a tagger can say beyond the best tags: its confidence, and the next best sequences."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from hmmcore.errors import InputError, SettingsError
from hmmcore.kernels.compiled import F32, F64, I32, U16, Bools
from hmmcore.text.tagset import no_such_tag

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
    """

    words: list[str]
    tags: list[str]
    confidences: list[float]
    unknown: list[bool]
    n_best: list[Alternative]


class Details(NamedTuple):
    """The same for a batch. What was not asked for is None.

    Attributes:
        tags, known, confidences: (words,)
        paths: (n_best, words), the tags of each sequence.
        log_probabilities: (sentences, n_best), or minus infinity where a sentence has no more.
    """

    tags: U16
    known: Bools
    confidences: F32 | None = None
    paths: U16 | None = None
    log_probabilities: F64 | None = None

    def alternatives(self, names: Sequence[str], sentences: I32) -> Iterator[list[Alternative]]:
        """Each sentence's best sequences."""
        spelt = np.array(names, object)
        for number, (start, end) in enumerate(pairwise(sentences.tolist())):
            if self.paths is None or self.log_probabilities is None:
                yield []
                continue
            logs = [log for log in self.log_probabilities[number].tolist() if log > -math.inf]
            yield [
                Alternative(tags, math.exp(log) if log > _LEAST_LOG else None, log)
                for tags, log in zip(
                    spelt[self.paths[: len(logs), start:end]].tolist(), logs, strict=True
                )
            ]

    @staticmethod
    def joined(parts: Sequence["Details"]) -> "Details":
        fields = zip(zip(*parts, strict=True), (0, 0, 0, 1, 0), strict=True)
        return Details._make(
            None if arrays[0] is None else np.concatenate(arrays, axis) for arrays, axis in fields
        )


def check_n_best(count: int | None) -> None:
    if count is not None and not (_is_integer(count) and 1 <= count <= MAX_N_BEST):
        raise SettingsError(f"n-best takes a number from 1 to {MAX_N_BEST}, not {count!r:.60}.")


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
