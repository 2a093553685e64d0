"""Writing tokens: a sentence's `# text`, and a range above the words of a multiword token."""

from typing import NamedTuple

import numpy as np

from hmmcore.formats.writing.rendering import Each, Field, Numbers, Slices, render
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64, Bools, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.results import Labels

_EMPTY_CELLS = "\t_" * 7


class TokenFields(NamedTuple):
    """Parts of a template.

    Attributes:
        text: a sentence's `# text`.
        above: the row that goes above each word, if any.
        glued: (words,), whether its own row says `SpaceAfter=No`.
    """

    text: Each
    above: list[Field]
    glued: Bools


def token_fields(batch: Batch) -> TokenFields:
    tokens = batch.tokens or Tokens.apart(batch.words)
    starts, several = np.empty_like(batch.sentences), np.empty((len(tokens.spans), 2), np.int64)
    glued = np.zeros(batch.word_count, bool)
    count = _sort_out(batch.sentences, tokens.words, tokens.glued, starts, several, glued)
    spaced = ~tokens.glued
    spaced[starts[1:] - 1] = False
    # A word that holds a line break is spelled without it.
    forms = batch.words.take(tokens.words[:-1], axis=0)
    forms[several[:count, 0]] = tokens.spans[several[:count, 0]]
    text = Each([Slices(batch.data, forms), Labels(["", " "], spaced)], starts=starts)
    return TokenFields(text, [_rows(batch, tokens, *several[:count].T)] if count else [], glued)


@kernel
def _sort_out(
    sentences: I32, firsts: I32, tokens_glued: Bools, starts: I32, several: I64, glued: Bools
) -> int:
    """Fill in each sentence's first token, and list the multiword ones with their sentences."""
    token = count = starts[0] = 0
    for sentence in range(len(sentences) - 1):
        while item(firsts, token) < item(sentences, sentence + 1):
            is_one = item(firsts, token + 1) == item(firsts, token) + 1
            put(several, 2 * count, token)
            put(several, 2 * count + 1, sentence)
            glued[firsts[token]] = tokens_glued[token] & is_one
            token, count = token + 1, count + (not is_one)
        starts[sentence + 1] = token
    return count


def _rows(batch: Batch, tokens: Tokens, several: I64, sentences: I64) -> Slices:
    firsts, before = tokens.words[several], batch.sentences[sentences]
    endings = [f"{_EMPTY_CELLS}\t{misc}\n" for misc in ("_", "SpaceAfter=No")]
    row: list[Field] = [
        Numbers(firsts - before + 1),
        "-",
        Numbers(tokens.words[several + 1] - before),
        "\t",
        Slices(batch.data, tokens.spans[several]),
        Labels(endings, tokens.glued[several]),
    ]
    rows = render(row, np.arange(len(several) + 1, dtype=np.int32))
    ends = np.flatnonzero(as_array(rows) == ord("\n")) + 1
    spans = np.zeros_like(batch.words)
    spans[firsts[1:], 0], spans[firsts, 1] = ends[:-1], ends
    return Slices(rows, spans)
