"""A yes or a no for each of many places, by a linear classifier on hashed features."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I8, I32, I64, U16, Bools, inlined, kernel
from hmmcore.kernels.hashing import both
from hmmcore.kernels.intrinsics import item, put
from hmmcore.model.parts.splitting import Classifier
from hmmcore.splitting.deciding.room import AT_ONCE, Room

SITUATIONS = 1 << 16


class Questions(NamedTuple):
    """One kind of question, at each place in a text, as training takes it.

    Attributes:
        proposed: (places,), the answers without weights.
        situations: (places,), each one's `situation`, or 0 where the proposal is certain.
        describe: for some places, fills in their rows of `width` features.
    """

    proposed: Bools
    situations: U16
    width: int
    describe: Callable[[I64, I64], None]

    @classmethod
    def of(
        cls, room: Room, count: int, width: int, describe: Callable[..., None], *about: Any
    ) -> Questions:
        """Those that a room has now."""
        proposed, situations = room.proposed[:count].copy(), room.situations[:count].copy()
        return cls(proposed, situations, width, partial(describe, *about))

    def features(self, places: I64) -> Iterator[tuple[I64, I32]]:
        """The places, some at a time. Their features are good until the next ones."""
        values = np.empty((min(len(places), AT_ONCE), self.width), np.int64)
        features = np.empty(values.shape, np.int32)
        for first in range(0, len(places), AT_ONCE):
            some = places[first : first + AT_ONCE]
            self.describe(some, values)
            _hash(values[: len(some)], features)
            yield some, features[: len(some)]


class Judge(NamedTuple):
    """A `Classifier`, ready to answer. Most places are plain, so it is `asked` about few."""

    weights: I8
    trust: int
    asked: Bools
    is_learned: bool

    @classmethod
    def of(cls, classifier: Classifier) -> Judge:
        situations, weights, trust = classifier
        asked = np.zeros(SITUATIONS, bool)
        asked[situations] = True
        asked[0] = False
        return cls(weights, int(trust), asked, len(situations) > 0)


def scorer(describe: Callable[..., None], width: int) -> Callable[[Judge, Any, int, Room], None]:
    """What fills in a room's first scores, which are above 0 for a yes.

    `describe` takes the items of a tuple, some places, and room for their `width` features.
    """

    @inlined
    def score(judge: Judge, about: Any, count: int, room: Room) -> None:
        place, mask = 0, len(judge.weights) - 1
        while place < count:
            asked = 0
            while place < count and asked < AT_ONCE:
                put(room.scores, place, judge.trust * (2 * room.proposed[place] - 1))
                put(room.places, asked, place)
                asked, place = asked + judge.asked[room.situations[place]], place + 1
            describe(*about, room.places[:asked], room.features)
            for row in range(asked):
                total = 0
                for column in range(width):
                    feature = _hashed(item(room.features, row * width + column), column)
                    total += item(judge.weights, feature & mask)
                room.scores[room.places[row]] += total

    return score


@inlined
def situation(value: int) -> int:
    return max(value * 0x2545F4914F6CDD1D >> 40 & SITUATIONS - 1, 1)


@inlined
def _hashed(value: int, column: int) -> int:
    """Equal values in different columns are different features."""
    return both(value, column) * 0x2545F4914F6CDD1D >> 32


@kernel
def _hash(values: I64, features: I32) -> None:
    width = values.shape[1]
    for row in range(len(values)):
        for column in range(width):
            put(features, row * width + column, _hashed(item(values, row * width + column), column))
