"""Whether the cells that tagging would overwrite hold tags, or data that would be lost.

A sentence is judged by its own cells and by the file's first sentence, so shards do not matter.
"""

import re
import string
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64, Bools
from hmmcore.kernels.vocabulary import distinct
from hmmcore.text.batch import Batch

# No tag; the model's; another set's; spelled like the model's, which may lack it; anything else.
_EMPTY, _OWN, _FOREIGN, _DOUBTFUL, _DATA = range(5)
_PLACEHOLDERS = frozenset("x xx xxx na n/a nan nil none null tbd todo unk unknown".split())  # noqa: SIM905
# As in NN, PRP$, -LRB- and NN1. B-PER, I-NP and O mark spans, which is another kind of annotation.
_CAPITALS = re.compile(r"(?![BI]-|O\Z)[^\w\s]*(?:[A-Z]{1,6}\d{0,2}(?:[-_+:.$*|/=]+|\Z))+", re.ASCII)
_PART = re.compile(r"[^\W_]+")
# A table with no blank lines is one sentence, so a long one is judged in stretches.
_STRETCH = 20
_STEM = 3


class Claim(Enum):
    """What a header, a format or an option says that the cells hold."""

    TAGS = auto()
    #: Tags, which the first sentence shows to be the model's. So a word among them is no tag.
    MODELS_TAGS = auto()
    NOTHING = auto()
    OTHER_DATA = auto()


class Cells(NamedTuple):
    """The distinct `values`, and for each word of `batch` its position among them, or -1."""

    batch: Batch
    values: list[str]
    chosen: I32

    @staticmethod
    def of(batch: Batch, spans: I32) -> Cells:
        return Cells(batch, *distinct(batch.data, spans))


class _TagSet(NamedTuple):
    names: frozenset[str]
    parts: frozenset[str]
    characters: frozenset[str]


def are_own(cells: Cells, tags: Sequence[str]) -> bool:
    """The usual case, which needs no judgement."""
    return set(cells.values) <= {"_", *tags}


def mostly_own(cells: Cells, tags: Sequence[str]) -> bool:
    uses = np.bincount(cells.chosen + 1, minlength=len(cells.values) + 1)[1:].tolist()
    own = sum(count for cell, count in zip(cells.values, uses, strict=True) if cell in tags)
    return 2 * own > int(np.count_nonzero(_kinds(cells, tags, Claim.NOTHING) != _EMPTY))


def first_data(cells: Cells, tags: Sequence[str], claim: Claim, trusted: bool) -> int | None:
    """The first word whose cell is not a tag. A `trusted` file is known to have the model's."""
    if trusted and claim is Claim.TAGS:
        claim = Claim.MODELS_TAGS
    kinds, starts = _kinds(cells, tags, claim), cells.batch.sentences
    opens = (np.arange(len(kinds)) - np.repeat(starts[:-1], np.diff(starts))) % _STRETCH == 0
    stretches = np.cumsum(opens)

    def nearby(marked: Bools) -> I64:
        return np.bincount(stretches, marked).astype(np.int64).take(stretches)

    doubtful, own = kinds == _DOUBTFUL, nearby(kinds == _OWN)
    is_data = (kinds == _DATA) | doubtful & (
        nearby(doubtful) > (np.maximum(3 * own, 2) if trusted else own)
    )
    if (foreign := kinds == _FOREIGN).any():
        # A tag may be spelled as its word is, as in `not/NOT`. Most lemmas are.
        echoes = foreign & _echoes(cells)
        is_data |= echoes & (nearby(echoes) > np.maximum(nearby(kinds != _EMPTY) // 2, 1))
    return int(is_data.argmax()) if is_data.any() else None


def _kinds(cells: Cells, tags: Sequence[str], claim: Claim) -> I64:
    tag_set = _tag_set(tuple(tags))
    return np.array([*(_kind(cell, tag_set, claim) for cell in cells.values), _EMPTY])[cells.chosen]


def _kind(cell: str, tags: _TagSet, claim: Claim) -> int:
    folded = cell.casefold()
    bare = folded.strip(string.punctuation)
    if bare and folded in tags.names:
        return _OWN
    if not bare or bare in _PLACEHOLDERS:
        return _EMPTY
    if cell.split() != [cell]:
        return _DATA
    if any(map(str.isalpha, cell)):
        known = [part in tags.parts for part in _PART.findall(folded)]
        if all(known) or (any(known) and claim is Claim.MODELS_TAGS):
            return _OWN  # A new combination, such as nn-tl-hl or Case=Gen|Number=Plur.
        if claim is Claim.TAGS or (claim is not Claim.OTHER_DATA and _CAPITALS.fullmatch(cell)):
            return _FOREIGN
    elif "number" not in tags.characters:
        return _DATA
    return _DOUBTFUL if _characters(cell) <= tags.characters else _DATA


@lru_cache(maxsize=4)
def _tag_set(tags: tuple[str, ...]) -> _TagSet:
    names = frozenset(tag.casefold() for tag in tags)
    parts = frozenset(_PART.findall(" ".join(names)))
    return _TagSet(names, parts, frozenset().union(*map(_characters, tags)))


def _characters(cell: str) -> set[str]:
    """The sorts of letters in a cell, or else that it is a number."""
    letters = filter(str.isalpha, cell)
    sorts = {"capital" if c.isupper() else "small" if c.islower() else "caseless" for c in letters}
    return sorts or ({"number"} if _PART.search(cell) else set())


def _echoes(cells: Cells) -> Bools:
    """Which cells start with their word's first bytes, whatever the case of ASCII letters."""
    stems = b"".join(cell.encode()[:_STEM].ljust(_STEM, b"\0") for cell in [*cells.values, ""])
    places = cells.batch.words[:, :1] + np.arange(_STEM)
    words = as_array(cells.batch.data).take(places, mode="clip")
    same = words | 0x20 == as_array(stems).reshape(-1, _STEM)[cells.chosen] | 0x20
    echoes: Bools = (same & (places < cells.batch.words[:, 1:])).all(axis=1)
    return echoes
