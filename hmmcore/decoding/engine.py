"""A model's tables, shared by all threads, and the working memory of each thread."""

import threading
from collections.abc import Iterator

import numpy as np

from hmmcore.batch import Batch
from hmmcore.decoding.cache import WordCache
from hmmcore.decoding.emissions import Emissions
from hmmcore.decoding.tables import Sequences, lay_out
from hmmcore.decoding.viterbi import Decoded, Decoder
from hmmcore.model import Model
from hmmcore.words.spelling import keys_of

__all__ = ["SENTENCES_AT_ONCE", "Decoded", "Engine"]

# Text goes through the stages this many sentences at a time, which bounds the memory between them.
SENTENCES_AT_ONCE = 8192


class _Workspace(threading.local):
    def __init__(self, emissions: Emissions, sequences: Sequences) -> None:
        self.cache = WordCache(emissions)
        self.decoder = Decoder(sequences, emissions.most_candidates)


def _slices(batch: Batch) -> Iterator[Batch]:
    for first in range(0, batch.sentence_count, SENTENCES_AT_ONCE):
        sentences = batch.sentences[first : first + SENTENCES_AT_ONCE + 1]
        yield Batch(batch.data, batch.words[sentences[0] : sentences[-1]], sentences - sentences[0])


class Engine:
    def __init__(self, model: Model) -> None:
        keys = keys_of(model.lexicon.words)
        self.sequences, index = lay_out(model, keys.folded)
        self.emissions = Emissions.of(model, keys, index)
        self._workspace = _Workspace(self.emissions, self.sequences)

    def decode(self, batch: Batch) -> Decoded:
        if batch.sentence_count > SENTENCES_AT_ONCE:
            parts = map(self.decode, _slices(batch))
            return Decoded(*map(np.concatenate, zip(*parts, strict=True)))
        workspace = self._workspace
        return workspace.decoder.best_paths(workspace.cache.lattice(batch))
