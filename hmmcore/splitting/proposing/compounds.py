"""Words that no space bounds: the likeliest way to read a run of units as words of the lexicon."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, Bools, inlined
from hmmcore.kernels.intrinsics import item, put
from hmmcore.splitting.characters import SPACE, WRAP, Characters, is_unspaced
from hmmcore.splitting.pieces import END, PROFILE, START, cell, is_blank
from hmmcore.splitting.proposing.habits import (
    LONGEST,
    RARITY_MASK,
    Habits,
    extended,
    finished,
    profile_at,
)

_MOST_UNITS = 12
# A word costs its rarity plus the first. A unit that is no word costs the second.
_WORD_COST, _UNKNOWN_COST = 5, 44
_FAR = 1 << 60
#: The evidence for the gap after a unit: the units in the longest known word that ends there, that
#: starts there and that spans it, and the cost that a cut there saves.
ENDING, STARTING, SPANNING, SAVING = range(4)
_MOST_SAVED = 60


class Paths(NamedTuple):
    """Room for the search.

    Attributes:
        costs: (units, _MOST_UNITS), of the word of 1, 2… units from each on, or 0 if none is known.
        before, after: (units + 1,), the least cost of the text before each unit, and from it on.
        joined: (units,), the least cost of a reading with no cut after each.
        evidence: (units, 4)
    """

    costs: U8
    before: I64
    after: I64
    joined: I64
    evidence: U8

    @classmethod
    def new(cls, units: int) -> Paths:
        costs, evidence = (np.empty((units, width), np.uint8) for width in (_MOST_UNITS, 4))
        before, after, joined = np.empty((3, units + 1), np.int64)
        return cls(costs, before, after, joined, evidence)


@inlined
def join_known_words(
    text: Characters, habits: Habits, units: I32, cuts: Bools, paths: Paths
) -> None:
    """Take back the `cuts` inside them, and fill in the evidence."""
    for unit in range(len(units) + 1):
        paths.before[unit] = paths.after[unit] = paths.joined[unit] = _FAR
    for at in range(len(units) * _MOST_UNITS):
        put(paths.costs, at, 0)
    for at in range(len(units) * paths.evidence.shape[1]):
        put(paths.evidence, at, 0)
    _find_words(text, habits, units, cuts, paths.costs)
    _choose(paths, cuts)


@inlined
def _may_join(text: Characters, at: int) -> bool:
    """Beside a mark, `word_end` has already weighed the lexicon."""
    kinds = text.kinds
    return bool(kinds[at] == SPACE) | is_unspaced(kinds[at]) | is_unspaced(kinds[at - 1])


@inlined
def _find_words(text: Characters, habits: Habits, units: I32, cuts: Bools, costs: U8) -> None:
    for first in range(len(units)):
        start = at = cell(units, first, START)
        state, rarity = 1, cell(units, first, PROFILE) & RARITY_MASK
        costs[first, 0] = _WORD_COST + rarity if rarity else _UNKNOWN_COST
        for last in range(first + 1, min(first + _MOST_UNITS, len(units))):
            end = cell(units, last, END)
            if is_blank(units, first) or is_blank(units, last) or end - start > LONGEST:
                break
            if cuts[last - 1] and not _may_join(text, cell(units, last - 1, END)):
                break
            while at < end:
                wraps = item(text.codes, at) == WRAP and is_unspaced(text.kinds[at + 1])
                state = state if wraps else extended(state, item(text.codes, at))
                at += 1
            rarity = profile_at(habits, finished(state)) & RARITY_MASK
            costs[first, last - first] = _WORD_COST + rarity if rarity else 0


@inlined
def _choose(paths: Paths, cuts: Bools) -> None:
    costs, before, after, joined, evidence = paths
    count = len(cuts)
    before[0] = after[count] = 0
    for first in range(count):
        for size in range(1, _MOST_UNITS + 1):
            cost = item(costs, first * _MOST_UNITS + size - 1)
            if cost:
                before[first + size] = min(before[first + size], before[first] + cost)
    for first in range(count - 1, -1, -1):
        for size in range(1, _MOST_UNITS + 1):
            cost = item(costs, first * _MOST_UNITS + size - 1)
            if cost:
                rest, last = cost + after[first + size], first + size - 1
                after[first] = min(after[first], rest)
                if cost != _UNKNOWN_COST:
                    evidence[last, ENDING] = evidence[first - 1, STARTING] = size
                for inner in range(first, last):
                    joined[inner] = min(joined[inner], before[first] + rest)
                    evidence[inner, SPANNING] = max(evidence[inner, SPANNING], size)
    for unit in range(count):
        saving = joined[unit] - before[unit + 1] - after[unit + 1]
        cuts[unit] &= saving >= 0
        evidence[unit, SAVING] = _MOST_SAVED + max(-_MOST_SAVED, min(saving, _MOST_SAVED))
