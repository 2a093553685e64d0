"""The decoder: exact second-order Viterbi over each word's candidate tags."""

import numpy as np

from hmmcore.compiled import I64, U8, U16, int64, kernel
from hmmcore.decoding.lattice import TAG, Lattice, choices_at, step, triple_score
from hmmcore.decoding.tables import Sequences

_CHOICE_BITS = 8


@kernel
def _viterbi(
    sequences: Sequences,
    lattice: Lattice,
    first: int,
    trellis: I64,
    trail: U8,
    tags: U16,
    scores: I64,
) -> int:
    """Decode sentences from `first` on. Returns the first one that `trail` is too short for.

    A state is a candidate of the last word and one of the word before. Two halves of `trellis` take
    turns to hold each state's `Step`, with its best path's score; `trail` keeps its predecessor.
    """
    candidates = lattice.candidates
    for sentence in range(first, len(lattice.sentences) - 1):
        start, end = lattice.sentences[sentence], lattice.sentences[sentence + 1]
        old, new, used = 0, len(trellis) // 2, 0
        trellis[0, 0] = trellis[0, 1] = trellis[0, 2] = trellis[0, 3] = 0
        earlier_count, left, left_count, best = 1, 0, 1, 0
        for word in range(start, end + 1):
            right, right_count = choices_at(lattice, word, start, end)
            if used + left_count * right_count > len(trail):
                return sentence
            for j in range(left_count):
                for k in range(right_count):
                    if k == 0 or sequences.second_order:
                        best, tag = -(1 << 62), candidates[right + k, TAG]
                        for i in range(earlier_count):
                            at = old + j * earlier_count + i
                            rows = trellis[at, 1], trellis[at, 2], trellis[at, 3]
                            score = trellis[at, 0] + triple_score(sequences, rows, tag)
                            best = max(best, score << _CHOICE_BITS | i)
                    score, rows = step(sequences, candidates, left + j, right + k)
                    at = new + k * left_count + j
                    trellis[at, 0] = (best >> _CHOICE_BITS) + score
                    trellis[at, 1], trellis[at, 2], trellis[at, 3] = rows
                    trail[used + k * left_count + j] = best & 0xFF
            used += left_count * right_count
            old, new = new, old
            earlier_count, left, left_count = left_count, right, right_count

        j, k, right_count = 0, 0, 1
        for state in range(earlier_count):
            j = state if trellis[old + state, 0] > trellis[old + j, 0] else j
        scores[sentence] = trellis[old + j, 0]
        for word in range(end - 1, start - 1, -1):
            left, left_count = choices_at(lattice, word, start, end)
            tags[word] = candidates[left + j, TAG]
            used -= left_count * right_count
            j, k, right_count = int64(trail[used + k * left_count + j]), j, left_count
    return len(lattice.sentences) - 1


class Decoder:
    """Finds best paths. It has working memory, so each thread needs its own."""

    def __init__(self, sequences: Sequences, most_candidates: int) -> None:
        self._sequences = sequences
        self._trellis = np.empty((2 * most_candidates**2, 4), np.int64)
        self._trail = np.empty(1 << 16, np.uint8)

    def best_paths(self, lattice: Lattice, tags: U16, scores: I64) -> None:
        """Write each word's tag, and each sentence's score."""
        done, trail = 0, self._trail
        while True:
            done = _viterbi(self._sequences, lattice, done, self._trellis, trail, tags, scores)
            if done == len(lattice.sentences) - 1:
                return
            trail = np.empty(4 * len(trail), np.uint8)
