"""What the parser of a plain-text format gives."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, U8, inlined


class Spans(NamedTuple):
    """Where a parser found things, in the order of the text.

    Attributes:
        words: (words, 2), the start and end of each word.
        slots: (words, 2), the bytes that each word's tag takes up, or the empty place for it.
        joiners: (words,), the byte to write before the tag, or 0 if none is needed.
        sentences: (sentences + 1,), the index of each sentence's first word, then the word count.
    """

    words: I32
    slots: I32
    joiners: U8
    sentences: I32

    @staticmethod
    def room_for(size: int) -> Spans:
        """Enough for `size` bytes of any format: a word and what ends it take at least two."""
        most = size // 2 + 1
        spans = Spans(
            np.empty((most, 2), np.int32),
            np.empty((most, 2), np.int32),
            np.empty(most, np.uint8),
            np.empty(most + 1, np.int32),
        )
        spans.sentences[0] = 0
        return spans

    def first(self, words: int, sentences: int) -> Spans:
        return Spans(
            self.words[:words],
            self.slots[:words],
            self.joiners[:words],
            self.sentences[: sentences + 1],
        )


@inlined
def add_word(
    spans: Spans, words: int, word: tuple[int, int], slot: tuple[int, int], joiner: int
) -> int:
    """Record a word, and return the new number of words."""
    spans.words[words, 0], spans.words[words, 1] = word
    spans.slots[words, 0], spans.slots[words, 1] = slot
    spans.joiners[words] = joiner
    return words + 1


@inlined
def end_sentence(spans: Spans, words: int, sentences: int) -> int:
    """Close the sentence if it has words, and return the new number of sentences."""
    if words > spans.sentences[sentences]:
        sentences += 1
        spans.sentences[sentences] = words
    return sentences
