"""The raw texts of some objects, put among the others' lists of words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64
from hmmcore.text.batch import Batch, Tokens


def with_texts(lists: Batch, raw: Batch, starts: I64) -> tuple[Batch, I32, I32]:
    """One batch in the records' order, from a list and a text for each, of which one is empty.

    `raw` and `starts` are what `Splitter.split_each` gave.
    Also returns each record's first word, and each word's span in the characters of its text.
    """
    assert raw.tokens is not None
    first_tokens = np.searchsorted(raw.tokens.spans[:, 0], starts)
    first_words = raw.tokens.words[first_tokens]
    offsets = raw.word_places()
    if not raw.data.isascii():
        continuations = np.flatnonzero(as_array(raw.data) & 0xC0 == 0x80)
        offsets -= np.searchsorted(continuations, offsets)
        starts -= np.searchsorted(continuations, starts)
    offsets -= np.repeat(starts[:-1], np.diff(first_words))[:, None]
    if not lists.word_count:
        return raw, first_words, offsets

    def interleaved(own: NDArray[Any], firsts: NDArray[Any], listed: Any) -> NDArray[Any]:
        return np.insert(own, firsts[:-1].repeat(np.diff(lists.sentences)), listed, axis=0)

    spans, records = lists.words + np.int32(len(raw.data)), first_words + lists.sentences
    sizes = interleaved(np.diff(raw.tokens.words), first_tokens, 1)
    tokens = Tokens(
        interleaved(raw.tokens.spans, first_tokens, spans),
        np.append(0, sizes.cumsum()).astype(np.int32),
        interleaved(raw.tokens.glued, first_tokens, False),
    )
    opens = np.zeros(raw.word_count, bool)
    opens[raw.sentences[:-1]] = True
    sentences = np.union1d(records, np.flatnonzero(interleaved(opens, first_words, False)))
    words = interleaved(raw.words, first_words, spans)
    batch = Batch(raw.data + lists.data, words, sentences.astype(np.int32), tokens=tokens)
    return batch, records, interleaved(offsets, first_words, 0)
