"""A model's tables, shared by all threads, and the working memory of each thread."""

import threading
from typing import NamedTuple

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I64, U16, Bools
from hmmcore.decoding.cache import WordCache
from hmmcore.decoding.emissions import Emissions
from hmmcore.decoding.tables import Sequences, lay_out
from hmmcore.decoding.viterbi import Decoder
from hmmcore.model import Model
from hmmcore.words.spelling import keys_of

# Text goes through the stages this many sentences at a time, so that it stays in the CPU's cache.
SENTENCES_AT_ONCE = 2048


class Decoded(NamedTuple):
    """The best paths through a batch.

    Attributes:
        tags: (words,), positions in `Model.tags`.
        known: (words,), whether training saw the word.
        scores: (sentences,), each path's log score times `sparse.SCALE`.
    """

    tags: U16
    known: Bools
    scores: I64


class _Workspace(threading.local):
    def __init__(self, emissions: Emissions, sequences: Sequences) -> None:
        self.cache = WordCache(emissions)
        self.decoder = Decoder(sequences, emissions.most_candidates)


class Engine:
    def __init__(self, model: Model) -> None:
        keys = keys_of(model.lexicon.words)
        self.sequences, index = lay_out(model, keys.folded)
        self.emissions = Emissions.of(model, keys, index)
        self._workspace = _Workspace(self.emissions, self.sequences)

    def decode(self, batch: Batch) -> Decoded:
        decoded = Decoded(
            np.empty(batch.word_count, np.uint16),
            np.empty(batch.word_count, bool),
            np.empty(batch.sentence_count, np.int64),
        )
        workspace = self._workspace
        for first in range(0, batch.sentence_count, SENTENCES_AT_ONCE):
            sentences = batch.sentences[first : first + SENTENCES_AT_ONCE + 1]
            words = slice(sentences[0], sentences[-1])
            lattice, decoded.known[words] = workspace.cache.lattice(
                batch.data, batch.words[words], sentences - sentences[0]
            )
            workspace.decoder.best_paths(lattice, decoded.tags[words], decoded.scores[first:])
        return decoded
