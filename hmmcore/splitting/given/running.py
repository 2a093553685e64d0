"""Gold sentences as the running text that they were made from."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array, ranges
from hmmcore.kernels.compiled import I64
from hmmcore.text.batch import Batch, Tokens


class RunningText(NamedTuple):
    """It has a blank line before each paragraph, and no other line break.

    Attributes:
        spans: (tokens, 2), in `data`.
    """

    data: bytes
    spans: I64


def running_text(gold: Batch) -> RunningText:
    tokens = gold.tokens or Tokens.apart(gold.words)
    starts, ends = tokens.spans.T.astype(np.int64)
    gaps = np.where(tokens.glued, 0, 1)
    if gold.heads is not None:
        gaps[tokens.words.searchsorted(gold.sentences[1:-1][gold.heads.opens[1:]]) - 1] = 2
    sizes = ends - starts
    stops = np.cumsum(sizes + gaps) - gaps
    text = np.full(int((sizes + gaps).sum()), ord(" "), np.uint8)
    text[ranges(stops - sizes, sizes)] = as_array(gold.data)[ranges(starts, sizes)]
    text[stops[gaps == 2]] = text[stops[gaps == 2] + 1] = ord("\n")
    return RunningText(text.tobytes(), np.stack([stops - sizes, stops], axis=1))
