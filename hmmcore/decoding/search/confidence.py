"""Each chosen tag's posterior probability, by forward-backward."""

import numpy as np

from hmmcore.decoding.scores.lattice import Lattice, coverage_at
from hmmcore.decoding.scores.tables import Sequences
from hmmcore.decoding.search.graph import (
    END_SOURCE,
    FIRST_SOURCE,
    LAST_TAG,
    Graph,
    arc_score,
    column,
    sum_forward,
    unfold,
    weight_of,
)
from hmmcore.kernels.compiled import F32, U16, int64, kernel
from hmmcore.kernels.intrinsics import item


@kernel
def find_confidences(
    sequences: Sequences, lattice: Lattice, graph: Graph, first: int, tags: U16, out: F32
) -> int:
    """Work on sentences from `first`. Returns the first one that the graph is too small for."""
    forward, backward = graph.forward, graph.backward
    for sentence in range(first, len(lattice.sentences) - 1):
        last_layer = unfold(sequences, lattice, sentence, graph)
        if last_layer < 0:
            return sentence
        sum_forward(sequences, graph, last_layer)
        start, last = int64(lattice.sentences[sentence]), item(graph.layers, last_layer)
        for state in range(last):
            backward[state] = 0
        backward[last] = scale = 1.0
        for layer in range(last_layer, 0, -1):
            word, is_word = start + layer - 1, layer <= last_layer - 2
            tag = item(tags, word) if is_word else -1
            chosen = every = passed_on = 0.0
            for state in range(item(graph.layers, layer), item(graph.layers, layer + 1)):
                onward = backward[np.uint64(state)] * scale
                through = forward[np.uint64(state)] * onward
                every += through
                chosen += through * (column(graph, state, LAST_TAG) == tag)
                for source in range(
                    column(graph, state, FIRST_SOURCE), column(graph, state, END_SOURCE)
                ):
                    share = onward * weight_of(graph, arc_score(sequences, graph, source, state))
                    backward[np.uint64(source)] += share
                    passed_on += share
            scale = 1 / passed_on
            if is_word:
                out[word] = chosen / every * coverage_at(lattice, word, start)
    return len(lattice.sentences) - 1
