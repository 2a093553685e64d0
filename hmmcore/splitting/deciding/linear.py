"""A yes or a no for each of many places, by a linear classifier on hashed features."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I8, I32, I64, U16, Bools, inlined, kernel
from hmmcore.kernels.hashing import both
from hmmcore.kernels.intrinsics import item, put
from hmmcore.model.parts.splitting import Classifier

# Features are made and weighed for this many places at a time, so that they stay in the cache.
_AT_ONCE = 1024
SITUATIONS = 1 << 16


class Questions(NamedTuple):
    """One kind of question, at each place in a text.

    Attributes:
        proposed: (places,), the answers without weights.
        situations: (places,), each one's `situation`, or 0 where the proposal is certain.
        describe: for some places, fills in their rows of `width` features.
    """

    proposed: Bools
    situations: U16
    width: int
    describe: Callable[[I64, I64], None]

    def features(self, places: I64) -> Iterator[tuple[I64, I32]]:
        """The places, some at a time. Their features are good until the next ones."""
        values = np.empty((min(len(places), _AT_ONCE), self.width), np.int64)
        features = np.empty(values.shape, np.int32)
        for first in range(0, len(places), _AT_ONCE):
            some = places[first : first + _AT_ONCE]
            self.describe(some, values)
            _hash(values[: len(some)], features)
            yield some, features[: len(some)]


class Judge(NamedTuple):
    """A `Classifier`, ready to answer. Most places are plain, so it is `asked` about few."""

    classifier: Classifier
    asked: Bools

    @classmethod
    def of(cls, classifier: Classifier) -> "Judge":
        asked = np.zeros(SITUATIONS, bool)
        asked[classifier.situations] = True
        asked[0] = False
        return cls(classifier, asked)

    def scores(self, questions: Questions) -> I32:
        """(places,), above 0 for a yes."""
        _, weights, trust = self.classifier
        scores = np.empty(len(questions.proposed), np.int32)
        places = np.empty(len(scores) + 1, np.int64)
        count = _start(questions.proposed, questions.situations, self.asked, trust, scores, places)
        for some, features in questions.features(places[:count]):
            _weigh(some, features, weights, scores)
        return scores


@kernel
def _start(
    proposed: Bools, situations: U16, asked: Bools, trust: int, scores: I32, places: I64
) -> int:
    count = 0
    for place in range(len(scores)):
        put(scores, place, trust * (2 * proposed[place] - 1))
        put(places, count, place)
        count += asked[situations[place]]
    return count


@kernel
def _weigh(places: I64, features: I32, weights: I8, scores: I32) -> None:
    mask, width = len(weights) - 1, features.shape[1]
    for row in range(len(places)):
        total = 0
        for at in range(row * width, row * width + width):
            total += item(weights, item(features, at) & mask)
        scores[places[row]] += total


@inlined
def situation(value: int) -> int:
    return max(value * 0x2545F4914F6CDD1D >> 40 & SITUATIONS - 1, 1)


@kernel
def _hash(values: I64, features: I32) -> None:
    """Equal values in different columns are different features."""
    width = values.shape[1]
    for row in range(len(values)):
        for column in range(width):
            hashed = both(item(values, row * width + column), column) * 0x2545F4914F6CDD1D
            put(features, row * width + column, hashed >> 32)
