"""The raw texts of some objects, put among the others' lists of words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.places import SENTENCE, TOKEN, Places


def with_texts(lists: Batch, raw: Batch, places: Places) -> tuple[Batch, Places]:
    """One batch in the records' order, from a list and a text for each, of which one is empty."""
    assert raw.tokens is not None
    first_words = places.firsts
    first_tokens = raw.tokens.words.searchsorted(first_words)
    if not lists.word_count:
        return raw, places

    def interleaved(own: NDArray[Any], firsts: NDArray[Any], listed: Any) -> NDArray[Any]:
        return np.insert(own, firsts[:-1].repeat(np.diff(lists.sentences)), listed, axis=0)

    spans, records = lists.words + np.int32(len(raw.data)), first_words + lists.sentences
    sizes = interleaved(np.diff(raw.tokens.words), first_tokens, 1)
    tokens = Tokens(
        interleaved(raw.tokens.spans, first_tokens, spans),
        np.append(0, sizes.cumsum()).astype(np.int32),
        interleaved(raw.tokens.glued, first_tokens, False),
    )
    opens = interleaved(places.opens, first_words, TOKEN)
    opens[records[:-1][np.diff(lists.sentences) > 0]] |= SENTENCE
    sentences = np.append(np.flatnonzero(opens & SENTENCE), len(opens))
    words = interleaved(raw.words, first_words, spans)
    batch = Batch(raw.data + lists.data, words, sentences.astype(np.int32), tokens=tokens)
    return batch, Places(records, interleaved(places.offsets, first_words, 0), opens)
