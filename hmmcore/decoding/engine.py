"""A model's tables, shared by all threads, and the working memory of each thread."""

import threading
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from hmmcore.decoding.scores.lattice import Lattice
from hmmcore.decoding.scores.tables import Sequences, lay_out
from hmmcore.decoding.search.confidence import find_confidences
from hmmcore.decoding.search.graph import Graph, powers_of
from hmmcore.decoding.search.n_best import Alternatives, Search, find_alternatives
from hmmcore.decoding.search.viterbi import Decoded, Decoder
from hmmcore.decoding.words.allowed import Allowed
from hmmcore.decoding.words.cache import WordCache
from hmmcore.decoding.words.emissions import Emissions
from hmmcore.kernels.compiled import F32, F64, I32
from hmmcore.model.model import Model
from hmmcore.text.batch import Batch
from hmmcore.text.spelling import keys_of

# The default model's tables overlap in what they know. Scaling its scores by this makes up for it.
SHARPNESS = 0.85


class _Workspace(threading.local):
    def __init__(self, emissions: Emissions, allowed: Allowed, sequences: Sequences) -> None:
        self.cache = WordCache(emissions, allowed)
        self.decoder = Decoder(sequences, emissions.most_candidates)


class Engine:
    """Decodes batches. Tags are positions in `Model.tags`, and the caller has checked them.

    `allowed` limits some words to some tags. A method's `fixed` has for each word of the batch the
    one tag that it must take, or -1. Memory follows a batch's new words, so divide a large one.
    """

    def __init__(self, model: Model, allowed: Mapping[str, Collection[int]] | None = None) -> None:
        keys = keys_of(model.lexicon.words)
        self.sequences, index = lay_out(model, keys.folded)
        self.emissions = Emissions.of(model, keys, index)
        self.sharpness = 1.0 if model.settings.preset == "paper" else SHARPNESS
        limits = Allowed.of(allowed or {}, len(model.tags))
        self._workspace = _Workspace(self.emissions, limits, self.sequences)

    def lattice(self, batch: Batch, fixed: I32 | None = None) -> Lattice:
        """Good until this thread's next call."""
        return self._workspace.cache.lattice(batch, fixed)

    def decode(self, batch: Batch, fixed: I32 | None = None) -> Decoded:
        workspace = self._workspace
        return workspace.decoder.best_paths(workspace.cache.lattice(batch, fixed))

    def decode_with_confidences(
        self, batch: Batch, fixed: I32 | None = None
    ) -> tuple[Decoded, F32]:
        lattice = self.lattice(batch, fixed)
        decoded = self._workspace.decoder.best_paths(lattice)
        confidences = np.empty(batch.word_count, np.float32)
        self._on_graphs(find_confidences, lattice, decoded.tags, confidences)
        return decoded, confidences

    def n_best(self, batch: Batch, count: int, fixed: I32 | None = None) -> Alternatives:
        """The `count` best paths of each sentence, from 1 up. The first is that of `decode`."""
        layers = int(np.diff(batch.sentences).max(initial=0)) + 3
        turnings, paths = np.empty((count, 4), np.int64), np.empty((count, layers), np.int32)
        out = Alternatives(
            np.zeros((count, batch.word_count), np.uint16),
            np.full((batch.sentence_count, count), -np.inf),
        )
        search = Search(turnings, paths, self.sharpness)
        self._on_graphs(find_alternatives, self.lattice(batch, fixed), search, out)
        return out

    @cached_property
    def _powers(self) -> F64:
        return powers_of(self.sharpness)

    def _on_graphs(self, work: Callable[..., int], lattice: Lattice, *arguments: Any) -> None:
        done, size = 0, 1 << 10
        while done < len(lattice.sentences) - 1:
            graph = Graph.fitting(lattice, self._powers, size)
            done = work(self.sequences, lattice, graph, done, *arguments)
            size *= 4
