"""P(tag | word), from its counts and from what stands in for them."""

from typing import NamedTuple

import numpy as np

from hmmcore.decoding.scores.tables import RowIndex
from hmmcore.kernels.compiled import F32, I64, U8, U16, inlined
from hmmcore.kernels.hashing import ABSENT, find, index_of
from hmmcore.model.features import Relatives, other_casing
from hmmcore.model.guess import Guesser, Scratch, guess_shares
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import Scoring
from hmmcore.model.rows import Rows
from hmmcore.text.spelling import (
    CAPITALISED,
    UPPER,
    Keys,
    Spelling,
    ending_key,
)


class Emissions(NamedTuple):
    """What is known about words, ready to be looked up.

    Attributes:
        finder: finds a word's row by `Spelling.exact`.
        ending_finder: finds one of the paper's endings, whose rows start at `ending_rows`.
        ending_length: 0 if the guess stands in for them.
        starts, tags, counts: row r has the cells from `starts[r]`.
    """

    finder: I64
    ending_finder: I64
    ending_rows: int
    ending_length: int
    starts: I64
    tags: U16
    counts: F32
    guesser: Guesser
    row_index: RowIndex
    scoring: Scoring

    @classmethod
    def of(cls, model: Model, keys: Keys, index: RowIndex) -> "Emissions":
        counts, ending_keys, ending_length = model.lexicon.counts, np.empty(0, np.int64), 0
        if model.endings is not None:
            ending_keys, rows, ending_length = model.endings
            counts = Rows(*map(np.concatenate, zip(counts, rows, strict=True)))
        return cls(
            index_of(keys.exact),
            index_of(ending_keys),
            len(keys.exact),
            ending_length,
            counts.starts(),
            counts.columns,
            counts.values,
            Guesser.of(model.guess, Relatives.of(model.lexicon, keys), len(model.tags)),
            index,
            model.scoring,
        )


@inlined
def _add_counts(emissions: Emissions, row: int, weight: float, shares: F32) -> None:
    for cell in range(emissions.starts[row], emissions.starts[row + 1]):
        shares[emissions.tags[cell]] += weight * emissions.counts[cell]


@inlined
def tag_shares(emissions: Emissions, text: U8, word: Spelling, scratch: Scratch) -> bool:
    """Make `scratch.shares` proportional to P(tag | word). Returns if training saw the word.

    They are the word's counts plus the guess, or in the paper its own counts or its ending's.
    """
    if emissions.ending_length == 0:
        guess_shares(emissions.guesser, word, scratch)
    row = find(emissions.finder, word.exact)
    known = row != ABSENT
    if emissions.ending_length:
        for tag in range(len(scratch.shares)):
            scratch.shares[tag] = 0
        if not known or emissions.starts[row] == emissions.starts[row + 1]:
            key = ending_key(text, word.start, word.end, emissions.ending_length)
            row = find(emissions.ending_finder, key)
            row = len(emissions.starts) - 2 if row == ABSENT else emissions.ending_rows + row
    if row != ABSENT:
        _add_counts(emissions, row, 1.0, scratch.shares)
    return known


@inlined
def add_opening_shares(emissions: Emissions, word: Spelling, scratch: Scratch) -> bool:
    """Turn `tag_shares` into those of a sentence's first word. Returns whether they changed.

    A capital says little there, so the word's other casing counts for up to `opening_weight`.
    """
    weight = emissions.scoring.opening_weight
    if weight == 0 or (word.case != CAPITALISED and word.case != UPPER):
        return False
    other = other_casing(word, emissions.guesser.relatives)
    if other == ABSENT:
        return False
    total = weight
    for cell in range(emissions.starts[other], emissions.starts[other + 1]):
        total += emissions.counts[cell]
    _add_counts(emissions, other, weight / total, scratch.shares)
    return True
