"""The words of training and their tags."""

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.table import WORDS, Table
from hmmcore.estimation.words.fit_guess import RARE
from hmmcore.kernels.compiled import I64, U16
from hmmcore.kernels.vocabulary import select, sorted_order
from hmmcore.model.parts.tagging import NO_TAG, Lexicon
from hmmcore.model.rows import Rows

RUNNER_UP_SHARE = 0.1


def word_totals(words: Table, count: int) -> I64:
    return np.bincount(words.row, words.values, minlength=count).astype(np.int64)


def in_model_order(counts: Counts) -> Counts:
    """The same counts, numbered in a way that does not depend on how they were gathered.

    Words go by falling frequency, then spelling. Tags go by how many rare words have them, so that
    the guess's weights crowd into its first block.
    """
    table = counts.table(WORDS)
    totals = word_totals(table, counts.word_count)
    by_spelling = sorted_order(counts.words)
    words = by_spelling[np.argsort(-totals[by_spelling], kind="stable")]
    rare_types = np.bincount(table.tag[totals[table.row] <= RARE], minlength=len(counts.tags))
    tags = np.argsort(-rare_types, kind="stable")
    return Counts(
        next(select(counts.words, [words])),
        tuple(counts.tags[tag] for tag in tags),
        counts.renumbered_tables(np.argsort(words), np.argsort(tags)),
        counts.sentences,
        counts.untagged,
        counts.columns,
    )


def whole_lexicon(counts: Counts) -> Lexicon:
    table = counts.table(WORDS)
    rows = Rows.of(counts.word_count, table.row, table.tag, table.values.astype(np.float32))
    return Lexicon(counts.words, _usual_tags(table, rows), rows)


def _usual_tags(table: Table, rows: Rows) -> U16:
    ranked = table.where(np.lexsort((-table.values, table.row)))
    first = rows.starts()[:-1]
    second = np.minimum(first + 1, len(ranked.keys) - 1)
    contested = (rows.sizes > 1) & (ranked.values[second] >= RUNNER_UP_SHARE * ranked.values[first])
    usual = [ranked.tag[first], np.where(contested, ranked.tag[second], NO_TAG)]
    return np.stack(usual, axis=1).astype(np.uint16)
