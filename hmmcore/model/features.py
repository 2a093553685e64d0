"""The features from which a word's tag is guessed: its spelling, and the tags of related forms."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I64, U8, U16, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, chained_index_of, expect, find, mix
from hmmcore.model.parts.tagging import NO_TAG, Lexicon
from hmmcore.text.spelling.letters import Keys, Letters, Spelling, hash_letters, spell

MAX_FEATURES = 48
# Only this many of the most frequent words serve as other words' relatives.
MAX_RELATIVES = 100_000
_LONGEST_ENDING, _LONGEST_BEGINNING, _MOST_TRIPLES = 5, 3, 16
# A word is read as a stem of at least this many letters and an ending of at most this many.
_SHORTEST_STEM, _LONGEST_INFLECTION = 3, 4
_BIAS, _SHAPE, _ENDING, _BEGINNING, _TRIPLE, _PART = (kind << 56 for kind in range(1, 7))
_CASING, _FIRST_PART, _LAST_PART, _STEM, _SIBLING = (kind << 56 for kind in range(7, 12))
_HYPHEN, _SPACE = ord("-"), ord(" ")


class Relatives(NamedTuple):
    """The words of training, as evidence about other words.

    Attributes:
        by_folded: finds a word's most frequent casing.
        next_casing: (words,), the next most frequent, or ABSENT.
        by_stem: finds the row of `stems` for the most frequent word that has a stem.
        next_stem: (stems,), the row of the next most frequent, or ABSENT.
        stems: (stems, 2), a word and the hash of its ending after the stem.
        usual: (words, 2), see `Lexicon`.
    """

    keys: Keys
    by_folded: I64
    next_casing: I64
    by_stem: I64
    next_stem: I64
    stems: I64
    usual: U16

    @classmethod
    def of(cls, lexicon: Lexicon, keys: Keys) -> "Relatives":
        count = min(len(keys.exact), MAX_RELATIVES)
        by_folded, next_casing = chained_index_of(keys.folded[:count])
        hashes = np.empty(count * _LONGEST_INFLECTION, np.int64)
        stems = np.empty((len(hashes), 2), np.int64)
        text = np.frombuffer(lexicon.words, np.uint8)
        size = _list_stems(text, count, Letters.new(), by_folded, hashes, stems)
        by_stem, next_stem = chained_index_of(hashes[:size])
        keys = Keys(*(field[: max(count, 1)].copy() for field in keys))
        return cls(keys, by_folded, next_casing, by_stem, next_stem, stems[:size], lexicon.usual)


@inlined
def _shortest_stem(word: Spelling) -> int:
    return max(word.length - _LONGEST_INFLECTION, _SHORTEST_STEM)


@kernel
def _list_stems(
    text: U8, count: int, letters: Letters, by_folded: I64, hashes: I64, stems: I64
) -> int:
    at = size = 0
    for number in range(count):
        word = spell(text, at, letters)
        at = word.end + 1
        if find(by_folded, word.folded) == number:
            for length in range(_shortest_stem(word), word.length):
                hashes[size] = letters.heads[length]
                stems[size, 0], stems[size, 1] = number, hash_letters(letters, length, word.length)
                size += 1
    return size


@inlined
def feature_key(feature: int) -> int:
    """What a feature is looked up by. Only its low 32 bits are stored."""
    return mix(0, feature << 32 >> 32)


@inlined
def _add_relative(relatives: Relatives, word: int, relation: int, out: I64, count: int) -> int:
    if word != ABSENT:
        first, second = relatives.usual[word, 0], relatives.usual[word, 1]
        out[count], out[count + 1] = mix(relation, first), mix(relation, second + (1 << 16))
        count += 1 + (second != NO_TAG)
    return count


@inlined
def _add_spelling(word: Spelling, letters: Letters, out: I64) -> int:
    lower, length = letters.lower, word.length
    out[0], out[1] = mix(_BIAS, 0), mix(_SHAPE, word.shape)
    count, ending = 2, _ENDING
    for size in range(1, min(length, _LONGEST_ENDING) + 1):
        ending = mix(ending, lower[length - size])
        out[count] = ending
        count += 1
    for size in range(1, min(length, _LONGEST_BEGINNING) + 1):
        out[count] = mix(_BEGINNING, letters.heads[size])
        count += 1
    for at in range(max(length - 3 - _MOST_TRIPLES, 1), length - 3):
        out[count] = mix(mix(_TRIPLE, lower[at] << 21 | lower[at + 1]), lower[at + 2])
        count += 1
    return count


@inlined
def _add_parts(word: Spelling, letters: Letters, relatives: Relatives, out: I64, count: int) -> int:
    first = last = 0
    for at in range(1, word.length - 1):
        if letters.lower[at] == _HYPHEN or letters.lower[at] == _SPACE:
            first, last = first or at, at
    if first:
        head, tail = letters.heads[first], hash_letters(letters, last + 1, word.length)
        out[count], out[count + 1] = mix(_PART, head), mix(_PART, tail)
        count += 2
        count = _add_relative(relatives, find(relatives.by_folded, head), _FIRST_PART, out, count)
        count = _add_relative(relatives, find(relatives.by_folded, tail), _LAST_PART, out, count)
    return count


@inlined
def _add_sibling(
    word: Spelling, letters: Letters, relatives: Relatives, out: I64, count: int
) -> int:
    """The word that shares the longest stem: `galvanizes` for `galvanized`, or for `galvanize`."""
    for length in range(word.length, _shortest_stem(word) - 1, -1):
        stem = find(relatives.by_stem, letters.heads[length])
        if stem != ABSENT and relatives.keys.folded[relatives.stems[stem, 0]] == word.folded:
            stem = relatives.next_stem[stem]
        if stem != ABSENT:
            other, its_ending = relatives.stems[stem, 0], relatives.stems[stem, 1]
            relation = mix(_SIBLING, hash_letters(letters, length, word.length))
            count = _add_relative(relatives, other, relation, out, count)
            count = _add_relative(relatives, other, mix(relation, its_ending), out, count)
            cases = word.case << 8 | relatives.keys.case[other]
            out[count] = mix(_SIBLING | cases << 16, relatives.usual[other, 0])
            return count + 1
    return count


@inlined
def other_casing(word: Spelling, relatives: Relatives) -> int:
    """The most frequent word that differs from this one in case alone, or ABSENT."""
    other = find(relatives.by_folded, word.folded)
    if other != ABSENT and relatives.keys.exact[other] == word.exact:
        other = relatives.next_casing[other]
    return other


@inlined
def features_of(word: Spelling, letters: Letters, relatives: Relatives, out: I64) -> int:
    """Write the word's feature hashes to `out` and return how many. None reads its own tags."""
    for length in range(_shortest_stem(word), word.length + 1):
        expect(relatives.by_folded, letters.heads[length])
        expect(relatives.by_stem, letters.heads[length])
    count = _add_spelling(word, letters, out)
    other = other_casing(word, relatives)
    relation = mix(_CASING, word.case << 8 | relatives.keys.case[other])
    count = _add_relative(relatives, other, relation, out, count)
    for length in range(word.length - 1, _shortest_stem(word) - 1, -1):
        other = find(relatives.by_folded, letters.heads[length])
        if other != ABSENT:
            relation = mix(_STEM, hash_letters(letters, length, word.length))
            count = _add_relative(relatives, other, relation, out, count)
            break
    count = _add_parts(word, letters, relatives, out, count)
    return _add_sibling(word, letters, relatives, out, count)
