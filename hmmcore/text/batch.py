"""Sentences as flat arrays: what every format and every Python list becomes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hmmcore.kernels.compiled import I32, I64, Bools
from hmmcore.text.tagset import Column

_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Batch:
    """Some whole sentences, with no Python object per word.

    Attributes:
        data: valid UTF-8 that the spans point into, in any order.
        words: (words, 2), the start and end of each word. No word is empty.
        sentences: (sentences + 1,), the index of each sentence's first word, then the word count.
        tags: (words, 2), the span of each word's tag, empty where a word has none.
            None when the text is read for tagging.
        column: the CoNLL-U column that the tags came from, if any.
        source: the name of the file that it was read from, if any.
    """

    data: bytes
    words: I32
    sentences: I32
    tags: I32 | None = None
    column: Column | None = None
    source: str | None = None

    @property
    def word_count(self) -> int:
        return len(self.words)

    @property
    def sentence_count(self) -> int:
        return len(self.sentences) - 1

    def word_lists(self) -> list[list[str]]:
        words = [self.data[start:end].decode() for start, end in self.words.tolist()]
        return [words[first:last] for first, last in pairwise(self.sentences.tolist())]

    def per_sentence(self, marked: Bools) -> I64:
        """How many of each sentence's words are marked."""
        return np.diff(np.append(0, np.cumsum(marked))[self.sentences])

    def parts(self, size: int) -> Iterable[tuple["Batch", slice, slice]]:
        """Batches of about `size` words, each with its place among the words and the sentences."""
        if len(self.words) <= size:
            return ((self, _ALL, _ALL),)
        starts, parts = self.sentences, []
        cuts = starts.searchsorted(range(size, starts[-1], size)).tolist()
        for first, last in pairwise([0, *cuts, len(starts) - 1]):
            words = slice(starts[first], starts[last])
            part = Batch(self.data, self.words[words], starts[first : last + 1] - starts[first])
            parts.append((part, words, slice(first, last)))
        return parts
