"""P(the tag beside a word | the word, its tag), backing off to its class and then to the tag."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import F64, I64
from hmmcore.counts import GAP, Table
from hmmcore.estimation.backoff import Smoothed, witten_bell
from hmmcore.estimation.transitions import state_of
from hmmcore.hashing import mixed
from hmmcore.model import Backoff, Rows
from hmmcore.words.spelling import Keys

WORD_WEIGHT = 4.0
CLASS_WEIGHT = 8.0


class _Cells(NamedTuple):
    """Counts by owner (a word or a class), tag, side (0 before, 1 after) and neighbouring tag."""

    owner: I64
    tag: I64
    side: I64
    neighbour: I64
    times: I64

    @classmethod
    def of(cls, table: Table, states: int) -> "_Cells":
        side = (table.before == GAP).astype(np.int64)
        neighbour = state_of(np.where(side, table.after, table.before), states)
        return cls(table.row, table.tag, side, neighbour, table.values)

    def groups(self, states: int) -> I64:
        return (self.owner * states + self.tag) * 2 + self.side


def _lookup(keys: I64, values: F64, wanted: I64) -> F64:
    """The values of the wanted among sorted keys, and 0 for the others."""
    at = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[at] == wanted, np.append(values, 0)[at], 0)


def _gain(level: Smoothed, cells: _Cells, states: int) -> F64:
    """What a level adds to the log probability of these cells."""
    groups = cells.groups(states)
    stored = level.groups[level.owners] * states + level.columns
    bonuses = _lookup(stored, level.bonuses, groups * states + cells.neighbour)
    return _lookup(level.groups, level.leftover, groups) + bonuses


def smooth_neighbours(
    words: Table, endings: Table, keys: Keys, bigrams: F64, counts: I64
) -> Backoff:
    """`words` has a row for the most frequent casing of each word; `keys` describes those rows."""
    states = len(bigrams)
    joint = bigrams * counts[:, None]
    by_tag = np.stack([(joint / joint.sum(axis=0)).T, bigrams])

    shared = _Cells.of(endings, states)
    general = by_tag[shared.side, shared.tag, shared.neighbour]
    classes = witten_bell(
        shared.groups(states), shared.neighbour, shared.times, general, CLASS_WEIGHT
    )

    own = _Cells.of(words, states)
    gain = _gain(classes, own._replace(owner=keys.word_class[own.owner]), states)
    general = by_tag[own.side, own.tag, own.neighbour] * np.exp(gain)
    whole = witten_bell(own.groups(states), own.neighbour, own.times, general, WORD_WEIGHT)

    levels = [_both_sides(classes, None, states), _both_sides(whole, keys.folded, states)]
    rows = Rows(*map(np.concatenate, zip(*(level.bonuses for level in levels), strict=True)))
    return Backoff(
        np.concatenate([level.keys for level in levels]),
        np.concatenate([level.leftover for level in levels]),
        rows,
    )


def _both_sides(level: Smoothed, owner_keys: I64 | None, states: int) -> Backoff:
    """One row for the two sides of each owner and tag."""
    pairs, side = np.divmod(level.groups, 2)
    pairs, row = np.unique(pairs, return_inverse=True)
    owner, tag = np.divmod(pairs, states)
    columns = level.columns + side[level.owners] * states
    leftover = np.bincount(row, level.leftover, minlength=len(pairs)).astype(np.float64)
    joined = Smoothed(pairs, leftover, row[level.owners], columns, level.bonuses)
    return joined.stored(mixed(owner if owner_keys is None else owner_keys[owner], tag))
