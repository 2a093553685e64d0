"""The arrays that splitting works in. Making them anew would take longer than a short text does."""

import threading
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, U16, Bools
from hmmcore.splitting.characters import Characters
from hmmcore.splitting.pieces import MARGIN, room_for
from hmmcore.splitting.proposing.compounds import Paths

#: Features are made and weighed for this many places at a time, so that they stay in the cache.
AT_ONCE = 1024
MOST_FEATURES, MOST_READINGS = 53, 6
_SMALLEST = 1 << 12


class Room(NamedTuple):
    """Only what a text needs of it is ever touched.

    Attributes:
        lines: the characters at which lines end.
        cuts: (units,), whether a token ends after each.
        ends, insides, chosen: (tokens,), whether a sentence ends after each, what it is inside of,
            and its rule.
        readings: (2, readings), each one's token and its entry of `Expansions`.
        proposed, situations, scores: for each place of the question in hand.
        places, features: of those that are being weighed.
    """

    lines: I64
    units: I32
    cuts: Bools
    paths: Paths
    tokens: I32
    ends: Bools
    insides: U8
    chosen: I32
    readings: I32
    proposed: Bools
    situations: U16
    scores: I32
    places: I64
    features: I64

    @classmethod
    def new(cls, characters: int, joins: bool) -> Room:
        pieces, places = MARGIN * characters, MOST_READINGS * characters
        return cls(
            np.empty(characters, np.int64),
            room_for(pieces),
            np.empty(pieces, bool),
            Paths.new(pieces * joins),
            room_for(pieces),
            np.empty(pieces, bool),
            np.empty(pieces, np.uint8),
            np.empty(pieces, np.int32),
            np.empty((2, places), np.int32),
            np.empty(places, bool),
            np.empty(places, np.uint16),
            np.empty(places, np.int32),
            np.empty(AT_ONCE, np.int64),
            np.empty((AT_ONCE, MOST_FEATURES), np.int64),
        )


class _Kept(threading.local):
    size, joins = 0, False
    rooms: tuple[Characters, Room]


_kept = _Kept()


def rooms_for(characters: int, joins: bool) -> tuple[Characters, Room]:
    """This thread's, which are good until its next call."""
    if characters > _kept.size or joins > _kept.joins:
        size, joins = max(characters * 9 // 8, _kept.size, _SMALLEST), joins or _kept.joins
        _kept.rooms = Characters.new(size), Room.new(size, joins)
        _kept.size, _kept.joins = size, joins
    return _kept.rooms
