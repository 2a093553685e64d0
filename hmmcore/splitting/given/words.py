"""The words of a user's lexicon, which stay whole."""

from collections.abc import Iterable

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, Bools, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, find, hash_bytes, index_of
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import pack
from hmmcore.splitting.characters import Characters
from hmmcore.splitting.pieces import END, START, cell, is_blank
from hmmcore.text.spelling.letters import keys_of

_MOST_UNITS = 16


def index_of_words(words: Iterable[str]) -> I64:
    """With straight apostrophes and with curly ones."""
    spellings = {each for word in words for each in (word, word.replace("'", "’"))}
    return index_of(keys_of(pack(word.encode() for word in sorted(spellings))).exact)


@inlined
def _is_listed(listed: I64, data: U8, text: Characters, start: int, end: int) -> bool:
    return (
        find(listed, hash_bytes(data, item(text.offsets, start), item(text.offsets, end))) != ABSENT
    )


@kernel
def keep_whole(listed: I64, data: U8, text: Characters, units: I32, cuts: Bools) -> None:
    """From each place where a token starts, the longest listed word of several units is one."""
    for first in range(1, len(units)):
        found = last = first
        while cuts[first - 1] and last - first < _MOST_UNITS and not is_blank(units, last):
            if _is_listed(listed, data, text, cell(units, first, START), cell(units, last, END)):
                found = last
            last += 1
        for unit in range(first, found + (found > first)):
            cuts[unit] = unit == found


def are_listed(listed: I64, data: U8, text: Characters, tokens: I32) -> Bools:
    found = np.empty(len(tokens), bool)
    _mark(listed, data, text, tokens, found)
    return found


@kernel
def _mark(listed: I64, data: U8, text: Characters, tokens: I32, found: Bools) -> None:
    for token in range(len(tokens)):
        found[token] = _is_listed(
            listed, data, text, cell(tokens, token, START), cell(tokens, token, END)
        )
