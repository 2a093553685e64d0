"""Sentences as flat arrays: what every format and every Python list becomes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, Bools

#: The name of a column of tags that its format does not name.
TAGS = "tags"
_ALL = slice(None)
type Replacement = str | Callable[[re.Match[str]], str]


def respelt(
    data: bytes, spans: I32, chosen: I32 | I64, pattern: str, replacement: Replacement
) -> tuple[bytes, I32]:
    """With a regular expression replaced in some strings, whose new spellings follow the data."""
    if not len(chosen):
        return data, spans
    old = (data[start:end].decode() for start, end in spans[chosen].tolist())
    new = [re.sub(pattern, replacement, each).encode() for each in old]
    bounds, spans = np.cumsum([len(data), *map(len, new)]), spans.copy()
    spans[chosen, 0], spans[chosen, 1] = bounds[:-1], bounds[1:]
    return data + b"".join(new), spans


class Tokens(NamedTuple):
    """Running text as it was cut. A token has a place in it, and stands for one word or more.

    Attributes:
        spans: (tokens, 2), in the batch's data.
        words: (tokens + 1,), the index of each token's first word, then the word count.
        glued: (tokens,), which have no space after them.
    """

    spans: I32
    words: I32
    glued: Bools

    @classmethod
    def apart(cls, words: I32) -> Tokens:
        """Each word as a token, with spaces between them."""
        return cls(words, np.arange(len(words) + 1, dtype=np.int32), np.zeros(len(words), bool))

    def of_words(self, words: slice) -> Tokens:
        first, last = self.words.searchsorted([words.start, words.stop])
        starts = self.words[first : last + 1] - words.start
        return Tokens(self.spans[first:last], starts, self.glued[first:last])


class Heads(NamedTuple):
    """What a treebank says above its sentences.

    Attributes:
        opens: (sentences,), which start a paragraph.
        ids: (sentences, 2), the span of each one's ID, which may be empty.
    """

    opens: Bools
    ids: I32


@dataclass(frozen=True, eq=False)
class Batch:
    """Some whole sentences, with no Python object per word.

    Attributes:
        data: valid UTF-8 that the spans point into, in any order.
        words: (words, 2), the start and end of each word's spelling. No word is empty.
        sentences: (sentences + 1,), the index of each sentence's first word, then the word count.
        columns: by name, (words, 2), the span of each word's value, empty where it has a gap.
            There are none when the text is read for tagging.
        column: the one that holds the tags: a column of CoNLL-U, or else TAGS.
        tokens: where the words stand, if they are of running text.
        heads: for a treebank.
        source: the name of the file that it was read from, if any.
    """

    data: bytes
    words: I32
    sentences: I32
    columns: Mapping[str, I32] = field(default_factory=dict)
    column: str = TAGS
    tokens: Tokens | None = None
    heads: Heads | None = None
    source: str | None = None

    @property
    def tags(self) -> I32 | None:
        return self.columns.get(self.column)

    @property
    def layers(self) -> dict[str, I32]:
        """The columns beside the tags."""
        return {name: spans for name, spans in self.columns.items() if name != self.column}

    @property
    def word_count(self) -> int:
        return len(self.words)

    @property
    def sentence_count(self) -> int:
        return len(self.sentences) - 1

    def word_lists(self) -> list[list[str]]:
        words = [self.data[start:end].decode() for start, end in self.words.tolist()]
        return [words[first:last] for first, last in pairwise(self.sentences.tolist())]

    def respelt(self, chosen: I32 | I64, pattern: str, replacement: Replacement) -> Batch:
        """With a regular expression replaced in some words."""
        data, words = respelt(self.data, self.words, chosen, pattern, replacement)
        return replace(self, data=data, words=words)

    def per_sentence(self, marked: Bools) -> I64:
        """How many of each sentence's words are marked."""
        return np.diff(np.append(0, np.cumsum(marked))[self.sentences])

    def in_stretches(self, size: int) -> Batch:
        """The words alone, with each sentence cut after every `size` of them."""
        starts = self.sentences
        long = np.flatnonzero(np.diff(starts) > size).tolist() if len(self.words) > size else []
        if not long:
            return self
        cuts = [cut for n in long for cut in range(starts[n] + size, starts[n + 1], size)]
        return Batch(self.data, self.words, np.insert(starts, starts.searchsorted(cuts), cuts))

    def parts(self, size: int) -> Iterable[tuple[Batch, slice, slice]]:
        """Batches of about `size` words, each with its place among the words and the sentences."""
        if len(self.words) <= size:
            return ((self, _ALL, _ALL),)
        starts, parts = self.sentences, []
        cuts = starts.searchsorted(range(size, starts[-1], size)).tolist()
        for first, last in pairwise([0, *cuts, len(starts) - 1]):
            words = slice(starts[first], starts[last])
            part = replace(
                self,
                words=self.words[words],
                sentences=starts[first : last + 1] - starts[first],
                columns={name: spans[words] for name, spans in self.columns.items()},
                tokens=self.tokens and self.tokens.of_words(words),
                heads=self.heads and Heads._make(each[first:last] for each in self.heads),
            )
            parts.append((part, words, slice(first, last)))
        return parts
