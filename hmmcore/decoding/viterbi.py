"""The decoder: exact second-order Viterbi over each word's candidate tags."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import I32, I64, U8, U16, inlined, int64, kernel
from hmmcore.decoding.sparse import bonus, overlay, scores_of
from hmmcore.model import Model

MAX_CANDIDATES = 32
# The columns of a candidate. The last two are bases of rows in `Sequences.neighbours`.
TAG, EMISSION, WORD_ROW, CLASS_ROW = range(4)
# The columns of `Sequences.pairs`.
PAIR_SCORE, TRIGRAM_ROW = range(2)
_CHOICE_BITS = 8


class Sequences(NamedTuple):
    """The scores that depend on more than one tag.

    Attributes:
        states: the number of tags, plus the boundary.
        pairs: (states², 2), for two tags in a row: the bigram's score plus the leftover of the
            trigram that will follow, and the base of that trigram's row.
        trigrams, neighbours: overlaid rows.
    """

    states: int
    pairs: I32
    trigrams: I32
    neighbours: I32

    @classmethod
    def of(cls, model: Model, neighbours: I32) -> "Sequences":
        states = len(model.tag_counts)
        logs = np.tile(np.log(model.tag_counts / model.tag_counts.sum()), (states, 1))
        keys, leftover, bonuses = model.bigrams
        logs[keys] += leftover[:, None]
        logs[keys[bonuses.owners()], bonuses.columns] += bonuses.values
        logs.reshape(-1)[model.trigrams.keys] += model.trigrams.leftover
        pairs = np.zeros((states * states, 2), np.int32)
        pairs[:, PAIR_SCORE] = scores_of(logs.reshape(-1))
        trigrams, pairs[model.trigrams.keys, TRIGRAM_ROW] = overlay(model.trigrams.bonuses, states)
        return cls(states, pairs, trigrams, neighbours)


class Lattice(NamedTuple):
    """Sentences as the tags that their words may take.

    Attributes:
        candidates: (candidates, 4). Row 0 is the sentence boundary.
        choices: (words, 2), each word's first row in `candidates` and how many it has.
        sentences: as in `Batch`.
    """

    candidates: I32
    choices: I32
    sentences: I32


@inlined
def step_score(sequences: Sequences, candidates: I32, left: int, right: int) -> tuple[int, int]:
    """The score of candidate `right` after `left`, trigram aside, and that pair's trigram row."""
    first, second = candidates[left, TAG], candidates[right, TAG]
    cells, after = sequences.neighbours, sequences.states + second
    pair = first * sequences.states + second
    score = sequences.pairs[pair, PAIR_SCORE] + candidates[right, EMISSION]
    score += bonus(cells, candidates[left, WORD_ROW], after)
    score += bonus(cells, candidates[left, CLASS_ROW], after)
    score += bonus(cells, candidates[right, WORD_ROW], first)
    score += bonus(cells, candidates[right, CLASS_ROW], first)
    return score, sequences.pairs[pair, TRIGRAM_ROW]


@inlined
def choices_at(lattice: Lattice, word: int, start: int, end: int) -> tuple[int, int]:
    """A word's first candidate and their number. Outside the sentence, that is the boundary."""
    if start <= word < end:
        return int64(lattice.choices[word, 0]), int64(lattice.choices[word, 1])
    return 0, 1


@kernel
def _viterbi(
    sequences: Sequences, lattice: Lattice, first: int, trellis: I64, trail: U8, tags: U16
) -> int:
    """Decode sentences from `first` on. Returns the first one that `trail` is too short for.

    A state is a candidate of the last word and one of the word before. Two halves of `trellis` take
    turns to hold each state's best score and trigram row; `trail` keeps its best predecessor.
    """
    candidates = lattice.candidates
    for sentence in range(first, len(lattice.sentences) - 1):
        start, end = lattice.sentences[sentence], lattice.sentences[sentence + 1]
        old, new, used = 0, MAX_CANDIDATES**2, 0
        trellis[0, 0] = trellis[0, 1] = 0
        earlier_count, left, left_count = 1, 0, 1
        for word in range(start, end + 1):
            right, right_count = choices_at(lattice, word, start, end)
            if used + left_count * right_count > len(trail):
                return sentence
            for k in range(right_count):
                tag = candidates[right + k, TAG]
                for j in range(left_count):
                    best = -(1 << 62)
                    for i in range(earlier_count):
                        state = old + j * earlier_count + i
                        score = trellis[state, 0] + bonus(
                            sequences.trigrams, trellis[state, 1], tag
                        )
                        best = max(best, score << _CHOICE_BITS | i)
                    score, row = step_score(sequences, candidates, left + j, right + k)
                    state = k * left_count + j
                    trellis[new + state, 0] = (best >> _CHOICE_BITS) + score
                    trellis[new + state, 1] = row
                    trail[used + state] = best & 0xFF
            used += left_count * right_count
            old, new = new, old
            earlier_count, left, left_count = left_count, right, right_count

        j, k, right_count = 0, 0, 1
        for state in range(earlier_count):
            j = state if trellis[old + state, 0] > trellis[old + j, 0] else j
        for word in range(end - 1, start - 1, -1):
            left, left_count = choices_at(lattice, word, start, end)
            tags[word] = candidates[left + j, TAG]
            used -= left_count * right_count
            j, k, right_count = int64(trail[used + k * left_count + j]), j, left_count
    return len(lattice.sentences) - 1


class Decoder:
    """Finds best paths. It has working memory, so each thread needs its own."""

    def __init__(self, sequences: Sequences) -> None:
        self._sequences = sequences
        self._trellis = np.empty((2 * MAX_CANDIDATES**2, 2), np.int64)
        self._trail = np.empty(1 << 16, np.uint8)

    def best_tags(self, lattice: Lattice, out: U16) -> None:
        done, trail = 0, self._trail
        while True:
            done = _viterbi(self._sequences, lattice, done, self._trellis, trail, out)
            if done == len(lattice.sentences) - 1:
                return
            trail = np.empty(4 * len(trail), np.uint8)
