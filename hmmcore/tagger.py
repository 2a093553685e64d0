"""Tagging with a model: batches for pipelines, lists for Python programs."""

import itertools
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from hmmcore.batch import Batch
from hmmcore.decoding.engine import SENTENCES_AT_ONCE, Decoded, Engine
from hmmcore.lists import as_lists, batch_of, tag_lists
from hmmcore.model import Model
from hmmcore.splitting import Splitter


class Tagger:
    """A model made ready to tag. Threads may share one, and run in parallel when they do."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"expected a Model, found {model!r:.60}. Tagger.load takes a path.")
        self.model = model
        self.tags = model.tags
        self._names = list(model.tags)
        self._engine = Engine(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model,)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        return cls(Model.load(path))

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter.of(self.model.lexicon.words)

    def decode(self, batch: Batch) -> Decoded:
        return self._engine.decode(batch)

    def predict(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """The tags of each sentence's words."""
        result: list[list[str]] = []
        remaining = iter([sentences] if isinstance(sentences, str) else sentences)
        while some := list(itertools.islice(remaining, SENTENCES_AT_ONCE)):
            result += self._tags_of(some, len(result))
        return result

    def _tags_of(self, sentences: Iterable[Sequence[str]], first: int = 0) -> list[list[str]]:
        batch = batch_of(sentences, first)
        return tag_lists(self._names, self._engine.decode(batch).tags, batch.sentences)

    def tag(self, words: Sequence[str]) -> list[tuple[str, str]]:
        """One sentence's words, each with its tag."""
        lists = as_lists((words,))
        return list(zip(lists[0], self._tags_of(lists)[0], strict=True))

    def tag_text(self, text: str, sentence_per_line: bool = False) -> list[list[tuple[str, str]]]:
        """A raw text's sentences, split as the training corpus was, with each word's tag."""
        return self.tag_sents(self.splitter.sentences(text, sentence_per_line))

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        lists = as_lists(sentences)
        return [
            list(zip(*pair, strict=True)) for pair in zip(lists, self.predict(lists), strict=True)
        ]
