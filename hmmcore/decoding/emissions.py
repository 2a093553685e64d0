"""From a word's spelling to its candidate tags and their scores."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import F32, I32, I64, U8, U16, inlined, kernel
from hmmcore.decoding.guess import Guesser, Scratch, guess_shares
from hmmcore.decoding.lattice import (
    CLASS_ROW,
    CODE,
    CODE_ROW,
    EMISSION,
    INSIDE,
    KNOWN,
    OPENING,
    TAG,
    WORD_ROW,
)
from hmmcore.decoding.sparse import SCALE
from hmmcore.decoding.tables import BASE, CODE_BASE, LEFTOVER, RowIndex
from hmmcore.hashing import ABSENT, find, index_of, mix
from hmmcore.model import FIELD_BITS, Model, Rows
from hmmcore.words.features import Relatives, other_casing
from hmmcore.words.spelling import (
    CAPITALISED,
    CASE_SHIFT,
    UPPER,
    Keys,
    Spelling,
    class_of,
    code_of,
    ending_key,
    spell,
)

OPENING_WEIGHT = 3.0
# P(tag | word) is divided by P(tag) to this power.
PRIOR_WEIGHT = 0.9
# A tag below this share of the word's best one is not a candidate.
MIN_SHARE = 0.01
MOST_CANDIDATES = 24
# Equation 1 allows every tag that has a count. The decoder takes up to 256.
_PAPER_LIMITS = (1e-20, 256)


class Emissions(NamedTuple):
    """What is known about words, ready to be looked up.

    Attributes:
        finder: finds a word's row by `Spelling.exact`.
        ending_finder: finds one of the paper's endings, whose rows start at `ending_rows`.
        ending_length: 0 for the default model.
        starts, tags, counts: row r has the cells from `starts[r]`.
        log_priors: (tags,), what a tag's share is divided by.
    """

    finder: I64
    ending_finder: I64
    ending_rows: int
    ending_length: int
    starts: I64
    tags: U16
    counts: F32
    guesser: Guesser
    log_priors: F32
    row_index: RowIndex
    min_share: float
    most_candidates: int

    @classmethod
    def of(cls, model: Model, keys: Keys, index: RowIndex) -> "Emissions":
        counts, priors = model.lexicon.counts, model.tag_counts[:-1]
        if model.endings is None:
            ending_keys = np.empty(0, np.int64)
            log_priors = PRIOR_WEIGHT * np.log(priors / priors.sum())
            limits = MIN_SHARE, MOST_CANDIDATES
        else:
            ending_keys = model.endings.keys
            counts = Rows(*map(np.concatenate, zip(counts, model.endings.counts, strict=True)))
            log_priors = np.log(priors)
            limits = _PAPER_LIMITS
        return cls(
            index_of(keys.exact),
            index_of(ending_keys),
            len(keys.exact),
            model.settings.ending_length or 0,
            counts.starts(),
            counts.columns,
            counts.values,
            Guesser.of(model.guess, Relatives.of(model.lexicon, keys), len(model.tags)),
            log_priors.astype(np.float32),
            index,
            *limits,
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
    row = find(emissions.finder, word.exact)
    known = row != ABSENT
    if emissions.ending_length == 0:
        guess_shares(emissions.guesser, word, scratch)
    else:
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

    A capital says little there, so the word's other casing counts for up to OPENING_WEIGHT.
    """
    if emissions.ending_length or (word.case != CAPITALISED and word.case != UPPER):
        return False
    other = other_casing(word, emissions.guesser.relatives)
    if other == ABSENT:
        return False
    total = OPENING_WEIGHT
    for cell in range(emissions.starts[other], emissions.starts[other + 1]):
        total += emissions.counts[cell]
    _add_counts(emissions, other, OPENING_WEIGHT / total, scratch.shares)
    return True


@inlined
def _floor(emissions: Emissions, shares: F32) -> float:
    """A share that at most `most_candidates` tags are above, ties aside."""
    tags = len(emissions.log_priors)
    best = shares[0]
    for tag in range(tags):
        best = max(best, shares[tag])
    floor: float = emissions.min_share * best
    while tags > emissions.most_candidates and floor * 1.25 < best:
        above = 0
        for tag in range(tags):
            above += shares[tag] >= floor
        if above <= emissions.most_candidates:
            break
        floor *= 1.25
    return floor


@inlined
def _write_candidates(emissions: Emissions, word: Spelling, scratch: Scratch, out: I32) -> int:
    floor = _floor(emissions, scratch.shares)
    finder, rows = emissions.row_index
    word_class = class_of(word, scratch.letters)
    count = 0
    for tag in range(len(emissions.log_priors)):
        if scratch.shares[tag] >= floor and count < emissions.most_candidates:
            own = find(finder, mix(word.folded, tag))
            shared = find(finder, mix(0, word_class << FIELD_BITS | tag))
            if shared == ABSENT:
                shared = find(finder, mix(0, word.case << CASE_SHIFT << FIELD_BITS | tag))
            log_ratio = np.log(scratch.shares[tag]) - emissions.log_priors[tag]
            out[count, TAG] = tag
            leftover = rows[own, LEFTOVER] + rows[shared, LEFTOVER]
            out[count, EMISSION] = np.rint(log_ratio * SCALE) + leftover
            out[count, WORD_ROW] = rows[own, BASE]
            out[count, CODE_ROW] = rows[own, CODE_BASE]
            out[count, CLASS_ROW] = rows[shared, BASE]
            out[count, CODE] = code_of(word)
            count += 1
    return count


@kernel
def describe(
    emissions: Emissions,
    scratch: Scratch,
    text: U8,
    candidates: I32,
    used: int,
    entries: I32,
) -> tuple[int, int, int]:
    """Append the candidates of packed words while there is room, and fill their `entries`.

    Returns how many words and bytes were read, and how many candidates there now are.
    """
    number = at = count = 0
    while at < len(text) and used + 2 * emissions.most_candidates <= len(candidates):
        word = spell(text, at, scratch.letters)
        entries[number, KNOWN] = tag_shares(emissions, text, word, scratch)
        for place in range(INSIDE, OPENING + 1, OPENING):
            if place == INSIDE or add_opening_shares(emissions, word, scratch):
                count = _write_candidates(emissions, word, scratch, candidates[used:])
                used += count
            entries[number, place], entries[number, place + 1] = used - count, count
        number += 1
        at = word.end + 1
    return number, at, used
