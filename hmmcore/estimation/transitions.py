"""P(tag | previous tags): Good-Turing bigrams, and trigrams interpolated with them."""

import numpy as np

from hmmcore.compiled import F64, I64
from hmmcore.counts import EDGE, GAP, Table
from hmmcore.estimation.backoff import Smoothed, witten_bell
from hmmcore.estimation.good_turing import GoodTuring, good_turing
from hmmcore.model import Backoff

TRIGRAM_WEIGHT = 4.0


def state_of(codes: I64, states: int) -> I64:
    """Tag codes as the model numbers them, with the boundary last."""
    return np.where(codes == EDGE, states - 1, codes)


def count_bigrams(trigrams: Table, states: int) -> I64:
    """(states, states): how often the column's tag followed the row's."""
    counts = np.zeros((states, states), np.int64)
    followed = trigrams.where(trigrams.after != GAP)
    np.add.at(counts, (followed.tag, state_of(followed.after, states)), followed.values)
    opening = trigrams.where(trigrams.before == EDGE)
    np.add.at(counts[-1], opening.tag, opening.values)
    return counts


def smooth_bigrams(counts: I64, tag_counts: I64) -> tuple[Backoff, F64, GoodTuring]:
    """The stored form, the same probabilities as a matrix, and the adjustment behind them.

    Unseen bigrams share the unseen mass in proportion to the product of their tags' frequencies.
    """
    general = tag_counts / tag_counts.sum()
    rows, columns = np.nonzero(counts)
    # Words that all stand alone among untagged ones give no bigram at all.
    adjustment = good_turing(counts[rows, columns] if len(rows) else np.ones(1, np.int64))
    joint = np.outer(general, general)
    unseen_share = joint[counts == 0].sum()
    reserve = general * adjustment.unseen * max(counts.sum(), 1) / unseen_share
    joint = np.outer(reserve, general)
    seen = adjustment.adjusted[: len(rows)]
    bonuses = np.log(seen / joint[rows, columns])
    joint[rows, columns] = seen
    totals = joint.sum(axis=1)
    numbers = np.arange(len(counts))
    smoothed = Smoothed(numbers, np.log(reserve / totals), rows, columns, bonuses)
    return smoothed.stored(numbers), joint / totals[:, None], adjustment


def smooth_trigrams(trigrams: Table, bigrams: F64) -> Backoff:
    states = len(bigrams)
    whole = trigrams.where((trigrams.before != GAP) & (trigrams.after != GAP))
    contexts = state_of(whole.before, states) * states + whole.tag
    cells = Table.summed(contexts * states + state_of(whole.after, states), whole.values)
    contexts, following = np.divmod(cells.keys, states)
    general = bigrams[contexts % states, following]
    smoothed = witten_bell(contexts, following, cells.values, general, TRIGRAM_WEIGHT)
    return smoothed.stored(smoothed.groups)
