"""Counts of words in their contexts, cut down to the tables that a model is made from."""

from dataclasses import replace

import numpy as np

from hmmcore.compiled import I64, Bools
from hmmcore.counts import GAP, Counts, Table, bucket_of, key_of
from hmmcore.words.spelling import keys_of

# The neighbours of words seen this often or less stand for those of unknown words.
CLASS_RARE = 30
WORDS_PER_BUCKET = 256


def condense(counts: Counts) -> Counts:
    """The four tables that `Counts` lists.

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
    rare = (totals <= CLASS_RARE)[casings]
    tables = {
        "words": Table.summed(key_of(row, tag), values, in_runs=True),
        "trigrams": contexts.renumbered(np.zeros(len(casings), np.int64)),
        "neighbours": sides.where(_most_frequent(folded, totals)[casings][sides.row]),
        "endings": sides.where(rare[sides.row]).renumbered(keys.word_class),
    }
    return replace(counts, tables=tables)


def _most_frequent(folded: I64, totals: I64) -> Bools:
    """Which words are among the WORDS_PER_BUCKET most frequent of their bucket."""
    buckets = bucket_of(folded)
    order = np.lexsort((-totals, buckets))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(buckets[order], buckets[order])
    return ranks < WORDS_PER_BUCKET
