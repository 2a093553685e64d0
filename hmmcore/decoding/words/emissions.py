"""P(tag | word), from its counts and from what stands in for them."""

from typing import NamedTuple

import numpy as np

from hmmcore.decoding.scores.tables import RowIndex
from hmmcore.kernels.compiled import F32, I64, U8, U16, inlined
from hmmcore.kernels.hashing import ABSENT, find, index_of
from hmmcore.model.features import Relatives, other_casing
from hmmcore.model.guess import Guesser, Scratch
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import Caseless, Scoring
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import (
    CAPITALISED,
    CASELESS,
    LOWER,
    UPPER,
    Keys,
    Spelling,
    ending_key,
    name_end,
    spell_part,
)


class Emissions(NamedTuple):
    """What is known about words, ready to be looked up.

    Attributes:
        finder: finds a word's row by `Spelling.exact`.
        ending_finder: finds one of the paper's endings, whose rows start at `ending_rows`.
        ending_length: 0 if the guess stands in for them.
        starts, tags, counts: row r has the cells from `starts[r]`.
        small_case: whose classes a word in small letters belongs to.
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
    small_case: int

    @classmethod
    def of(cls, model: Model, words: Model | Caseless, keys: Keys, index: RowIndex) -> Emissions:
        """With the lexicon and the guess of `words`, whose `keys` these are."""
        counts, ending_keys, ending_length = words.lexicon.counts, np.empty(0, np.int64), 0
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
            Guesser.of(words.guess, Relatives.of(words.lexicon, keys), len(model.tags)),
            index,
            model.scoring,
            LOWER if words is model else CASELESS,
        )


@inlined
def _add_counts(emissions: Emissions, row: int, weight: float, shares: F32) -> None:
    for cell in range(emissions.starts[row], emissions.starts[row + 1]):
        shares[emissions.tags[cell]] += weight * emissions.counts[cell]


@inlined
def as_read(
    emissions: Emissions, text: U8, word: Spelling, known: bool, scratch: Scratch
) -> Spelling:
    """The word, or for a new name that ends in digits its letters alone."""
    end = 0 if known or not emissions.scoring.reads_names else name_end(text, word, scratch.letters)
    return spell_part(text, word.start, end, scratch.letters) if end else word


@inlined
def tag_shares(emissions: Emissions, text: U8, word: Spelling, scratch: Scratch) -> None:
    """From the guess in `scratch.shares`, make them proportional to P(tag | word).

    They are the word's counts plus the guess, or in the paper its own counts or its ending's.
    """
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
