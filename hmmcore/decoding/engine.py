"""A model's tables, shared by all threads, and the working memory of each thread."""

import threading
from collections.abc import Callable, Collection, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from hmmcore.decoding.scores.lattice import Lattice
from hmmcore.decoding.scores.tables import Sequences, lay_out
from hmmcore.decoding.search.confidence import find_confidences
from hmmcore.decoding.search.graph import Graph, powers_of
from hmmcore.decoding.search.n_best import Search, find_alternatives
from hmmcore.decoding.search.viterbi import Decoder
from hmmcore.decoding.words.allowed import Allowed
from hmmcore.decoding.words.cache import WordCache
from hmmcore.decoding.words.caseless import Twins
from hmmcore.decoding.words.emissions import Emissions
from hmmcore.kernels.compiled import F64, I32
from hmmcore.model.model import Model
from hmmcore.text.batch import Batch
from hmmcore.text.results import MAX_ANALYZED, Decoded
from hmmcore.text.spelling.letters import keys_of

# The decoder's memory follows the new words that it is given at once.
_WORDS_AT_ONCE = 1 << 15
# A sentence is held whole, at up to a kilobyte a word. A longer one is decoded in stretches.
_LONGEST = 120_000


class _Workspace(threading.local):
    def __init__(
        self, cache: Callable[[], WordCache], sequences: Sequences, most_candidates: int
    ) -> None:
        self.cache, self.decoder = cache(), Decoder(sequences, most_candidates)


class Engine:
    """Decodes batches. `allowed` limits some words to some tags, which the caller has checked."""

    def __init__(self, model: Model, allowed: Mapping[str, Collection[int]] | None = None) -> None:
        self._names = list(model.tags)
        keys = keys_of(model.lexicon.words)
        self.sequences, index = lay_out(model, keys.folded)
        self.emissions = Emissions.of(model, model, keys, index)
        self.sharpness = model.scoring.sharpness
        twins = model.caseless and Twins(model, model.caseless, index)
        listed = Allowed.of(allowed or {}, len(model.tags), model.as_looked_up)
        cache = partial(WordCache, self.emissions, twins, listed, model.as_looked_up)
        self._workspace = _Workspace(cache, self.sequences, model.scoring.most_candidates)

    def lattice(self, batch: Batch, fixed: I32 | None = None) -> Lattice:
        """Good until this thread's next call."""
        return self._workspace.cache.lattice(batch, fixed)

    def decode(
        self,
        batch: Batch,
        fixed: I32 | None = None,
        confidence: bool = False,
        n_best: int | None = None,
    ) -> Decoded:
        """`fixed` has for each word the one tag that it must take, or -1."""
        whole, longest = batch.sentences, MAX_ANALYZED if confidence else _LONGEST
        if not n_best:
            batch = batch.in_stretches(longest)
        words, sentences = batch.word_count, batch.sentence_count
        best = np.empty(words, np.uint16), np.empty(words, np.bool_), np.empty(sentences, np.int64)
        confidences = np.empty(words, np.float32) if confidence else None
        paths = np.zeros((words, n_best), np.uint16) if n_best else None
        logs = np.full((sentences, n_best), -np.inf) if n_best else None
        for part, at, among in batch.parts(_WORDS_AT_ONCE):
            lattice = self.lattice(part, None if fixed is None else fixed[at])
            out = best if part is batch else (best[0][at], best[1][at], best[2][among])
            self._workspace.decoder.find_best_paths(lattice, out)
            if confidences is not None:
                self._on_graphs(find_confidences, lattice, out[0], confidences[at])
            if paths is not None and logs is not None:
                layers, count = int(np.diff(part.sentences).max(initial=0)) + 3, paths.shape[1]
                room = np.empty((count, 4), np.int64), np.empty((count, layers), np.int32)
                search = Search(*room, self.sharpness)
                self._on_graphs(find_alternatives, lattice, search, paths[at], logs[among])
        if sentences >= len(whole):
            totals = np.append(0, best[2].cumsum())[batch.sentences.searchsorted(whole)]
            best = best[0], best[1], np.diff(totals)
        return Decoded(self._names, whole, *best, confidences, paths, logs)

    @cached_property
    def _powers(self) -> F64:
        return powers_of(self.sharpness)

    def _on_graphs(self, work: Callable[..., int], lattice: Lattice, *arguments: Any) -> None:
        done, size = 0, 1 << 10
        while done < len(lattice.sentences) - 1:
            graph = Graph.fitting(lattice, self._powers, size)
            done = work(self.sequences, lattice, graph, done, *arguments)
            size *= 4
