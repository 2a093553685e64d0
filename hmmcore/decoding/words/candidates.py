"""From words to their entries in the lattice: the tags worth trying, with their scores."""

import numpy as np

from hmmcore.decoding.scores.lattice import (
    CASING,
    CLASS_ROW,
    CODE,
    CODE_ROW,
    EMISSION,
    FULL_COVERAGE,
    INSIDE,
    KNOWN,
    OPENING,
    TAG,
    WORD_ROW,
)
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.decoding.scores.tables import BASE, CODE_BASE, LEFTOVER
from hmmcore.decoding.words.allowed import Allowed, restrict
from hmmcore.decoding.words.caseless import TWIN_SHIFT, casing_of
from hmmcore.decoding.words.emissions import Emissions, add_opening_shares, as_read, tag_shares
from hmmcore.kernels.arrays import FIELD_BITS
from hmmcore.kernels.compiled import F32, I32, U8, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, expect, find, mix
from hmmcore.kernels.intrinsics import pick
from hmmcore.model.guess import Scratch
from hmmcore.text.spelling.letters import CASE_SHIFT, LOWER, Spelling, class_of, code_of, spell

_ANY_SHARE = 1e-30


@inlined
def _floor(shares: F32, tags: int, min_share: float, most: int) -> tuple[float, float]:
    """A share that at most `most` tags are above, ties aside, and the sum of all."""
    best = total = np.float32(0)
    for tag in range(tags):
        best = max(best, shares[tag])
        total += shares[tag]
    floor = np.float32(max(min_share * float(best), _ANY_SHARE))
    while tags > most and floor * 1.25 < best:
        above = 0
        for tag in range(tags):
            above += shares[tag] >= floor
        if above <= most:
            break
        floor *= np.float32(1.25)
    return float(floor), float(total)


@inlined
def _write_candidates(
    emissions: Emissions, word: Spelling, scratch: Scratch, min_share: float, out: I32
) -> tuple[int, float]:
    """Returns their number and their coverage."""
    shares, scoring = scratch.shares, emissions.scoring
    tags, most = len(scoring.log_priors), scoring.most_candidates
    floor, total = _floor(shares, tags, min_share, most)
    count = 0
    for tag in range(tags):
        out[count, TAG] = tag
        count += (shares[tag] >= floor) & (count < most)
    finder, rows = emissions.row_index
    for number in range(count):
        expect(finder, mix(word.folded, out[number, TAG]))
    case = emissions.small_case if word.case == LOWER else word.case
    word_class, covered = class_of(word, scratch.letters, case), 0.0
    for number in range(count):
        tag = out[number, TAG]
        own = find(finder, mix(word.folded, tag))
        by_ending = find(finder, mix(0, word_class << FIELD_BITS | tag))
        by_case = find(finder, mix(0, case << CASE_SHIFT << FIELD_BITS | tag))
        shared = pick(by_ending == ABSENT, by_case, by_ending)
        log_ratio = np.log(shares[tag]) - scoring.log_priors[tag]
        leftover = rows[own, LEFTOVER] + rows[shared, LEFTOVER]
        out[number, EMISSION] = np.rint(log_ratio * SCALE) + leftover
        out[number, WORD_ROW], out[number, CODE_ROW] = rows[own, BASE], rows[own, CODE_BASE]
        out[number, CLASS_ROW], out[number, CODE] = rows[shared, BASE], code_of(word)
        covered += shares[tag]
    return count, min(covered / total, scoring.most_coverage)


@fixed_types
@kernel
def describe(
    emissions: Emissions,
    allowed: Allowed,
    scratch: Scratch,
    text: U8,
    fixed: I32,
    candidates: I32,
    used: int,
    entries: I32,
    first: int,
) -> tuple[int, int, int]:
    """Append the candidates of packed words while there is room. Fill `entries` from `first` on.

    `fixed` is empty, or has the one tag that each word must take. Returns how many words and bytes
    were read, and how many candidates there now are.
    """
    number = at = count = 0
    entries = entries[first:]
    coverage = 0.0
    while at < len(text) and used + 2 * emissions.scoring.most_candidates < len(candidates):
        word = spell(text, at, scratch.letters)
        expect(emissions.finder, word.exact)
        at, listed = word.end + 1, find(allowed.finder, word.exact)
        entries[number, KNOWN] = known = find(emissions.finder, word.exact) != ABSENT
        # What the user says of a word holds in any sentence, so such a word is its own twin.
        twin = (first + number + 1) * (listed != ABSENT)
        entries[number, CASING] = casing_of(word, emissions.guesser.relatives) | twin << TWIN_SHIFT
        word = as_read(emissions, text, word, known, scratch)
        tag_shares(emissions, text, word, scratch)
        row = fixed[number] if len(fixed) else allowed.first_word + listed
        restricted = len(fixed) > 0 or listed != ABSENT
        for place in range(INSIDE, OPENING + 1, OPENING):
            if place == INSIDE or add_opening_shares(emissions, word, scratch):
                if restricted:
                    restrict(allowed, row, scratch.shares)
                min_share = 0.0 if restricted else emissions.scoring.min_share
                out = candidates[used:]
                count, coverage = _write_candidates(emissions, word, scratch, min_share, out)
                used += count
            entries[number, place], entries[number, place + 1] = used - count, count
            entries[number, place + 2] = coverage * FULL_COVERAGE
        number += 1
    return number, at, used
