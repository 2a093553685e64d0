"""The features from which a word's tag is guessed: its spelling, and the tags of related forms."""

from typing import NamedTuple

from hmmcore.compiled import I64, U16, inlined
from hmmcore.hashing import ABSENT, chained_index_of, find, mix
from hmmcore.model import NO_TAG
from hmmcore.words.spelling import Keys, Letters, Spelling

MAX_FEATURES = 64
_BIAS, _ENDING, _BEGINNING, _SHAPE, _CASED_ENDING, _CASING, _LAST_PART, _STEM = range(1, 9)
_HYPHEN = ord("-")


class Relatives(NamedTuple):
    """The words of training, as evidence about other words.

    Attributes:
        by_folded: finds a word's most frequent casing.
        next_casing: (words,), the next most frequent, or ABSENT.
        exact, case: (words,), see `Spelling`.
        usual: (words, 2), see `Lexicon`.
    """

    by_folded: I64
    next_casing: I64
    exact: I64
    case: I64
    usual: U16

    @classmethod
    def of(cls, keys: Keys, usual: U16) -> "Relatives":
        return cls(*chained_index_of(keys.folded), keys.exact, keys.case, usual)


@inlined
def feature_key(feature: int) -> int:
    """What a stored 32-bit feature is looked up by."""
    return mix(0, feature << 32 >> 32)


@inlined
def _add_relative(relatives: Relatives, word: int, relation: int, out: I64, count: int) -> int:
    for rank in range(2):
        if relatives.usual[word, rank] != NO_TAG:
            out[count] = mix(mix(relation, rank), relatives.usual[word, rank])
            count += 1
    return count


@inlined
def _hash_letters(letters: Letters, start: int, end: int) -> int:
    state = 0
    for position in range(start, end):
        state = mix(state, letters.lower[position])
    return state


@inlined
def features_of(word: Spelling, letters: Letters, relatives: Relatives, out: I64) -> int:
    """Write the word's feature hashes to `out` and return how many. None reads its own tags."""
    length = word.length
    out[0] = mix(_BIAS, 0)
    out[1] = mix(mix(_SHAPE, 0), word.shape)
    count = 2
    ending = mix(_ENDING, 0)
    for size in range(1, min(length, 5) + 1):
        ending = mix(ending, letters.lower[length - size])
        out[count] = ending
        count += 1
    for size in range(1, min(length, 4) + 1):
        out[count] = mix(mix(_BEGINNING, 0), letters.heads[size])
        count += 1

    other = find(relatives.by_folded, word.folded)
    if other != ABSENT and relatives.exact[other] == word.exact:
        other = relatives.next_casing[other]
    if other != ABSENT:
        relation = mix(mix(mix(_CASING, 0), word.case), relatives.case[other])
        count = _add_relative(relatives, other, relation, out, count)

    for position in range(length - 2, 0, -1):
        if letters.lower[position] == _HYPHEN:
            other = find(relatives.by_folded, _hash_letters(letters, position + 1, length))
            if other != ABSENT:
                count = _add_relative(relatives, other, mix(_LAST_PART, 0), out, count)
            break

    for size in range(length - 1, max(length - 5, 2), -1):
        other = find(relatives.by_folded, letters.heads[size])
        if other != ABSENT:
            relation = mix(mix(_STEM, 0), _hash_letters(letters, size, length))
            count = _add_relative(relatives, other, relation, out, count)
            break
    return count
