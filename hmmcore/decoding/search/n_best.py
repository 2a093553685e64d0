"""The best few paths, by Lawler's method (1972).

Read from the end, every path follows a better one for a while, turns off, and then takes the best
way to the start. So each path that is found offers its own turnings as the next to try.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.decoding.scores.lattice import Lattice, coverage_at
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.decoding.scores.tables import Sequences
from hmmcore.decoding.search.graph import (
    BEST,
    END_SOURCE,
    FIRST_SOURCE,
    LAST_TAG,
    Graph,
    arc_score,
    column,
    sum_forward,
    unfold,
)
from hmmcore.kernels.compiled import F64, I32, I64, U16, inlined, int64, kernel

# The columns of a turning: the whole path's score, the path that it leaves, and where it goes.
_SCORE, _PARENT, _LAYER, _STATE = range(4)


class Search(NamedTuple):
    """Room to search one sentence.

    Attributes:
        turnings: (paths, 4), the best known so far, in order.
        paths: (paths, layers), the states of each.
    """

    turnings: I64
    paths: I32
    sharpness: float


@inlined
def _score_via(sequences: Sequences, graph: Graph, source: int, state: int) -> int:
    return column(graph, source, BEST) + arc_score(sequences, graph, source, state)


@inlined
def _best_source(sequences: Sequences, graph: Graph, state: int) -> tuple[int, int]:
    """With the best path's score. Ties go as in `viterbi`, to the last."""
    chosen, best = 0, -(1 << 62)
    for source in range(column(graph, state, FIRST_SOURCE), column(graph, state, END_SOURCE)):
        score = _score_via(sequences, graph, source, state)
        if score >= best:
            chosen, best = source, score
    return chosen, best


@inlined
def _offer(turnings: I64, known: int, turning: tuple[int, int, int, int]) -> int:
    """Put a turning in its place among those known, if it is good enough. Returns their number."""
    at = known
    while at > 0 and turnings[at - 1, _SCORE] < turning[_SCORE]:
        at -= 1
    known = min(known + 1, len(turnings))
    for row in range(known - 1, at - 1, -1):
        for number in range(4):
            turnings[row, number] = turning[number] if row == at else turnings[row - 1, number]
    return known


@inlined
def _follow(
    sequences: Sequences, graph: Graph, search: Search, rank: int, last_layer: int, known: int
) -> int:
    """Write out the path of a turning, and offer the turnings from its new part."""
    turnings, paths = search.turnings, search.paths
    turn, state = turnings[rank, _LAYER], turnings[rank, _STATE]
    for layer in range(turn + 1, last_layer + 1):
        paths[rank, layer] = paths[turnings[rank, _PARENT], layer]
    for layer in range(turn, 0, -1):
        paths[rank, layer] = state
        chosen, best = _best_source(sequences, graph, state)
        for source in range(column(graph, state, FIRST_SOURCE), column(graph, state, END_SOURCE)):
            if source != chosen:
                score = turnings[rank, _SCORE] - best + _score_via(sequences, graph, source, state)
                known = _offer(turnings, known, (score, rank, layer - 1, source))
        state = chosen
    return known


@kernel
def find_alternatives(
    sequences: Sequences,
    lattice: Lattice,
    graph: Graph,
    first: int,
    search: Search,
    paths: U16,
    log_probabilities: F64,
) -> int:
    """Work on sentences from `first`. Returns the first one that the graph is too small for."""
    for sentence in range(first, len(lattice.sentences) - 1):
        last_layer = unfold(sequences, lattice, sentence, graph)
        if last_layer < 0:
            return sentence
        start, last = int64(lattice.sentences[sentence]), graph.layers[last_layer]
        words = range(start, start + last_layer - 2)
        log_total = sum_forward(sequences, graph, last_layer)
        for word in words:
            log_total -= np.log(coverage_at(lattice, word, start))
        for state in range(1, last + 1):
            graph.states[state, BEST] = _best_source(sequences, graph, state)[1]
        known = _offer(search.turnings, 0, (column(graph, last, BEST), 0, last_layer, last))
        rank = 0
        while rank < known:
            known = _follow(sequences, graph, search, rank, last_layer, known)
            for word in words:
                state = search.paths[rank, word - start + 1]
                paths[word, rank] = column(graph, int64(state), LAST_TAG)
            score = search.turnings[rank, _SCORE] * search.sharpness / SCALE
            log_probabilities[sentence, rank] = score - log_total
            rank += 1
    return len(lattice.sentences) - 1
