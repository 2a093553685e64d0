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
from hmmcore.decoding.scores.tables import BASE, CODE_BASE, LEFTOVER, RowIndex
from hmmcore.decoding.words.allowed import Allowed, restrict
from hmmcore.decoding.words.caseless import TWIN_SHIFT, casing_of
from hmmcore.decoding.words.emissions import Emissions, add_opening_shares, tag_shares
from hmmcore.decoding.words.group import Group, read_group, scratch_of, spelling_at
from hmmcore.kernels.arrays import FIELD_BITS
from hmmcore.kernels.compiled import F32, I32, I64, U8, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, expect, find, mix
from hmmcore.kernels.intrinsics import address_of, pick, prefetch
from hmmcore.model.guess import Scratch, finish_guess
from hmmcore.text.spelling.letters import CASE_SHIFT, LOWER, Spelling, class_of, code_of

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
    emissions: Emissions, word: Spelling, scratch: Scratch, min_share: float, out: I32, keys: I64
) -> tuple[int, float]:
    """All but their own rows, which `keys` will find. Returns their number and their coverage."""
    shares, scoring = scratch.shares, emissions.scoring
    tags, most = len(scoring.log_priors), scoring.most_candidates
    floor, total = _floor(shares, tags, min_share, most)
    count = 0
    for tag in range(tags):
        out[count, TAG] = tag
        count += (shares[tag] >= floor) & (count < most)
    finder, rows = emissions.row_index
    case = emissions.small_case if word.case == LOWER else word.case
    word_class, covered = class_of(word, scratch.letters, case), 0.0
    for number in range(count):
        tag = out[number, TAG]
        keys[number] = mix(word.folded, tag)
        expect(finder, keys[number])
        by_ending = find(finder, mix(0, word_class << FIELD_BITS | tag))
        by_case = find(finder, mix(0, case << CASE_SHIFT << FIELD_BITS | tag))
        shared = pick(by_ending == ABSENT, by_case, by_ending)
        log_ratio = np.log(shares[tag]) - scoring.log_priors[tag]
        out[number, EMISSION] = np.rint(log_ratio * SCALE) + rows[shared, LEFTOVER]
        out[number, CLASS_ROW], out[number, CODE] = rows[shared, BASE], code_of(word)
        covered += shares[tag]
    return count, min(covered / total, scoring.most_coverage)


@inlined
def _add_own_rows(index: RowIndex, keys: I64, out: I32) -> None:
    finder, rows = index
    for number in range(len(out)):
        keys[number] = find(finder, keys[number])
        prefetch(address_of(rows, keys[number] * rows.shape[1]))
    for number in range(len(out)):
        own = keys[number]
        out[number, EMISSION] += rows[own, LEFTOVER]
        out[number, WORD_ROW], out[number, CODE_ROW] = rows[own, BASE], rows[own, CODE_BASE]


@fixed_types
@kernel
def describe(
    emissions: Emissions,
    allowed: Allowed,
    group: Group,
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
    while at < len(text) and used + len(group.keys) < len(candidates):
        (size, at), start = read_group(emissions, text, at, group), used
        for member in range(size):
            word, scratch = spelling_at(group.written, member), scratch_of(group, member)
            listed = find(allowed.finder, word.exact)
            # What the user says of a word holds in any sentence, so such a word is its own twin.
            twin = (first + number + 1) * (listed != ABSENT) << TWIN_SHIFT
            entries[number, CASING] = casing_of(word, emissions.guesser.relatives) | twin
            entries[number, KNOWN] = group.rows[member] != ABSENT
            word = spelling_at(group.read, member)
            finish_guess(emissions.guesser, word, group.counts[member], scratch)
            tag_shares(emissions, text, word, scratch)
            row = fixed[number] if len(fixed) else allowed.first_word + listed
            restricted = len(fixed) > 0 or listed != ABSENT
            least = 0.0 if restricted else emissions.scoring.min_share
            for place in range(INSIDE, OPENING + 1, OPENING):
                if place == INSIDE or add_opening_shares(emissions, word, scratch):
                    if restricted:
                        restrict(allowed, row, scratch.shares)
                    out, keys = candidates[used:], group.keys[used - start :]
                    count, coverage = _write_candidates(emissions, word, scratch, least, out, keys)
                    used += count
                entries[number, place], entries[number, place + 1] = used - count, count
                entries[number, place + 2] = coverage * FULL_COVERAGE
            number += 1
        _add_own_rows(emissions.row_index, group.keys, candidates[start:used])
    return number, at, used
