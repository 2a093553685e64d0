"""A few new words that are worked on side by side.

A word's look-ups each wait for the one before, and most go to main memory. So every step is taken
for the whole group, and prefetches what the next step will read.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.decoding.words.emissions import Emissions, as_read
from hmmcore.kernels.compiled import I64, U8, inlined
from hmmcore.kernels.hashing import ABSENT, expect, find
from hmmcore.kernels.intrinsics import address_of, item, prefetch, put_all
from hmmcore.model.features import MAX_FEATURES, expect_their_facts
from hmmcore.model.guess import Scratch, expect_guess, find_weights, list_features
from hmmcore.text.spelling.letters import Letters, Spelling, spell

GROUP = 8


class Group(NamedTuple):
    """Each array has a row for each word.

    Attributes:
        written, read: its `Spelling` as it is written, and `as_read`.
        rows: its row in the lexicon, or ABSENT.
        counts: what `list_features` returned.
        keys: a row for each of their candidates instead.
    """

    scratch: Scratch
    lower: I64
    heads: I64
    features: I64
    written: I64
    read: I64
    rows: I64
    counts: I64
    keys: I64

    @classmethod
    def new(cls, tags: int, most_candidates: int) -> Group:
        scratch = Scratch.new(tags)
        letters, fields = len(scratch.letters.lower), len(Spelling._fields)
        widths = letters, letters, MAX_FEATURES, fields, fields
        shapes = *((GROUP, width) for width in widths), GROUP, GROUP, 2 * GROUP * most_candidates
        return cls(scratch, *(np.zeros(shape, np.int64) for shape in shapes))


@inlined
def scratch_of(group: Group, number: int) -> Scratch:
    shared = group.scratch
    letters = Letters(shared.letters.alphabet, group.lower[number], group.heads[number])
    return Scratch(letters, group.features[number], shared.sums, shared.shares)


@inlined
def spelling_at(spellings: I64, number: int) -> Spelling:
    row = spellings[number]
    return Spelling(row[0], row[1], row[2], row[3], row[4], row[5], row[6])


@inlined
def read_group(emissions: Emissions, text: U8, at: int, group: Group) -> tuple[int, int]:
    """Take the next packed words up to `finish_guess`. Returns their number, and where they end."""
    guesser, size, width = emissions.guesser, 0, group.read.shape[1]
    while size < GROUP and at < len(text):
        letters = scratch_of(group, size).letters
        word = spell(text, at, letters)
        put_all(group.written, size * width, word)
        expect(emissions.finder, word.exact)
        expect_guess(guesser, word, letters)
        size, at = size + 1, word.end + 1
    for number in range(size):
        word, scratch = spelling_at(group.written, number), scratch_of(group, number)
        group.rows[number] = row = find(emissions.finder, word.exact)
        prefetch(address_of(emissions.starts, row))
        word = as_read(emissions, text, word, row != ABSENT, scratch)
        put_all(group.read, number * width, word)
        expect_their_facts(word, scratch.letters, guesser.relatives)
    for number in range(size):
        word, cell = (
            spelling_at(group.read, number),
            item(emissions.starts, max(group.rows[number], 0)),
        )
        prefetch(address_of(emissions.tags, cell))
        prefetch(address_of(emissions.counts, cell))
        group.counts[number] = list_features(guesser, word, scratch_of(group, number))
    for number in range(size):
        find_weights(guesser, group.counts[number], group.features[number])
    return size, at
