"""Sentences whose case says nothing: those in capitals, in Title Case or in small letters.

Each word of one is read by its *twin*, an entry for its small letters in `Model.caseless`.
"""

from functools import cached_property

from hmmcore.decoding.scores.lattice import CASING, ENTRY_SIZE, KNOWN
from hmmcore.decoding.scores.tables import RowIndex
from hmmcore.decoding.words.emissions import Emissions
from hmmcore.kernels.compiled import I32, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, find
from hmmcore.kernels.intrinsics import address_of, item, prefetch, put
from hmmcore.kernels.vocabulary import pack, unpack
from hmmcore.model.features import TRAITS, Relatives, case_in
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import Caseless
from hmmcore.text.spelling.forms import blurred, is_blurred, small
from hmmcore.text.spelling.letters import CAPITALISED, LOWER, UPPER, Spelling, keys_of

# An entry's CASING is one of these. From TWIN_SHIFT on, it has any twin's row plus one.
# A *raised* word has a capital though it is usually small.
_NO_CASE, _SMALL, _SHORT_SMALL, _NAME, _RAISED, _CAPITALS = range(6)
TWIN_SHIFT = 3
_LONGEST_SHORT, _LEAST_RAISED, _MANY_NAMES = 4, 2, 4
# A sentence's words of each casing are counted in this many bits of one number.
_BITS = 10
_ANY_SMALL = (1 << _BITS) - 1 << _BITS * _SMALL
_WAITING = (1 << 31 - TWIN_SHIFT) - 1


class Twins:
    """Most runs never need these tables, so they are made late."""

    def __init__(self, model: Model, words: Caseless, index: RowIndex) -> None:
        self._model, self._words, self._index = model, words, index

    @cached_property
    def emissions(self) -> Emissions:
        return Emissions.of(
            self._model, self._words, keys_of(self._words.lexicon.words), self._index
        )

    def spelt(self, packed: bytes) -> bytes:
        """From plain words to small ones, with what their capitals lost if the lexicon shows it."""
        lowered = small(packed, self._words.dotless)
        if not self._restored:
            return lowered
        each = zip(unpack(packed), unpack(lowered), unpack(blurred(lowered)), strict=True)
        return pack(
            new if new == old or new in self._restored.get(key, [new]) else self._restored[key][0]
            for old, new, key in each
        )

    @cached_property
    def _restored(self) -> dict[bytes, list[bytes]]:
        """The words of each blurred form, the most frequent first. Empty if few are blurred."""
        words, found = self._words.lexicon.words, dict[bytes, list[bytes]]()
        if is_blurred(words):
            for key, word in zip(unpack(blurred(words)), unpack(words), strict=True):
                found.setdefault(key, []).append(word)
        return found


@inlined
def casing_of(word: Spelling, relatives: Relatives) -> int:
    if word.case == LOWER:
        return _SHORT_SMALL if word.length <= _LONGEST_SHORT else _SMALL
    if word.case == CAPITALISED:
        usual = find(relatives.by_folded, word.folded)
        is_raised = usual != ABSENT and case_in(relatives.words[usual, TRAITS]) == LOWER
        return _RAISED if is_raised else _NAME
    return _CAPITALS if word.case == UPPER else _NO_CASE


@inlined
def _says_nothing(counts: int, first: int) -> bool:
    """From the counts of a sentence's casings, and that of its first word with a case."""
    mask = (1 << _BITS) - 1
    long, short = counts >> _BITS * _SMALL & mask, counts >> _BITS * _SHORT_SMALL & mask
    names, raised = counts >> _BITS * _NAME & mask, counts >> _BITS * _RAISED & mask
    capitals = counts >> _BITS * _CAPITALS & mask
    if long + short == 0 and capitals > names + raised:
        return True
    if names + raised + capitals == 0:
        return long + short > 0
    raised -= first == _RAISED
    if long + short == 0:
        return raised > 0 or names >= _MANY_NAMES
    return long == 0 and raised >= _LEAST_RAISED + short


@fixed_types
@kernel
def use_twins(entries: I32, words: I32, sentences: I32, missing: I32) -> int:
    """Give such sentences' words their twins. Lists the first place of each word that has none."""
    count = fetched = 0
    for sentence in range(len(sentences) - 1):
        while fetched < item(sentences, min(sentence + 2, len(sentences) - 1)):
            prefetch(address_of(entries, item(words, fetched) * ENTRY_SIZE))
            fetched += 1
        start, end, counts, first = item(sentences, sentence), item(sentences, sentence + 1), 0, 0
        for at in range(start, min(end, start + (1 << _BITS) - 1)):
            casing = item(entries, item(words, at) * ENTRY_SIZE + CASING) & (1 << TWIN_SHIFT) - 1
            counts, first = counts + (1 << _BITS * casing), first or casing
            if counts & _ANY_SMALL and counts >> _BITS * _NAME:  # Most show their case at once.
                break
        for at in range(start, end if _says_nothing(counts, first) else start):
            place = item(words, at) * ENTRY_SIZE + CASING
            twin = item(entries, place) >> TWIN_SHIFT
            if twin == 0:
                put(entries, place, item(entries, place) | _WAITING << TWIN_SHIFT)
                missing[count] = at
                count += 1
            elif twin != _WAITING:
                put(words, at, twin - 1)
    return count


@kernel
def pair_twins(entries: I32, owners: I32, twins: I32) -> None:
    for number in range(len(owners)):
        owner, twin = owners[number], twins[number]
        casing = entries[owner, CASING] & (1 << TWIN_SHIFT) - 1
        entries[owner, CASING] = entries[twin, CASING] = casing | twin + 1 << TWIN_SHIFT
        entries[twin, KNOWN] = entries[owner, KNOWN]
