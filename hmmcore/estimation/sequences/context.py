"""The tags that a word prefers around it. Each table refines what the ones before it predict."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hmmcore.counts.table import (
    BETWEEN,
    ENDINGS,
    GAP,
    LEADING,
    NEIGHBOURS,
    PAIRS,
    ROW_SHIFT,
    Shape,
    Table,
)
from hmmcore.estimation.sequences.backoff import MAX_ROWS, Smoothed, witten_bell
from hmmcore.estimation.sequences.pairs import PAIR_WEIGHT, smooth_pairs
from hmmcore.estimation.sequences.transitions import Bigrams, state_of
from hmmcore.kernels.arrays import fields_of, key_of
from hmmcore.kernels.compiled import F64, I64, Bools
from hmmcore.model.parts.tagging import Context
from hmmcore.text.spelling.letters import CASE_SHIFT, CASELESS, UPPER, Keys


class Recipe(NamedTuple):
    """For one table: Witten-Bell's `caution`, the least information of a row, and its weight."""

    caution: float
    least: float
    weight: float


_CASES = Recipe(2, 0, 0.75)
_ENDINGS = Recipe(16, 3, 0.75)
_NEIGHBOURS = Recipe(4, 0.3, 0.85)
_BETWEEN = Recipe(6, 2, 0.6)
_LEADING = Recipe(8, 2, 0.6)
# The decoder adds its case's row to each ending's, which with thousands of tags makes them wide.
_ENDING_CELLS = 4_000_000
_AFTER = 1


class Levels(NamedTuple):
    """`Context` while it is being made. The first three are keyed by owner, tag and side."""

    cases: Smoothed
    endings: Smoothed
    neighbours: Smoothed
    between: Smoothed
    leading: Smoothed
    pairs: Smoothed

    def information(self, words: int) -> F64:
        """How much each word's own neighbours tell."""
        owners = fields_of(self.neighbours.keys, 3)[0]
        return np.bincount(owners, self.neighbours.information, words).astype(np.float64)

    def stored(self, whole_words: Bools, states: int) -> Context:
        """With only these words' own rows."""
        neighbours, between, leading, pairs = (
            level.only(whole_words[fields_of(level.keys, 3)[0]]) for level in self[2:]
        )
        return Context(
            _both_sides([self.cases, self.endings], states).stored(_CASES.weight),
            _both_sides([neighbours], states).stored(_NEIGHBOURS.weight),
            between.stored(_BETWEEN.weight),
            leading.stored(_LEADING.weight),
            pairs.stored(PAIR_WEIGHT),
        )


class _Chain:
    """P(neighbour | word, tag) as far as it is known, growing by one level at a time."""

    def __init__(self, bigrams: Bigrams) -> None:
        joint = bigrams.probabilities * bigrams.tag_counts[:, None]
        self._by_tag = np.stack([(joint / joint.sum(axis=0)).T, bigrams.probabilities])
        self._levels: list[Smoothed] = []

    def probability(self, owners: list[I64], tag: I64, side: I64 | int, neighbour: I64) -> F64:
        """`owners` has the case, class or word for each level so far."""
        result: F64 = self._by_tag[side, tag, neighbour]
        for level, owner in zip(self._levels, owners, strict=True):
            result = result * level.ratio(key_of(owner, tag, side), neighbour)
        return result

    def refine(
        self, cells: Table, owners: list[I64], recipe: Recipe, most: int = MAX_ROWS
    ) -> Smoothed:
        general = self.probability(owners, *fields_of(cells.keys, 4)[1:])
        self._levels.append(
            witten_bell(cells, general, recipe.caution).informative(recipe.least, most)
        )
        return self._levels[-1]


def _one_side(table: Table, owners: I64, states: int) -> Table:
    """Counts by owner, tag, side and neighbour."""
    side = (table.before == GAP).astype(np.int64)
    neighbour = state_of(np.where(side, table.after, table.before), states)
    return Table.summed(key_of(owners, table.tag, side, neighbour), table.values, in_runs=True)


def _both_sides(levels: list[Smoothed], states: int) -> Smoothed:
    """One row for the two sides of each owner and tag, with the side after in further columns."""
    sided = np.concatenate([level.keys for level in levels])
    keys, rows = np.unique(fields_of(sided, 2)[0], return_inverse=True)
    leftover, information = (
        np.bincount(rows, np.concatenate(values), len(keys)).astype(np.float64)
        for values in zip(*(level[1:3] for level in levels), strict=True)
    )
    owner, side = fields_of(np.concatenate([level.keys[level.owners] for level in levels]), 2)
    columns = np.concatenate([level.columns for level in levels]) + side * states
    bonuses = np.concatenate([level.bonuses for level in levels])
    order = np.argsort(owner, kind="stable")
    owners = np.searchsorted(keys, owner[order])
    return Smoothed(keys, leftover, information, owners, columns[order], bonuses[order])


def _case(word_class: I64) -> I64:
    return word_class >> CASE_SHIFT << CASE_SHIFT


def _with_caseless(table: Table) -> Table:
    cased = table.where(table.row >> CASE_SHIFT <= UPPER)
    keys = cased.keys + ((CASELESS << CASE_SHIFT) - _case(cased.row) << ROW_SHIFT)
    return Table.merged([table, Table.summed(keys, cased.values)])


def smooth_context(
    tables: Mapping[Shape, Table], commonest: I64, keys: Keys, bigrams: Bigrams, trigrams: Smoothed
) -> Levels:
    """`commonest` is the number of each word's commonest casing, which owns the rows of all."""
    states = len(bigrams.tag_counts)
    chain = _Chain(bigrams)

    def lineage(word: I64) -> list[I64]:
        return [_case(keys.word_class[word]), keys.word_class[word], word]

    def by_word(table: Table, *tags: I64) -> Table:
        fields = (state_of(codes, states) for codes in tags)
        return Table.summed(key_of(commonest[table.row], *fields), table.values)

    table = _with_caseless(tables[ENDINGS])
    cases = chain.refine(_one_side(table, _case(table.row), states), [], _CASES)
    cells = _one_side(table, table.row, states)
    endings = chain.refine(
        cells, [_case(fields_of(cells.keys, 4)[0])], _ENDINGS, _ENDING_CELLS // states
    )

    table = tables[NEIGHBOURS]
    own = _one_side(table, commonest[table.row], states)
    neighbours = chain.refine(own, lineage(fields_of(own.keys, 4)[0])[:2], _NEIGHBOURS)

    table = tables[BETWEEN]
    cells = by_word(table, table.tag, table.before, table.after)
    word, tag, before, after = fields_of(cells.keys, 4)
    general = chain.probability(lineage(word), tag, _AFTER, after)
    general *= trigrams.ratio(key_of(before, tag), after)
    between = witten_bell(cells, general, _BETWEEN.caution).informative(_BETWEEN.least)

    table = tables[LEADING]
    cells = by_word(table, table.before, table.tag, table.after)
    _, tag, after, beyond = fields_of(cells.keys, 4)
    general = bigrams.probabilities[after, beyond] * trigrams.ratio(key_of(tag, after), beyond)
    leading = witten_bell(cells, general, _LEADING.caution).informative(_LEADING.least)

    pairs = smooth_pairs(tables[PAIRS].renumbered(commonest), own, keys.code, bigrams.counts)
    return Levels(cases, endings, neighbours, between, leading, pairs)
