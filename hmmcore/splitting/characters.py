"""UTF-8 as characters that a reader would see: each one's kind, plain code and place."""

import unicodedata
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, U8, inlined, int64, kernel

# The order matters: white space, then what words are made of, then punctuation and symbols.
SPACE, BREAK = 1, 2
LOWER, UPPER, CASELESS, UNSPACED, DIGIT = range(3, 8)
STOP, CLOSER, SYMBOL = range(8, 11)
# These never reach `Characters`.
_UNSEEN, _LINE_FEED, _NO_BREAK, _COMBINING, _INVISIBLE = 0, 11, 12, 13, 14

#: A line that ends with a stop after this many small letters always ends a sentence: no
#: abbreviation is so long. That lets a file with no blank lines be cut without a model.
LONG_WORD = 10

_STOPS = ".!?…‼⁇⁈⁉。．！？؟۔।॥։።"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_PAGE = 128
_KIND_BITS = 8
# Each code point's plain code and kind. A page is filled in when a text first needs it.
_TABLE = np.zeros(0x110000, np.int32)


class Characters(NamedTuple):
    """A text's characters, each with its accents, and then one BREAK.

    Attributes:
        codes: the code point in lower case and without accents. Every digit is `0`.
        offsets: where it starts in the UTF-8.
    """

    kinds: U8
    codes: I32
    offsets: I32


def characters_of(data: bytes, sentence_per_line: bool = False) -> Characters:
    room = len(data) + 1
    text = Characters(np.empty(room, np.uint8), np.empty(room, np.int32), np.empty(room, np.int32))
    array = np.frombuffer(data, np.uint8)
    at = count = 0
    while True:
        at, count, unseen = _read(array, at, count, _TABLE, sentence_per_line, text)
        if unseen < 0:
            return Characters(text.kinds[:count], text.codes[:count], text.offsets[:count])
        first = unseen - unseen % _PAGE
        page = [chr(point) for point in range(first, first + _PAGE)]
        _TABLE[first : first + _PAGE] = [_code(each) << _KIND_BITS | _kind(each) for each in page]


def _code(character: str) -> int:
    if character.isdecimal():
        return ord("0")
    parts = unicodedata.normalize("NFD", character.replace("’", "'").lower())
    return ord(parts[0] if all(map(unicodedata.combining, parts[1:])) else character)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character == "\n":
        return _LINE_FEED
    if character in "\xa0\u202f":
        return _NO_BREAK
    if category in ("Cc", "Zs", "Zl", "Zp") or character in "\u200b\ufeff":
        return SPACE
    if category[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff":  # These are skin tones.
        return _COMBINING
    if category[0] == "L":
        if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            return UNSPACED
        return LOWER if category == "Ll" else UPPER if category in ("Lu", "Lt") else CASELESS
    if character in _STOPS:
        return STOP
    if category in ("Pe", "Pi", "Pf") or character in "\"'":  # Any quote closes in some language.
        return CLOSER
    return {"Nd": DIGIT, "Nl": CASELESS, "No": CASELESS, "Cf": _INVISIBLE}.get(category, SYMBOL)


@inlined
def is_wordlike(kind: int) -> bool:
    return (kind >= LOWER) & (kind <= DIGIT)


@inlined
def _after_long_word_and_stop(data: U8, line_feed: int) -> bool:
    at = line_feed - 1
    while at >= 0 and (data[at] == 0x20 or data[at] == 0x09 or data[at] == 0x0D):
        at -= 1
    if at < LONG_WORD or not (data[at] == 0x2E or data[at] == 0x21 or data[at] == 0x3F):
        return False
    small = 0
    for before in range(at - LONG_WORD, at):
        small += (data[before] >= 0x80) | ((data[before] >= 0x61) & (data[before] <= 0x7A))
    return small == LONG_WORD


@kernel
def _read(
    data: U8, at: int, count: int, table: I32, per_line: bool, text: Characters
) -> tuple[int, int, int]:
    """Go on from byte `at` and character `count`. Returns both, and a point that `table` lacks."""
    kinds, codes, offsets = text
    while at < len(data):
        point = int64(data[at])
        following = at + 1
        if point >= 0x80:
            point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
            while following < len(data) and data[following] & 0xC0 == 0x80:
                point = point << 6 | (data[following] & 0x3F)
                following += 1
        entry = table[point]
        kind = entry & ((1 << _KIND_BITS) - 1)
        if kind == _UNSEEN:
            return at, count, point
        if kind >= SYMBOL:
            previous = int64(kinds[count - 1]) if count else SPACE
            if kind == _LINE_FEED:
                ends = per_line or _only_space_on_line(kinds, codes, count)
                kind = BREAK if ends or _after_long_word_and_stop(data, at) else SPACE
            elif kind == _NO_BREAK:
                in_number = following < len(data) and 0x30 <= data[following] <= 0x39
                kind = DIGIT if previous == DIGIT and in_number else SPACE
            elif previous > BREAK and (kind != SYMBOL or _follows_joiner(data, at)):
                at = following
                continue
            else:
                kind = SPACE if kind == _INVISIBLE else SYMBOL
        kinds[count], codes[count], offsets[count] = kind, entry >> _KIND_BITS, at
        count += 1
        at = following
    kinds[count], codes[count], offsets[count] = BREAK, 0, at
    return at, count + 1, -1


@inlined
def _only_space_on_line(kinds: U8, codes: I32, count: int) -> bool:
    while count and kinds[count - 1] <= BREAK:
        count -= 1
        if codes[count] == 0x0A:
            return True
    return False


@inlined
def _follows_joiner(data: U8, at: int) -> bool:
    """U+200D makes one picture of two emoji."""
    return at >= 3 and data[at - 1] == 0x8D and data[at - 2] == 0x80 and data[at - 3] == 0xE2
