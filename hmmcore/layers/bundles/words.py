"""What a word with a tag says of its bundle, whatever its neighbours are."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I16, I32, I64, inlined, int64, kernel
from hmmcore.kernels.hashing import ABSENT, both, find, three
from hmmcore.kernels.intrinsics import item, put, put_all
from hmmcore.layers.bundles.tables import NO_BUNDLE, Chooser, fits, slot_of
from hmmcore.model.features import ENDING, NUMBER, other_casing, sibling_of
from hmmcore.model.parts.layers import LANES
from hmmcore.text.spelling.letters import Letters, Spelling, hash_letters

MOST_FEATURES = 160
#: How many features say what a candidate was seen with.
EVIDENCE = 3
# A word that had its tag this often for each of its bundles takes only those, and not the rarest.
# Any other may also take the commonest bundles of the tag.
_CLOSED_AFTER, _MOST_OPEN = 12, 400
_LEAST_SHARE, _FIRST_WEIGHT = 0.004, 0.6
_LONGEST_ENDING, _LONGEST_BEGINNING, _MOST_TRIPLES, _SHORTEST_STEM = 7, 3, 8, 3

#: The columns of a tagged word's *profile*, which is what its neighbours read: its tag, hashes of
#: it in small letters and of its last two and three, and its commonest bundle with that tag.
TAG, WORD, TWO_LAST, THREE_LAST, USUAL = range(5)


class Scratch(NamedTuple):
    """Room to work on one word.

    Attributes:
        support: (bundles, 2), how often it and its other casing had each. All 0 between words.
        candidates, evidence: see `list_candidates`.
    """

    letters: Letters
    support: F32
    candidates: I32
    evidence: I64
    scores: I32
    features: I64
    sums: I16

    @classmethod
    def new(cls, chooser: Chooser) -> Scratch:
        count = len(chooser.lanes)
        return cls(
            Letters.new(),
            np.zeros((count, 2), np.float32),
            np.zeros(count + 1, np.int32),
            np.empty((count + 1, EVIDENCE), np.int64),
            np.zeros(count, np.int32),
            np.empty(MOST_FEATURES, np.int64),
            np.zeros(LANES, np.int16),
        )


@inlined
def _add_support(
    chooser: Chooser, word: int, tag: int, casing: int, scratch: Scratch, count: int
) -> tuple[int, float, int]:
    """Add the bundles that a word had with a tag to the `count` candidates.

    Returns their new number, how often the word had any, and how many it had.
    """
    total, kinds, values, support = 0.0, 0, chooser.values, scratch.support
    for cell in range(chooser.starts[word], chooser.starts[word + 1]):
        seen = item(chooser.seen, cell)
        first, last = seen, seen + 1
        if chooser.tags[seen] != tag:
            continue
        if seen >= len(support):
            if max(values[seen, 0], values[seen, 1], values[seen, 2]) <= 0:
                continue
            first, last = chooser.firsts[tag], chooser.firsts[tag + 1]
        for bundle in range(first, last):
            if bundle == seen or fits(values, seen, bundle):
                scratch.candidates[count] = bundle
                count += support[bundle, 0] + support[bundle, 1] == 0
                support[bundle, casing] += chooser.counts[cell]
        total, kinds = total + chooser.counts[cell], kinds + 1
    return count, total, kinds


@inlined
def _evidence(count: float, total: float) -> int:
    """Roughly how often a word was seen, and what share of that a bundle had."""
    often = (total > 0) + (total > 1) + (total > 2) + (total > 4) + (total > 10) + (total > 50)
    share = (count > 0) + (count > 0.03 * total) + (count > 0.1 * total) + (count > 0.25 * total)
    return often << 3 | share + (count > 0.5 * total) + (count > 0.75 * total) + (count == total)


@kernel
def favour_the_seen(weights: F32) -> None:
    """Give weights their first values. A tiny corpus has no examples to learn this from."""
    for evidence in range(1 << 3, 7 << 3):
        weights[slot_of(both(1, evidence), weights)] = _FIRST_WEIGHT * (evidence & 7)
        weights[slot_of(three(2, 0, evidence), weights)] = _FIRST_WEIGHT * (evidence & 7)


@inlined
def list_candidates(
    chooser: Chooser, word: Spelling, tag: int, scratch: Scratch, profile: I32
) -> tuple[int, int]:
    """Fill in the word's profile, and the scratch's candidates.

    Returns how many it was seen with, and how many there are. Those come first, each with a row of
    `evidence`, and the next row serves all the others.
    """
    row, other = find(chooser.words.finder, word.exact), other_casing(word, chooser.words.relatives)
    listed, total, kinds = _add_support(chooser, row, tag, 0, scratch, 0)
    listed, others, its_kinds = _add_support(chooser, other, tag, 1, scratch, listed)
    support, candidates = scratch.support, scratch.candidates
    count, first = listed, chooser.firsts[tag]
    if total + others < _CLOSED_AFTER * max(kinds, its_kinds, 1):
        for bundle in range(first, min(first + _MOST_OPEN, chooser.firsts[tag + 1])):
            put(candidates, count, bundle)
            count += listed == 0 or support[bundle, 0] + support[bundle, 1] == 0
    seen, usual, most = 0, NO_BUNDLE, 0.0
    for place in range(listed + 1):
        own = cased = 0.0
        bundle = item(candidates, place)
        if place < listed:
            own, cased = support[bundle, 0], support[bundle, 1]
            support[bundle, 0] = support[bundle, 1] = 0
            if count == listed and own + cased < min(_LEAST_SHARE, 0.5 / listed) * (total + others):
                continue
        evidence = (
            both(1, _evidence(own, total)),
            three(2, total > 0, _evidence(cased, others)),
            three(17, tag, _evidence(own + cased, total + others)),
        )
        put_all(scratch.evidence, seen * EVIDENCE, evidence)
        candidates[seen], seen = bundle, seen + (place < listed)
        if own + cased > most:
            usual, most = bundle, own + cased
    letters, length = scratch.letters, word.length
    profile[TAG], profile[WORD], profile[USUAL] = tag, word.folded, usual
    profile[TWO_LAST] = hash_letters(letters, max(length - 2, 0), length)
    profile[THREE_LAST] = hash_letters(letters, max(length - 3, 0), length)
    return seen, count - listed + seen


@inlined
def word_features(chooser: Chooser, word: Spelling, tag: int, letters: Letters, out: I64) -> int:
    """Returns how many it wrote."""
    lower, length, relatives = letters.lower, word.length, chooser.words.relatives
    itself = chooser.usual[find(chooser.words.finder, word.exact)]
    put_all(
        out,
        0,
        (
            both(3, tag),
            three(4, tag, word.shape),
            three(6, tag, itself),
        ),
    )
    count, ending = 3, 7
    for size in range(1, min(length, _LONGEST_ENDING) + 1):
        ending = both(ending, lower[length - size])
        out[count], out[count + 1] = ending, both(ending, -1 - tag)
        count += 1 + (size < 5)
    for size in range(1, min(length, _LONGEST_BEGINNING) + 1):
        out[count] = three(8, tag, letters.heads[size])
        count += 1
    if itself != NO_BUNDLE and tag == chooser.tags[itself]:  # More would only learn it by heart.
        return count
    for at in range(max(length - 3 - _MOST_TRIPLES, 1), length - 3):
        out[count] = both(9, three(lower[at], lower[at + 1], lower[at + 2]))
        count += 1
    for at in range(max(length - 2 - _MOST_TRIPLES, 1), length - 2):
        out[count] = three(12, length - at, both(lower[at], lower[at + 1]))
        count += 1
    for size in range(length - 1, _SHORTEST_STEM - 1, -1):
        stem = chooser.usual[find(relatives.by_folded, letters.heads[size])]
        if stem != NO_BUNDLE:
            rest = hash_letters(letters, size, length)
            put_all(out, count, (both(10, rest), three(11, tag, stem), three(13, rest, stem)))
            count += 3
            break
    for size in range(length, max(length - 4, _SHORTEST_STEM) - 1, -1):
        stem = sibling_of(word, letters.heads[size], relatives)
        if stem != ABSENT and chooser.usual[relatives.stems[stem, NUMBER]] != NO_BUNDLE:
            rest, its_rest = hash_letters(letters, size, length), relatives.stems[stem, ENDING]
            sibling = int64(chooser.usual[relatives.stems[stem, NUMBER]])
            put_all(
                out, count, (both(14, rest), three(15, tag, sibling), three(16, rest, its_rest))
            )
            count += 3
            break
    return count
