"""Counts of words in their contexts, cut down to the tables that a model is made from."""

from dataclasses import replace

import numpy as np

from hmmcore.counts.counts import Counts, bucket_of
from hmmcore.counts.table import GAP, Table, key_of
from hmmcore.kernels.compiled import I64
from hmmcore.text.spelling import keys_of

# In each of the 256 buckets, this many of the most frequent words keep their neighbours' counts,
# and this many the wider contexts too.
NEAR_WORDS = 256
WIDE_WORDS = 32


def condense(counts: Counts) -> Counts:
    """The tables that `Counts` lists.

    `counts` must be whole, or one complete part of `Counts.partition`. No rule here looks beyond a
    bucket, so the condensed parts add up to the condensed whole.
    """
    if "contexts" not in counts.tables:
        return counts
    contexts = counts.table("contexts")
    row, tag, values = contexts.row, contexts.tag, contexts.values
    sides = Table.joined(
        [
            Table.summed(key_of(row, tag, before=contexts.before), values, in_runs=True),
            Table.summed(key_of(row, tag, after=contexts.after), values),
        ]
    )
    sides = sides.where((sides.before != GAP) | (sides.after != GAP))
    keys = keys_of(counts.words)
    folded, casings = np.unique(keys.folded, return_inverse=True)
    totals = np.bincount(casings[row], values, minlength=len(folded)).astype(np.int64)
    ranks = _ranks_in_buckets(folded, totals)[casings]
    wide = {
        "between": contexts.where((contexts.before != GAP) & (contexts.after != GAP)),
        "leading": counts.table("leading"),
        "pairs": counts.table("pairs"),
    }
    tables = {
        "words": Table.summed(key_of(row, tag), values, in_runs=True),
        "trigrams": contexts.renumbered(np.zeros(len(casings), np.int64)),
        "neighbours": sides.where(ranks[sides.row] < NEAR_WORDS),
        "endings": Table(sides.keys, np.ones_like(sides.values)).renumbered(keys.word_class),
        **{name: table.where(ranks[table.row] < WIDE_WORDS) for name, table in wide.items()},
    }
    return replace(counts, tables=tables)


def _ranks_in_buckets(folded: I64, totals: I64) -> I64:
    buckets = bucket_of(folded)
    order = np.lexsort((-totals, buckets))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(buckets[order], buckets[order])
    return ranks
