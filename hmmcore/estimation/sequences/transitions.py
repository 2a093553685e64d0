"""P(tag | previous tags): Good-Turing bigrams, and trigrams interpolated with them."""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.table import EDGE, GAP, Table
from hmmcore.estimation.sequences.backoff import Smoothed, witten_bell
from hmmcore.estimation.sequences.good_turing import GoodTuring, good_turing
from hmmcore.kernels.arrays import fields_of, key_of
from hmmcore.kernels.compiled import F64, I64

TRIGRAM_CAUTION = 10.0
TRIGRAM_WEIGHT = 0.65


class Bigrams(NamedTuple):
    """In the (states, states) matrices, the row's tag is followed by the column's.

    Attributes:
        tag_counts: (states,), with the boundary last.
    """

    tag_counts: I64
    counts: I64
    probabilities: F64
    smoothed: Smoothed
    adjustment: GoodTuring


def state_of(codes: I64, states: int) -> I64:
    """Tag codes as the model numbers them, with the boundary last."""
    return np.where(codes == EDGE, states - 1, codes)


def _count_bigrams(trigrams: Table, states: int) -> I64:
    counts = np.zeros((states, states), np.int64)
    followed = trigrams.where(trigrams.after != GAP)
    np.add.at(counts, (followed.tag, state_of(followed.after, states)), followed.values)
    opening = trigrams.where(trigrams.before == EDGE)
    np.add.at(counts[-1], opening.tag, opening.values)
    return counts


def smooth_bigrams(trigrams: Table, tag_counts: I64) -> Bigrams:
    """Unseen bigrams share Good-Turing's unseen mass by the product of their tags' frequencies."""
    counts = _count_bigrams(trigrams, len(tag_counts))
    general = tag_counts / tag_counts.sum()
    rows, columns = np.nonzero(counts)
    # Words that all stand alone among untagged ones give no bigram at all.
    adjustment = good_turing(counts[rows, columns] if len(rows) else np.ones(1, np.int64))
    unseen_share = np.outer(general, general)[counts == 0].sum()
    reserve = general * adjustment.unseen * max(int(counts.sum()), 1) / unseen_share
    joint = np.outer(reserve, general)
    seen = adjustment.adjusted[: len(rows)]
    bonuses = np.log(seen / joint[rows, columns])
    joint[rows, columns] = seen
    totals = joint.sum(axis=1)
    leftover, always_kept = np.log(reserve / totals), np.full(len(counts), np.inf)
    smoothed = Smoothed(np.arange(len(counts)), leftover, always_kept, rows, columns, bonuses)
    return Bigrams(tag_counts, counts, joint / totals[:, None], smoothed, adjustment)


def smooth_trigrams(trigrams: Table, bigrams: Bigrams) -> Smoothed:
    states = len(bigrams.tag_counts)
    whole = trigrams.where((trigrams.before != GAP) & (trigrams.after != GAP))
    keys = key_of(state_of(whole.before, states), whole.tag, state_of(whole.after, states))
    cells = Table.summed(keys, whole.values)
    _, second, third = fields_of(cells.keys, 3)
    general = bigrams.probabilities[second, third]
    return witten_bell(cells, general, TRIGRAM_CAUTION).informative(-np.inf)
