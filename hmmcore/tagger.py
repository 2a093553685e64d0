"""Tagging with a model: batches for pipelines, lists for Python programs."""

import itertools
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import U16, Bools
from hmmcore.decoding.cache import WordCache
from hmmcore.decoding.emissions import Emissions
from hmmcore.decoding.sparse import overlay
from hmmcore.decoding.viterbi import Decoder, Sequences
from hmmcore.lists import as_lists, batch_of, tag_lists
from hmmcore.model import Model

# Text goes through the stages this many sentences at a time, so that it stays in the CPU's cache.
_SENTENCES_AT_ONCE = 2048


class Decoded(NamedTuple):
    """For each word of a batch, its tag's position in `Tagger.tags` and if training saw it."""

    tags: U16
    known: Bools


class _Workspace(threading.local):
    def __init__(self, emissions: Emissions, sequences: Sequences) -> None:
        self.cache = WordCache(emissions)
        self.decoder = Decoder(sequences)


class Tagger:
    """A model made ready to tag. Threads may share one, and run in parallel when they do."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"expected a Model, found {model!r:.60}. Tagger.load takes a path.")
        self.model = model
        self.tags = model.tags
        self._names = list(model.tags)
        neighbours, bases = overlay(model.neighbours.bonuses, 2 * len(model.tag_counts))
        self._workspace = _Workspace(Emissions.of(model, bases), Sequences.of(model, neighbours))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model,)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        return cls(Model.load(path))

    def decode(self, batch: Batch) -> Decoded:
        decoded = Decoded(np.empty(batch.word_count, np.uint16), np.empty(batch.word_count, bool))
        workspace = self._workspace
        for first in range(0, batch.sentence_count, _SENTENCES_AT_ONCE):
            sentences = batch.sentences[first : first + _SENTENCES_AT_ONCE + 1]
            words = slice(sentences[0], sentences[-1])
            lattice, decoded.known[words] = workspace.cache.lattice(
                batch.data, batch.words[words], sentences - sentences[0]
            )
            workspace.decoder.best_tags(lattice, decoded.tags[words])
        return decoded

    def predict(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """The tags of each sentence's words."""
        result: list[list[str]] = []
        remaining = iter([sentences] if isinstance(sentences, str) else sentences)
        while some := list(itertools.islice(remaining, _SENTENCES_AT_ONCE)):
            batch = batch_of(some, len(result))
            result += tag_lists(self._names, self.decode(batch).tags, batch.sentences)
        return result

    def tag(self, words: Sequence[str]) -> list[tuple[str, str]]:
        """One sentence's words, each with its tag."""
        return self.tag_sents([words])[0]

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        lists = as_lists(sentences)
        return [
            list(zip(*pair, strict=True)) for pair in zip(lists, self.predict(lists), strict=True)
        ]
