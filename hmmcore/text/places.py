"""Documents in one buffer, and where each word of their batch stands in its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64, U8, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import eight_bytes
from hmmcore.kernels.intrinsics import bit_count, item, put
from hmmcore.text.batch import Batch, Tokens

BETWEEN_TEXTS = b"\n\n"
#: The bits that say what a word is the first of.
TOKEN, SENTENCE, PARAGRAPH = 1, 2, 4
_LOW_BITS = 0x0101010101010101


class Texts(NamedTuple):
    """Valid UTF-8, with a blank line between two.

    Attributes:
        starts: (texts + 1,), in `data`, as if a blank line followed the last too.
    """

    data: bytes
    starts: I64

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Texts:
        starts = [0]
        for text in texts:
            starts.append(starts[-1] + len(text) + len(BETWEEN_TEXTS))
        return cls(BETWEEN_TEXTS.join(texts), np.array(starts))

    def text(self, number: int) -> bytes:
        return self.data[self.starts[number] : self.starts[number + 1] - len(BETWEEN_TEXTS)]


class Places(NamedTuple):
    """Where a batch's words stand.

    Attributes:
        firsts: (documents + 1,), each one's first word, then the word count.
        offsets: (words, 2), in its document's code points: a word's own span if its token is just
            its words, and else the token's.
        opens: (words,), bits of TOKEN, SENTENCE and PARAGRAPH.
    """

    firsts: I32
    offsets: I32
    opens: U8

    @classmethod
    def of(cls, batch: Batch, starts: I64) -> Places:
        """For what the splitter made of `Texts` with these `starts`."""
        words = batch.words
        found = cls(
            np.empty(len(starts), np.int32), np.empty_like(words), np.empty(len(words), np.uint8)
        )
        _place(as_array(batch.data), words, batch.sentences, batch.tokens, starts, found)
        return found

    @classmethod
    def of_lists(cls, batch: Batch) -> Places:
        """For records that are a sentence each, or empty. Their offsets mean nothing."""
        opens = np.full(batch.word_count + 1, TOKEN, np.uint8)
        opens[batch.sentences] |= SENTENCE
        return cls(batch.sentences, np.zeros_like(batch.words), opens[:-1])

    def sentence_starts(self) -> tuple[I32, I32]:
        """Each document's first sentence, and each sentence's first word in its document."""
        starts = np.flatnonzero(self.opens & SENTENCE).astype(np.int32)
        firsts = starts.searchsorted(self.firsts).astype(np.int32)
        return firsts, starts - self.firsts[:-1].repeat(np.diff(firsts))


@inlined
def _points(data: U8, start: int, end: int) -> int:
    """How many code points start between two offsets."""
    count = end - start
    for at in range(start, end, 8):
        some = eight_bytes(data, at, end - at)
        count -= bit_count(some >> 7 & ~(some >> 6) & _LOW_BITS)
    return count


@inlined
def has_blank_line(data: U8, start: int, end: int) -> bool:
    """Between two tokens."""
    lines = 0
    while start < end and lines < 2:
        lines, start = lines + (data[start] == 0x0A), start + 1
    return lines == 2


@inlined
def _is_tiled(words: I32, first: int, last: int, start: int, end: int) -> bool:
    for word in range(first, last):
        if words[word, 0] != start:
            return False
        start = words[word, 1]
    return start == end


@fixed_types
@kernel
def _place(data: U8, words: I32, sentences: I32, tokens: Tokens, starts: I64, out: Places) -> None:
    document = sentence = at = point = 0
    for token in range(len(tokens.spans)):
        start, end = item(tokens.spans, 2 * token), item(tokens.spans, 2 * token + 1)
        first, last, opens = item(tokens.words, token), item(tokens.words, token + 1), TOKEN
        if first == item(sentences, sentence):
            opens |= SENTENCE | PARAGRAPH * has_blank_line(data, at, start)
            sentence += 1
            while starts[document] <= start:
                out.firsts[document], at, point = first, starts[document], 0
                document, opens = document + 1, opens | PARAGRAPH
        is_tiled = last > first + 1 and _is_tiled(words, first, last, start, end)
        before = point + _points(data, at, start)
        point, at = before + _points(data, start, end), end
        for word in range(first, last):
            after = before + _points(data, words[word, 0], words[word, 1]) if is_tiled else point
            put(out.offsets, 2 * word, before)
            put(out.offsets, 2 * word + 1, after)
            put(out.opens, word, opens)
            before, opens = after if is_tiled else before, 0
    for rest in range(document, len(starts)):
        out.firsts[rest] = len(words)
