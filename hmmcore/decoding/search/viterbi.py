"""The decoder: exact second-order Viterbi over each word's candidate tags."""

import numpy as np

from hmmcore.decoding.scores.lattice import (
    ENTRY_SIZE,
    KNOWN,
    TAG,
    Lattice,
    choices_at,
    field,
    look_ahead,
    pair_row,
    step,
    triple_score,
)
from hmmcore.decoding.scores.tables import Sequences
from hmmcore.kernels.compiled import I64, U8, U16, Bools, fixed_types, inlined, kernel
from hmmcore.kernels.intrinsics import item, pick, put

# A state is a candidate of the last word and one of the word before. It holds its best path's
# score, then its `Outlook`.
_STATE_SIZE = 4
_CHOICE_BITS = 8
# The `tags`, `known` and `scores` of a `Decoded`.
_Paths = tuple[U16, Bools, I64]


@inlined
def _best_before(sequences: Sequences, trellis: I64, first: int, count: int, tag: int) -> int:
    """The best of `count` states to go on with a tag: its score, its number in the low bits."""
    best = -(1 << 62)
    for number in range(count):
        at = (first + number) * _STATE_SIZE
        outlook = item(trellis, at + 1), item(trellis, at + 2), item(trellis, at + 3)
        ranked = item(trellis, at) + triple_score(sequences, outlook, tag) << _CHOICE_BITS | number
        best = pick(ranked > best, ranked, best)
    return best


@fixed_types
@kernel
def _viterbi(
    sequences: Sequences, lattice: Lattice, first: int, trellis: I64, trail: U8, out: _Paths
) -> int:
    """Decode sentences from `first` on. Returns the first one that `trail` is too short for.

    Two halves of `trellis` take turns to hold the states; `trail` keeps each one's predecessor.
    """
    candidates, (tags, known, scores) = lattice.candidates, out
    for sentence in range(first, len(lattice.sentences) - 1):
        start, end = item(lattice.sentences, sentence), item(lattice.sentences, sentence + 1)
        old, new, used = 0, len(trellis) // 2, 0
        trellis[0, 0] = trellis[0, 1] = trellis[0, 2] = trellis[0, 3] = 0
        earlier_count, left, left_count, best = 1, 0, 1, 0
        for word in range(start, end + 1):
            look_ahead(sequences, lattice, word)
            right, right_count = choices_at(lattice, word, start, end)
            if used + left_count * right_count > len(trail):
                return sentence
            for j in range(left_count):
                pairs = pair_row(sequences, candidates, left + j, right)
                for k in range(right_count):
                    if sequences.second_order | (k == 0):
                        tag = field(candidates, right + k, TAG)
                        states = old + j * earlier_count
                        best = _best_before(sequences, trellis, states, earlier_count, tag)
                    score, outlook = step(sequences, candidates, left + j, right + k, pairs)
                    state = k * left_count + j
                    at = (new + state) * _STATE_SIZE
                    put(trellis, at, (best >> _CHOICE_BITS) + score)
                    put(trellis, at + 1, outlook[0])
                    put(trellis, at + 2, outlook[1])
                    put(trellis, at + 3, outlook[2])
                    put(trail, used + state, best)
            used += left_count * right_count
            old, new = new, old
            earlier_count, left, left_count = left_count, right, right_count

        j, k, right_count = 0, 0, 1
        for state in range(1, earlier_count):
            j = state if trellis[old + state, 0] >= trellis[old + j, 0] else j
        scores[sentence] = trellis[old + j, 0]
        for word in range(end - 1, start - 1, -1):
            left, left_count = choices_at(lattice, word, start, end)
            put(tags, word, field(candidates, left + j, TAG))
            known[word] = item(lattice.entries, item(lattice.words, word) * ENTRY_SIZE + KNOWN)
            used -= left_count * right_count
            j, k, right_count = item(trail, used + k * left_count + j), j, left_count
    return len(lattice.sentences) - 1


class Decoder:
    """Finds best paths. It has working memory, so each thread needs its own."""

    def __init__(self, sequences: Sequences, most_candidates: int) -> None:
        self._sequences = sequences
        self._trellis = np.empty((2 * most_candidates**2, _STATE_SIZE), np.int64)
        self._trail = np.empty(1 << 16, np.uint8)

    def find_best_paths(self, lattice: Lattice, out: _Paths) -> None:
        done, trail, count = 0, self._trail, len(lattice.sentences) - 1
        while (done := _viterbi(self._sequences, lattice, done, self._trellis, trail, out)) < count:
            trail = np.empty(4 * len(trail), np.uint8)
