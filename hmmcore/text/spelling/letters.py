"""A word's letters, case and shape."""

import functools
import unicodedata
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, inlined, int64, kernel
from hmmcore.kernels.hashing import hash_bytes, mix
from hmmcore.kernels.vocabulary import END, spans_of

# Of a longer word only the two ends are read, half of this many bytes each.
MAX_LETTERS = 96
# No script past these code points has case.
_TABLE_SIZE = 0x20000

LOWER, CAPITALISED, UPPER, NUMERIC, OTHER = range(5)
#: No word has this case, but a class does: that of the first three together.
CASELESS = 5
# A class of words is a case, shifted by this, with or without an ending in the bits below.
CASE_SHIFT = 24
# Which words are frequent is not known until all are counted, but in any language most of them are
# short. So the wider contexts are counted for words of up to this many letters.
SHORT = 6
LONG = 4095
_SHORTEST_NAME = 3
_SMALL, _CAPITAL, _DIGIT = ord("a"), ord("A"), ord("0")
#: Unicode's categories of punctuation and symbols. Quotation marks, which have four, are `Pq`.
MARKS = ("Pq", "Pc", "Pd", "Ps", "Pe", "Po", "Sm", "Sc", "Sk", "So")
NO_MARK = -1
_QUOTES = "\"'`´«»‘’‚‛“”„‟‹›「」『』〝〞〟＂＇"
# Elsewhere, nearly all that is neither a letter nor a digit is a picture.
_MIXED_BLOCKS = (slice(0x3100), slice(0xFE00, 0x10000))


@functools.cache
def _alphabet() -> I32:
    """(code points, 3): each one's lower case, its kind, and its place in MARKS or NO_MARK.

    A kind is `a`, `A`, `0` or the code point itself.
    """
    points = np.arange(_TABLE_SIZE, dtype=np.int32)
    characters = points.view("U1")
    table = np.stack([points, points, np.full_like(points, MARKS.index("So"))], axis=1)
    capitals = np.flatnonzero(np.strings.isupper(characters))
    table[np.strings.isalpha(characters), 1] = _SMALL
    table[np.strings.isdigit(characters), 1] = _DIGIT
    table[capitals, 1] = _CAPITAL
    table[capitals, 0] = [ord(chr(point).lower()[0]) for point in capitals.tolist()]
    table[np.isin(table[:, 1], (_SMALL, _CAPITAL, _DIGIT)), 2] = NO_MARK
    others = [n for block in _MIXED_BLOCKS for n in points[block][table[block, 2] >= 0].tolist()]
    table[others, 2] = [_mark(chr(point)) for point in others]
    return table


def _mark(character: str) -> int:
    category = unicodedata.category(character)
    category = "Pq" if character in _QUOTES or category in ("Pi", "Pf") else category
    return MARKS.index(category) if category in MARKS else NO_MARK


class Letters(NamedTuple):
    """Room to spell one word out.

    Attributes:
        alphabet: see `_alphabet`.
        lower: the word's code points in lower case.
        heads: `heads[n]` is the hash of the first n of them.
    """

    alphabet: I32
    lower: I64
    heads: I64

    @classmethod
    def new(cls) -> Letters:
        room = MAX_LETTERS + 2
        return cls(_alphabet(), np.zeros(room, np.int64), np.zeros(room, np.int64))


class Spelling(NamedTuple):
    """What `spell` found.

    Attributes:
        start, end: where the word is in the packed text.
        length: how many letters are in `Letters`.
        exact: the hash of the word as spelled.
        folded: the hash of the word in lower case.
        case: LOWER, CAPITALISED, UPPER, NUMERIC or OTHER.
        shape: the hash of the kinds of its letters, with runs collapsed: `Aa-0` for `Apollo-11`.
    """

    start: int
    end: int
    length: int
    exact: int
    folded: int
    case: int
    shape: int


@inlined
def code_point(text: U8, at: int) -> tuple[int, int]:
    """The code point that starts at `at`, and where the next one starts."""
    point = int64(text[at])
    at += 1
    if point >= 0x80:
        point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
        while text[at] & 0xC0 == 0x80:
            point = (point << 6 | (text[at] & 0x3F)) & 0x1FFFFF
            at += 1
    return point, at


@inlined
def traits_of(point: int, letters: Letters) -> tuple[int, int]:
    """A character's kind, and its place in MARKS or NO_MARK."""
    if point >= _TABLE_SIZE:
        return _SMALL, NO_MARK
    return int64(letters.alphabet[point, 1]), int64(letters.alphabet[point, 2])


@inlined
def spell(text: U8, start: int, letters: Letters) -> Spelling:
    """Read the packed word at `start` into `letters`."""
    end = start
    while text[end] != END:
        end += 1
    return spell_part(text, start, end, letters)


@inlined
def name_end(text: U8, word: Spelling, letters: Letters) -> int:
    """Where the digits start, in a word of three letters or more and then digits. Else 0."""
    end, length = word.end, word.length
    while length and _DIGIT <= text[end - 1] <= _DIGIT + 9:
        end, length = end - 1, length - 1
    if end == word.end or length < _SHORTEST_NAME:
        return 0
    for at in range(length):
        if traits_of(letters.lower[at], letters)[0] != _SMALL:
            return 0
    return end


@inlined
def spell_part(text: U8, start: int, end: int, letters: Letters) -> Spelling:
    length = shape = last_kind = capitals = smalls = digits = folded = 0
    opens_with_capital = False
    at = start
    while at < end:
        if at - start >= MAX_LETTERS // 2 and end - at > MAX_LETTERS // 2:
            at = end - MAX_LETTERS // 2
            while text[at] & 0xC0 == 0x80:
                at += 1
            continue
        lower, at = code_point(text, at)
        kind = _SMALL
        if lower < _TABLE_SIZE:
            lower, kind = letters.alphabet[lower, 0], letters.alphabet[lower, 1]
        shape = mix(shape, kind) if kind != last_kind else shape
        last_kind = kind
        opens_with_capital |= (kind == _CAPITAL) & (length == 0)
        capitals += kind == _CAPITAL
        smalls += kind == _SMALL
        digits += kind == _DIGIT
        letters.lower[length] = lower
        length += 1
        folded = mix(folded, lower)
        letters.heads[length] = folded
    if capitals > 1 and smalls == 0:
        case = UPPER
    elif opens_with_capital:
        case = CAPITALISED
    else:
        case = NUMERIC if digits else LOWER if smalls else OTHER
    return Spelling(start, end, length, hash_bytes(text, start, end), folded, case, shape)


@inlined
def hash_letters(letters: Letters, start: int, end: int) -> int:
    state = 0
    for position in range(start, end):
        state = mix(state, letters.lower[position])
    return state


@inlined
def class_of(word: Spelling, letters: Letters, case: int) -> int:
    """A number for a case and the word's last letter. All numbers have the same."""
    last = letters.lower[word.length - 1] if word.length and word.case != NUMERIC else _DIGIT
    return case << CASE_SHIFT | int64(last) + 1


@inlined
def mark_of(word: Spelling, letters: Letters) -> int:
    """For a word with no letter and no digit, its first character's place in MARKS."""
    if word.case != OTHER or word.length == 0:
        return NO_MARK
    for at in range(word.length):
        if letters.alphabet[letters.lower[at], 1] == _SMALL:  # One capital after marks, as in `-A`.
            return NO_MARK
    return int64(letters.alphabet[letters.lower[0], 2])


@inlined
def code_of(word: Spelling) -> int:
    """A short word's name in the pair counts: a hash below LONG. Any other word's is LONG."""
    return (word.folded & 0xFFFFFFFF) * LONG >> 32 if word.length <= SHORT else LONG


class Keys(NamedTuple):
    """For each of some words, fields of its `Spelling`, its `class_of`, `code_of` and `mark_of`."""

    exact: I64
    folded: I64
    case: I64
    word_class: I64
    code: I64
    mark: I64


@kernel
def _spell_all(text: U8, letters: Letters, keys: Keys) -> None:
    start = 0
    for number in range(len(keys.exact)):
        word = spell(text, start, letters)
        keys.exact[number] = word.exact
        keys.folded[number] = word.folded
        keys.case[number] = word.case
        keys.word_class[number] = class_of(word, letters, word.case)
        keys.code[number] = code_of(word)
        keys.mark[number] = mark_of(word, letters)
        start = word.end + 1


@inlined
def ending_key(text: U8, start: int, end: int, length: int) -> int:
    """The hash of the last `length` letters, as spelled, of the word between two offsets."""
    at = end
    while at > start and length > 0:
        at -= 1
        length -= text[at] & 0xC0 != 0x80
    return hash_bytes(text, at, end)


@kernel
def _hash_endings(text: U8, spans: I32, length: int, out: I64) -> None:
    for number in range(len(out)):
        out[number] = ending_key(text, int64(spans[number, 0]), int64(spans[number, 1]), length)


def ending_keys(packed: bytes, length: int) -> I64:
    keys = np.empty(packed.count(END), np.int64)
    _hash_endings(np.frombuffer(packed, np.uint8), spans_of(packed), length, keys)
    return keys


def keys_of(packed: bytes) -> Keys:
    keys = Keys(*np.empty((len(Keys._fields), packed.count(END)), np.int64))
    _spell_all(np.frombuffer(packed, np.uint8), Letters.new(), keys)
    return keys
