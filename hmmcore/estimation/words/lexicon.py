"""The words of training and their tags."""

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.table import WORDS, Table
from hmmcore.estimation.words.guessing.fit_guess import RARE
from hmmcore.kernels.compiled import I32, I64, U16
from hmmcore.kernels.vocabulary import END, Vocabulary, select, sorted_order
from hmmcore.model.parts.tagging import NO_TAG, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.forms import is_dotless, plain, small

RUNNER_UP_SHARE = 0.1


def word_totals(words: Table, count: int) -> I64:
    return np.bincount(words.row, words.values, minlength=count).astype(np.int64)


def in_model_order(counts: Counts) -> Counts:
    """The counts of the plain words, numbered in a way that does not depend on their gathering.

    Words go by falling frequency, then spelling. Tags go by how many rare words have them, so that
    the guess's weights crowd into its first block.
    """
    table = counts.table(WORDS)
    words, rows, totals = _ranked(counts.words, plain(counts.words), table)
    rare_types = np.bincount(table.tag[totals[rows[table.row]] <= RARE], minlength=len(counts.tags))
    tags = np.argsort(-rare_types, kind="stable")
    return Counts(
        words,
        tuple(counts.tags[tag] for tag in tags),
        counts.renumbered_tables(rows, np.argsort(tags)),
        counts.sentences,
        counts.untagged,
        counts.columns,
        surroundings=counts.surroundings,
    )


def in_small_letters(counts: Counts) -> Counts:
    """The words' counts with all their casings added up, in that order and with its tags."""
    table = counts.table(WORDS)
    words, rows, _ = _ranked(counts.words, small(counts.words, is_dotless(counts.words)), table)
    return Counts(words, counts.tags, {WORDS: table.renumbered(rows)})


def _ranked(old: bytes, new: bytes, table: Table) -> tuple[bytes, I64, I64]:
    """The different `new` forms of words in order, each word's place there, and the totals."""
    rows: I32 | I64 = np.arange(old.count(END))
    if new != old:
        vocabulary = Vocabulary(len(rows) + 1)
        rows, new = vocabulary.intern_packed(new), vocabulary.packed()
    totals = np.bincount(rows[table.row], table.values, new.count(END)).astype(np.int64)
    by_spelling = sorted_order(new)
    order = by_spelling[np.argsort(-totals[by_spelling], kind="stable")]
    return next(select(new, [order])), np.argsort(order)[rows], totals[order]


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
