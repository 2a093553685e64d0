"""A model's sequence and context scores, laid out for the decoder."""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.table import Table
from hmmcore.decoding.scores.sparse import COLUMN_BITS, contents_of, overlay, scores_of
from hmmcore.kernels.arrays import fields_of, key_of, matches, ranges
from hmmcore.kernels.compiled import I32, I64
from hmmcore.kernels.hashing import index_of, mixed
from hmmcore.model.model import Model
from hmmcore.model.rows import Backoff, Rows
from hmmcore.text.spelling.letters import CASE_SHIFT, LONG


class Sequences(NamedTuple):
    """The scores that depend on more than one tag.

    Attributes:
        states: the number of tags, plus the boundary.
        second_order: whether any score depends on three tags.
        bigrams: (states², 2), for two tags in a row: the bigram's score plus the leftover of the
            trigram that will follow, and the base of that trigram's row in `leaves`.
        words: overlaid rows of a word and its tag. The columns are the tag before, then the tag
            after; they link to its rows of `between` and `leading`.
        codes: the same, with the next word's code as the column, linking to its rows of `pairs`.
        leaves: the overlaid rows of all other tables.
    """

    states: int
    second_order: bool
    bigrams: I32
    words: I64
    codes: I64
    leaves: I64


BASE, LEFTOVER, CODE_BASE = range(3)


class RowIndex(NamedTuple):
    """Where the rows of a class or a word are.

    Attributes:
        finder: finds the position in `rows` of a class in one key with a tag and mixed with 0,
            or of a folded word mixed with a tag.
        rows: (rows + 1, 3), with the columns above. The last is for ABSENT.
    """

    finder: I64
    rows: I32


def _with_cases(classes: Backoff) -> Backoff:
    """Each ending's row with its case's row added in, so that a word needs only one of them."""
    owner, tag = fields_of(classes.keys, 2)
    case_keys = key_of(owner >> CASE_SHIFT << CASE_SHIFT, tag)
    row, case = matches(classes.keys, case_keys)
    row, case = row[row != case], case[row != case]
    cells = classes.bonuses
    inherited = ranges(cells.starts()[case], cells.sizes[case].astype(np.int64))
    owners = np.append(cells.owners(), np.repeat(row, cells.sizes[case]))
    merged = Table.summed(
        owners << COLUMN_BITS | np.append(cells.columns, cells.columns[inherited]),
        np.append(cells.values, cells.values[inherited]),
        in_runs=True,
    )
    leftover = classes.leftover.copy()
    leftover[row] += leftover[case]
    bonuses = Rows.of(len(owner), *np.divmod(merged.keys, 1 << COLUMN_BITS), merged.values)
    return classes._replace(leftover=leftover, bonuses=bonuses)


def _lay_leaves(tables: list[Backoff], width: int) -> tuple[I64, list[I64]]:
    """The cells, and the bases of each table's rows."""
    sizes = np.concatenate([table.bonuses.sizes for table in tables])
    filled = [
        contents_of(table.weight * table.bonuses.values) | table.bonuses.columns for table in tables
    ]
    starts = np.append(0, np.cumsum(sizes, dtype=np.int64))
    cells, bases = overlay(starts, np.concatenate(filled), width)
    return cells, np.split(bases, np.cumsum([len(table.keys) for table in tables[:-1]]))


def _lay_by_word(parts: list[tuple[I64, I64, I64]], width: int) -> tuple[I64, I64, I64]:
    """From cells as (row keys, columns, contents): all cells, and the key and base of each row."""
    rows, columns, contents = map(np.concatenate, zip(*parts, strict=True))
    merged = Table.summed(rows << COLUMN_BITS | columns, contents, in_runs=True)
    rows, columns = np.divmod(merged.keys, 1 << COLUMN_BITS)
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    cells, bases = overlay(np.append(starts, len(rows)), merged.values | columns, width)
    return cells, rows[starts], bases


def _links(table: Backoff, bases: I64, first_column: int = 0) -> tuple[I64, I64, I64]:
    """A cell of a word's row for each row of the table, with its leftover and a link to it."""
    row, column = fields_of(table.keys, 2)
    return row, first_column + column, contents_of(table.weight * table.leftover, bases)


def _bigram_table(model: Model, trigram_bases: I64) -> I32:
    states = len(model.tag_counts)
    logs = np.tile(np.log(model.tag_counts / model.tag_counts.sum()), (states, 1))
    (keys, leftover, bonuses, _), trigrams, final_weight, _ = model.transitions
    logs[keys] += leftover[:, None]
    logs[keys[bonuses.owners()], bonuses.columns] += bonuses.values
    logs[:, -1] *= final_weight
    first, second = fields_of(trigrams.keys, 2)
    logs[first, second] += trigrams.weight * trigrams.leftover
    table = np.zeros((states, states, 2), np.int32)
    table[:, :, 0] = scores_of(logs)
    table[first, second, 1] = trigram_bases
    return table.reshape(-1, 2)


def lay_out(model: Model, folded: I64) -> tuple[Sequences, RowIndex]:
    """`folded` has the `Spelling.folded` of each word of the lexicon."""
    states = len(model.tag_counts)
    classes, near, between, leading, pairs = model.context
    classes, trigrams = _with_cases(classes), model.transitions.trigrams
    leaves, (trigram_bases, class_bases, between_bases, leading_bases, pair_bases) = _lay_leaves(
        [trigrams, classes, between, leading, pairs], 2 * states
    )
    own = near.bonuses
    sides = [
        (near.keys[own.owners()], own.columns.astype(int), contents_of(near.weight * own.values)),
        _links(between, between_bases),
        _links(leading, leading_bases, states),
    ]
    words, word_keys, word_bases = _lay_by_word(sides, 2 * states)
    codes, code_keys, code_bases = _lay_by_word([_links(pairs, pair_bases)], LONG + 1)
    second_order = any(len(table.keys) for table in (trigrams, between, leading))
    bigrams = _bigram_table(model, trigram_bases)

    owners = np.union1d(word_keys, code_keys)
    rows = np.zeros((len(class_bases) + len(owners) + 1, 3), np.int32)
    shared, own_rows = rows[: len(class_bases)], rows[len(class_bases) :]
    shared[:, BASE], shared[:, LEFTOVER] = class_bases, scores_of(classes.weight * classes.leftover)
    own_rows[np.searchsorted(owners, word_keys), BASE] = word_bases
    own_rows[np.searchsorted(owners, code_keys), CODE_BASE] = code_bases
    at = np.searchsorted(owners, near.keys)
    own_rows[at, LEFTOVER] = scores_of(near.weight * near.leftover)
    word, tag = fields_of(owners, 2)
    keys = np.concatenate([mixed(0 * classes.keys, classes.keys), mixed(folded[word], tag)])
    sequences = Sequences(states, second_order, bigrams, words, codes, leaves)
    return sequences, RowIndex(index_of(keys), rows)
