"""The features from which a word's tag is guessed: its spelling, and the tags of related forms."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I64, U8, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, chained_index_of, expect, find, mix, mixed
from hmmcore.kernels.intrinsics import address_of, prefetch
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
#: The columns of a word: its `Spelling.exact`, the next casing, its *traits* (its case and its two
#: usual tags) and its number. A stem has those of its word, but with `Spelling.folded` and the next
#: stem, and then the hash of the ending after it.
KEY, NEXT, TRAITS, NUMBER, ENDING = range(5)
_WORD_SIZE, _STEM_SIZE = 4, 5


class Relatives(NamedTuple):
    """The words of training, as evidence about other words. Of a chain, the commonest is first.

    Attributes:
        by_folded: finds the row of `words` for a word's first casing.
        by_stem: finds the row of `stems` for the first word that has a stem.
    """

    by_folded: I64
    words: I64
    by_stem: I64
    stems: I64

    @classmethod
    def of(cls, lexicon: Lexicon, keys: Keys) -> Relatives:
        count = min(len(keys.exact), MAX_RELATIVES)
        by_folded, following = chained_index_of(keys.folded[:count])
        first, second = lexicon.usual[:count].T.astype(np.int64)
        traits = keys.case[:count] << 32 | first << 16 | second
        words = np.stack([keys.exact[:count], following, traits, np.arange(count)], axis=1)
        found = np.empty((3, count * _LONGEST_INFLECTION), np.int64)
        text = np.frombuffer(lexicon.words, np.uint8)
        size = _list_stems(text, count, Letters.new(), by_folded, found)
        hashes, owners, endings = found[:, :size]
        by_stem, following = chained_index_of(hashes)
        stems = np.stack([keys.folded[owners], following, traits[owners], owners, endings], axis=1)
        return cls(by_folded, words, by_stem, stems)


@inlined
def case_in(traits: int) -> int:
    return traits >> 32


@inlined
def _shortest_stem(word: Spelling) -> int:
    return max(word.length - _LONGEST_INFLECTION, _SHORTEST_STEM)


@kernel
def _list_stems(text: U8, count: int, letters: Letters, by_folded: I64, out: I64) -> int:
    at = size = 0
    for number in range(count):
        word = spell(text, at, letters)
        at = word.end + 1
        if find(by_folded, word.folded) == number:
            for length in range(_shortest_stem(word), word.length):
                out[0, size], out[1, size] = letters.heads[length], number
                out[2, size] = hash_letters(letters, length, word.length)
                size += 1
    return size


@inlined
def feature_key(feature: int) -> int:
    """What a feature is looked up by. Only its low 32 bits are stored."""
    return mix(0, feature << 32 >> 32)


@inlined
def _add_traits(traits: int, relation: int, out: I64, count: int) -> int:
    first, second = traits >> 16 & 0xFFFF, traits & 0xFFFF
    out[count], out[count + 1] = mix(relation, first), mix(relation, second + (1 << 16))
    return count + 1 + (second != NO_TAG)


@inlined
def _add_relative(relatives: Relatives, word: int, relation: int, out: I64, count: int) -> int:
    if word == ABSENT:
        return count
    return _add_traits(relatives.words[word, TRAITS], relation, out, count)


@inlined
def sibling_of(word: Spelling, stem: int, relatives: Relatives) -> int:
    """The row of `stems` for the commonest other word with a stem of this hash, or ABSENT."""
    row = find(relatives.by_stem, stem)
    if row != ABSENT and relatives.stems[row, KEY] == word.folded:
        row = relatives.stems[row, NEXT]
    return row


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


def part_features(tags: int) -> I64:
    """Those that say that a word's first or last part usually has some tag."""
    return mixed(np.repeat([_FIRST_PART, _LAST_PART], tags), np.tile(np.arange(tags), 2))


@inlined
def _add_sibling(
    word: Spelling, letters: Letters, relatives: Relatives, out: I64, count: int
) -> int:
    """The word that shares the longest stem: `galvanizes` for `galvanized`, or for `galvanize`."""
    for length in range(word.length, _shortest_stem(word) - 1, -1):
        stem = sibling_of(word, letters.heads[length], relatives)
        if stem != ABSENT:
            traits, its_ending = relatives.stems[stem, TRAITS], relatives.stems[stem, ENDING]
            relation = mix(_SIBLING, hash_letters(letters, length, word.length))
            count = _add_traits(traits, relation, out, count)
            count = _add_traits(traits, mix(relation, its_ending), out, count)
            cases = word.case << 8 | case_in(traits)
            out[count] = mix(_SIBLING | cases << 16, traits >> 16 & 0xFFFF)
            return count + 1
    return count


@inlined
def other_casing(word: Spelling, relatives: Relatives) -> int:
    """The most frequent word that differs from this one in case alone, or ABSENT."""
    other = find(relatives.by_folded, word.folded)
    if other != ABSENT and relatives.words[other, KEY] == word.exact:
        other = relatives.words[other, NEXT]
    return other


@inlined
def expect_relatives(word: Spelling, letters: Letters, relatives: Relatives) -> None:
    """Prefetch what finds the word's relatives."""
    for length in range(min(_shortest_stem(word), word.length), word.length + 1):
        expect(relatives.by_folded, letters.heads[length])
        expect(relatives.by_stem, letters.heads[length])


@inlined
def expect_their_facts(word: Spelling, letters: Letters, relatives: Relatives) -> None:
    """Some time after that, prefetch what is known of them."""
    for length in range(min(_shortest_stem(word), word.length), word.length + 1):
        other = find(relatives.by_folded, letters.heads[length])
        stem = find(relatives.by_stem, letters.heads[length])
        prefetch(address_of(relatives.words, other * _WORD_SIZE))
        prefetch(address_of(relatives.stems, stem * _STEM_SIZE))


@inlined
def features_of(word: Spelling, letters: Letters, relatives: Relatives, out: I64) -> int:
    """Write the word's feature hashes to `out` and return how many. None reads its own tags."""
    count = _add_spelling(word, letters, out)
    other = other_casing(word, relatives)
    if other != ABSENT:
        traits = relatives.words[other, TRAITS]
        count = _add_traits(traits, mix(_CASING, word.case << 8 | case_in(traits)), out, count)
    for length in range(word.length - 1, _shortest_stem(word) - 1, -1):
        other = find(relatives.by_folded, letters.heads[length])
        if other != ABSENT:
            relation = mix(_STEM, hash_letters(letters, length, word.length))
            count = _add_relative(relatives, other, relation, out, count)
            break
    count = _add_parts(word, letters, relatives, out, count)
    return _add_sibling(word, letters, relatives, out, count)
