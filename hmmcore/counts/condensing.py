"""Counts of words in their contexts, cut down to the tables that a model is made from."""

from dataclasses import replace

import numpy as np

from hmmcore.counts.counts import Counts, bucket_of
from hmmcore.counts.sampling.surroundings import Surroundings
from hmmcore.counts.table import (
    BETWEEN,
    CONTEXTS,
    ENDINGS,
    GAP,
    LEADING,
    NEIGHBOURS,
    PAIRS,
    TRIGRAMS,
    WORDS,
    Table,
)
from hmmcore.kernels.arrays import key_of
from hmmcore.kernels.compiled import F64, I64
from hmmcore.text.spelling.letters import keys_of

# In each of the 256 buckets, this many of the most frequent words keep their neighbours' counts,
# and this many the wider contexts too.
NEAR_WORDS = 256
WIDE_WORDS = 32
# This many keep their surroundings in untagged text, if they have enough different frames. That
# keeps a rare, and perhaps private, word out of a model however often its one sentence is copied.
UNTAGGED_WORDS = 512
LEAST_FRAMES = 5


def condense(counts: Counts) -> Counts:
    """The tables that estimation reads.

    `counts` must be whole, or one complete part of `Counts.partition`. No rule here looks beyond a
    bucket, so the condensed parts add up to the condensed whole.
    """
    counts = replace(counts, surroundings=_frequent(counts.surroundings))
    if CONTEXTS not in counts.tables:
        return counts
    contexts = counts.table(CONTEXTS)
    row, tag, values = contexts.row, contexts.tag, contexts.values
    sides = Table.merged(
        [
            Table.summed(key_of(row, tag, contexts.before, GAP), values, in_runs=True),
            Table.summed(key_of(row, tag, GAP, contexts.after), values),
        ]
    )
    sides = sides.where((sides.before != GAP) | (sides.after != GAP))
    keys = keys_of(counts.words)
    folded, casings = np.unique(keys.folded, return_inverse=True)
    totals = np.bincount(casings[row], values, minlength=len(folded)).astype(np.int64)
    ranks = _ranks_in_buckets(folded, totals)[casings]
    wide = {
        BETWEEN: contexts.where((contexts.before != GAP) & (contexts.after != GAP)),
        LEADING: counts.table(LEADING),
        PAIRS: counts.table(PAIRS),
    }
    tables = {
        WORDS: Table.summed(key_of(row, tag, GAP, GAP), values, in_runs=True),
        TRIGRAMS: contexts.renumbered(np.zeros(len(casings), np.int64)),
        NEIGHBOURS: sides.where(ranks[sides.row] < NEAR_WORDS),
        ENDINGS: Table(sides.keys, np.ones_like(sides.values)).renumbered(keys.word_class),
        **{shape: table.where(ranks[table.row] < WIDE_WORDS) for shape, table in wide.items()},
    }
    return replace(counts, tables=tables)


def _frequent(found: Surroundings) -> Surroundings:
    frequencies = found.frequencies()
    ranks = _ranks_in_buckets(keys_of(found.words).folded, frequencies)
    kept = (frequencies >= LEAST_FRAMES) & (ranks < UNTAGGED_WORDS)
    return found if kept.all() else found.parts([np.flatnonzero(kept)])[0]


def _ranks_in_buckets(folded: I64, totals: I64 | F64) -> I64:
    buckets = bucket_of(folded)
    order = np.lexsort((folded, -totals, buckets))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(buckets[order], buckets[order])
    return ranks
