"""Sentences as the tags that their words may take, and the score of each step through them."""

from typing import NamedTuple

from hmmcore.decoding.scores.sparse import cell_at, link_of, score_of
from hmmcore.decoding.scores.tables import Sequences
from hmmcore.kernels.compiled import I32, inlined
from hmmcore.kernels.intrinsics import address_of, item, pick, prefetch

# The columns of a candidate: its tag, its score alone, the bases of its rows, its word's code.
TAG, EMISSION, WORD_ROW, CLASS_ROW, CODE_ROW, CODE = range(6)
CANDIDATE_SIZE = 6
# An entry has a word's first candidate, their number and their coverage, once for inside a sentence
# and once for its opening, then whether training saw the word, and what `caseless` needs of it.
INSIDE, OPENING, KNOWN, CASING = 0, 3, 6, 7
ENTRY_SIZE = 8
# Coverage is the candidates' part of the word's probability, out of this.
FULL_COVERAGE = 1 << 24

# What two candidates in a row say about the next tag: rows of `trigrams`, `between` and `leading`.
Outlook = tuple[int, int, int]


class Lattice(NamedTuple):
    """Some sentences, ready to be decoded.

    Attributes:
        candidates: (candidates, CANDIDATE_SIZE). Row 0 is the sentence boundary.
        entries: (distinct words, ENTRY_SIZE)
        words: (words,), each one's row in `entries`.
        sentences: as in `Batch`.
    """

    candidates: I32
    entries: I32
    words: I32
    sentences: I32


@inlined
def _entry_at(lattice: Lattice, word: int, start: int) -> int:
    at: int = item(lattice.words, word) * ENTRY_SIZE + pick(word == start, OPENING, INSIDE)
    return at


@inlined
def coverage_at(lattice: Lattice, word: int, start: int) -> float:
    """The probability that a word's tag is among its candidates at all."""
    return float(item(lattice.entries, _entry_at(lattice, word, start) + 2) / FULL_COVERAGE)


@inlined
def choices_at(lattice: Lattice, word: int, start: int, end: int) -> tuple[int, int]:
    """A word's first candidate and their number. Outside the sentence, that is the boundary."""
    if start <= word < end:
        at = _entry_at(lattice, word, start)
        return item(lattice.entries, at), item(lattice.entries, at + 1)
    return 0, 1


@inlined
def field(candidates: I32, candidate: int, column: int) -> int:
    value: int = item(candidates, candidate * CANDIDATE_SIZE + column)
    return value


@inlined
def look_ahead(sequences: Sequences, lattice: Lattice, word: int) -> None:
    """Prefetch for the words to come. A rare word's entry, candidates and rows are all far away."""
    words, entries, last = lattice.words, lattice.entries, len(lattice.words) - 1
    if word + 8 <= last:
        prefetch(address_of(entries, item(words, word + 8) * ENTRY_SIZE))
        at = item(entries, item(words, word + 5) * ENTRY_SIZE) * CANDIDATE_SIZE
        prefetch(address_of(lattice.candidates, at))
        prefetch(address_of(lattice.candidates, at + 16))
        entry = item(words, word + 2) * ENTRY_SIZE
        first, candidates = item(entries, entry), lattice.candidates
        before = field(candidates, item(entries, item(words, word + 1) * ENTRY_SIZE), TAG)
        after = item(entries, item(words, word + 3) * ENTRY_SIZE)
        tag, code = sequences.states + field(candidates, after, TAG), field(candidates, after, CODE)
        more = item(entries, entry + 1) - 1
        for candidate in (first, first + min(more, 1), first + more):
            row = field(candidates, candidate, WORD_ROW)
            prefetch(address_of(sequences.words, row + before))
            prefetch(address_of(sequences.words, row + tag))
            prefetch(address_of(sequences.codes, field(candidates, candidate, CODE_ROW) + code))


@inlined
def pair_row(sequences: Sequences, candidates: I32, left: int, right: int) -> int:
    """The row of `pairs` for a candidate and the next word, of which `right` is any candidate."""
    row, code = field(candidates, left, CODE_ROW), field(candidates, right, CODE)
    return link_of(cell_at(sequences.codes, row, code))


@inlined
def step(
    sequences: Sequences, candidates: I32, left: int, right: int, pairs: int
) -> tuple[int, Outlook]:
    """The score of candidate `right` after `left`, given their `pair_row`, less `triple_score`."""
    states, words, leaves = sequences.states, sequences.words, sequences.leaves
    first, second = field(candidates, left, TAG), field(candidates, right, TAG)
    before = cell_at(words, field(candidates, right, WORD_ROW), first)
    after = cell_at(words, field(candidates, left, WORD_ROW), states + second)
    others = cell_at(leaves, pairs, second)
    others += cell_at(leaves, field(candidates, right, CLASS_ROW), first)
    others += cell_at(leaves, field(candidates, left, CLASS_ROW), states + second)
    bigram = 2 * (first * states + second)
    score = item(sequences.bigrams, bigram) + field(candidates, right, EMISSION)
    outlook = item(sequences.bigrams, bigram + 1), link_of(before), link_of(after)
    return score + score_of(before + after + others), outlook


@inlined
def triple_score(sequences: Sequences, outlook: Outlook, tag: int) -> int:
    leaves = sequences.leaves
    cells = cell_at(leaves, outlook[0], tag) + cell_at(leaves, outlook[1], tag)
    return score_of(cells + cell_at(leaves, outlook[2], tag))
