"""Sentences as the tags that their words may take, and the score of each step through them."""

from typing import NamedTuple

from hmmcore.compiled import I32, inlined, int64
from hmmcore.decoding.sparse import cell_at, link_of, score_of
from hmmcore.decoding.tables import Sequences

# The columns of a candidate: its tag, its score alone, the bases of its rows, its word's code.
TAG, EMISSION, WORD_ROW, CLASS_ROW, CODE = range(5)
CANDIDATE_SIZE = 5
# The columns of an entry: its first candidate and their number, inside a sentence and opening one.
INSIDE, OPENING = 0, 2

# What two candidates in a row say about the next tag: rows of `trigrams`, `between` and `leading`.
Outlook = tuple[int, int, int]


class Lattice(NamedTuple):
    """Some sentences, ready to be decoded.

    Attributes:
        candidates: (candidates, CANDIDATE_SIZE). Row 0 is the sentence boundary.
        entries: (distinct words, 4), each one's candidates.
        words: (words,), each one's row in `entries`.
        sentences: as in `Batch`.
    """

    candidates: I32
    entries: I32
    words: I32
    sentences: I32


@inlined
def choices_at(lattice: Lattice, word: int, start: int, end: int) -> tuple[int, int]:
    """A word's first candidate and their number. Outside the sentence, that is the boundary."""
    if start <= word < end:
        entry, place = lattice.words[word], OPENING if word == start else INSIDE
        return int64(lattice.entries[entry, place]), int64(lattice.entries[entry, place + 1])
    return 0, 1


@inlined
def step(sequences: Sequences, candidates: I32, left: int, right: int) -> tuple[int, Outlook]:
    """The score of candidate `right` after `left`, except for `triple_score`."""
    states, words, leaves = sequences.states, sequences.words, sequences.leaves
    first, second = candidates[left, TAG], candidates[right, TAG]
    before = cell_at(words, candidates[right, WORD_ROW], first)
    after = cell_at(words, candidates[left, WORD_ROW], states + second)
    pair = cell_at(words, candidates[left, WORD_ROW], 2 * states + candidates[right, CODE])
    bigram = first * states + second
    score = sequences.bigrams[bigram, 0] + candidates[right, EMISSION]
    score += score_of(before) + score_of(after) + score_of(cell_at(leaves, link_of(pair), second))
    score += score_of(cell_at(leaves, candidates[right, CLASS_ROW], first))
    score += score_of(cell_at(leaves, candidates[left, CLASS_ROW], states + second))
    return score, (int64(sequences.bigrams[bigram, 1]), link_of(before), link_of(after))


@inlined
def triple_score(sequences: Sequences, outlook: Outlook, tag: int) -> int:
    leaves = sequences.leaves
    score = score_of(cell_at(leaves, outlook[0], tag)) + score_of(cell_at(leaves, outlook[1], tag))
    return score + score_of(cell_at(leaves, outlook[2], tag))
