"""Writing tokens: a sentence's `# text`, and a range above the words of a multiword token."""

from typing import NamedTuple

import numpy as np

from hmmcore.formats.writing.rendering import Field, Numbers, Slices, render
from hmmcore.kernels.arrays import as_array, ranges
from hmmcore.kernels.compiled import I32, Bools
from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.results import Labels

_EMPTY_CELLS = "\t_" * 7


class TokenFields(NamedTuple):
    """Fields for each word.

    Attributes:
        text: its part of `# text`.
        above: the row that goes above it, if any.
        glued: whether its own row says `SpaceAfter=No`.
    """

    text: list[Field]
    above: list[Field]
    glued: Bools


def token_fields(batch: Batch) -> TokenFields:
    tokens = batch.tokens or Tokens.apart(batch.words)
    forms, glued, spaced = batch.words, tokens.glued, ~tokens.glued
    above: list[Field] = []
    if len(tokens.spans) < batch.word_count:
        sizes = np.diff(tokens.words)
        several = np.flatnonzero(sizes > 1)
        firsts, lasts = tokens.words[several], tokens.words[several + 1] - 1
        parts, is_first = ranges(firsts, sizes[several]), np.ones(batch.word_count, bool)
        is_first[parts] = False
        is_first[firsts] = True
        forms, glued = forms.copy(), np.zeros(batch.word_count, bool)
        glued[is_first] = tokens.glued
        spaced = ~glued
        forms[parts] = glued[parts] = spaced[parts] = 0
        forms[firsts], spaced[lasts] = tokens.spans[several], ~tokens.glued[several]
        above = [_rows(batch, firsts, lasts, forms[firsts], tokens.glued[several])]
    spaced[batch.sentences[1:] - 1] = False
    return TokenFields([Slices(batch.data, forms), Labels(["", " "], spaced)], above, glued)


def _rows(batch: Batch, firsts: I32, lasts: I32, forms: I32, glued: Bools) -> Slices:
    before = batch.sentences[batch.sentences.searchsorted(firsts, "right") - 1] - 1
    misc = Labels([f"{_EMPTY_CELLS}\t{item}\n" for item in ("_", "SpaceAfter=No")], glued)
    row: list[Field] = [Numbers(firsts - before), "-", Numbers(lasts - before), "\t"]
    rows = render([*row, Slices(batch.data, forms), misc], np.arange(len(forms) + 1, dtype="i4"))
    ends = np.flatnonzero(as_array(rows) == ord("\n")) + 1
    spans = np.zeros_like(batch.words)
    spans[firsts[1:], 0], spans[firsts, 1] = ends[:-1], ends
    return Slices(rows, spans)
