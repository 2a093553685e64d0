"""One sentence's lattice written out in full, for the work that needs more than the best path."""

from typing import NamedTuple

import numpy as np

from hmmcore.decoding.scores.lattice import (
    TAG,
    Lattice,
    choices_at,
    field,
    pair_row,
    step,
    triple_score,
)
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.decoding.scores.tables import Sequences
from hmmcore.kernels.compiled import F64, I32, I64, inlined, int64
from hmmcore.kernels.intrinsics import item, put

# The columns of a state: its `step`, the states that lead to it, and its last tag and candidate.
SCORE, _OUTLOOK, FIRST_SOURCE, END_SOURCE, LAST_TAG, _CANDIDATE, BEST = 0, 1, 4, 5, 6, 7, 8
_STATE_SIZE = 9
_FINE_BITS, _COARSE_STEPS = 10, 1 << 12


class Graph(NamedTuple):
    """Room for the states of one sentence.

    Layer 0 is the start, layer i + 1 holds the states that end in word i, and two more layers reach
    the boundary, so that every path ends in the last state. A state is a candidate and the one
    before it or, where no score depends on three tags, a candidate alone.

    Attributes:
        states: (states, _STATE_SIZE). BEST is free for a score.
        layers: the first state of each layer.
        forward, backward: (states,), sums over paths, scaled layer by layer.
        candidates: those of the lattice.
        powers: `exp(sharpness × score)` of a score's low bits, then of its high bits.
    """

    states: I64
    layers: I64
    forward: F64
    backward: F64
    candidates: I32
    powers: F64

    @classmethod
    def fitting(cls, lattice: Lattice, powers: F64, size: int) -> Graph:
        longest = int(np.diff(lattice.sentences).max(initial=0))
        states = np.zeros((size, _STATE_SIZE), np.int64)
        layers = np.zeros(longest + 4, np.int64)
        return cls(states, layers, np.empty(size), np.empty(size), lattice.candidates, powers)


def powers_of(sharpness: float) -> F64:
    coarse = np.arange(-_COARSE_STEPS // 2, _COARSE_STEPS // 2) << _FINE_BITS
    return np.exp(np.append(np.arange(1 << _FINE_BITS), coarse) * sharpness / SCALE)


@inlined
def weight_of(graph: Graph, score: int) -> float:
    coarse = min(max((score >> _FINE_BITS) + _COARSE_STEPS // 2, 0), _COARSE_STEPS - 1)
    fine = graph.powers[np.uint64(score & (1 << _FINE_BITS) - 1)]
    weight: float = fine * graph.powers[np.uint64((1 << _FINE_BITS) + coarse)]
    return weight


@inlined
def column(graph: Graph, state: int, number: int) -> int:
    value: int = item(graph.states, state * _STATE_SIZE + number)
    return value


@inlined
def arc_score(sequences: Sequences, graph: Graph, source: int, state: int) -> int:
    """The score of going on from `source` to `state`."""
    if not sequences.second_order:
        left, right = column(graph, source, _CANDIDATE), column(graph, state, _CANDIDATE)
        pairs = pair_row(sequences, graph.candidates, left, right)
        return step(sequences, graph.candidates, left, right, pairs)[0]
    at = source * _STATE_SIZE + _OUTLOOK
    outlook = item(graph.states, at), item(graph.states, at + 1), item(graph.states, at + 2)
    score = triple_score(sequences, outlook, column(graph, state, LAST_TAG))
    return score + column(graph, state, SCORE)


@inlined
def unfold(sequences: Sequences, lattice: Lattice, sentence: int, graph: Graph) -> int:
    """Write out a sentence's states. Returns its last layer, or -1 if there is no room."""
    start, end = int64(lattice.sentences[sentence]), int64(lattice.sentences[sentence + 1])
    candidates, states = lattice.candidates, graph.states
    graph.layers[1] = used = earlier_count = left_count = 1
    left = 0
    for word in range(start, end + 2):
        right, right_count = choices_at(lattice, word, start, end)
        if not sequences.second_order:
            earlier_count, left_count = left_count, 1
        if used + left_count * right_count > len(states):
            return -1
        for j in range(left_count):
            pairs = pair_row(sequences, candidates, left + j, right)
            sources = item(graph.layers, word - start) + j * earlier_count
            for k in range(right_count):
                score, outlook = step(sequences, candidates, left + j, right + k, pairs)
                at = (used + k * left_count + j) * _STATE_SIZE
                put(states, at + SCORE, score)
                put(states, at + _OUTLOOK, outlook[0])
                put(states, at + _OUTLOOK + 1, outlook[1])
                put(states, at + _OUTLOOK + 2, outlook[2])
                put(states, at + FIRST_SOURCE, sources)
                put(states, at + END_SOURCE, sources + earlier_count)
                put(states, at + LAST_TAG, field(candidates, right + k, TAG))
                put(states, at + _CANDIDATE, right + k)
        used += left_count * right_count
        put(graph.layers, word - start + 2, used)
        earlier_count, left, left_count = left_count, right, right_count
    return end - start + 2


@inlined
def sum_forward(sequences: Sequences, graph: Graph, last_layer: int) -> float:
    """Fill `graph.forward`. Returns the log of the sum over all paths."""
    forward = graph.forward
    forward[0] = scale = unlogged = 1.0
    log_total = 0.0
    for layer in range(1, last_layer + 1):
        total = 0.0
        for state in range(item(graph.layers, layer), item(graph.layers, layer + 1)):
            arriving = 0.0
            for source in range(
                column(graph, state, FIRST_SOURCE), column(graph, state, END_SOURCE)
            ):
                weight = weight_of(graph, arc_score(sequences, graph, source, state))
                arriving += forward[np.uint64(source)] * weight
            forward[np.uint64(state)] = arriving * scale
            total += arriving * scale
        scale = 1 / total
        unlogged *= total
        if not 1e-100 < unlogged < 1e100:
            log_total, unlogged = log_total + np.log(unlogged), 1.0
    return float(log_total + np.log(unlogged))
