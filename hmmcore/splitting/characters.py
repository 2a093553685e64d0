"""UTF-8 as characters that a reader would see: each one's kind, plain code and place."""

import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, fixed_types, inlined, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.text.spelling.forms import INVISIBLE, variants

#: Scripts that are written without spaces, by the first word of their letters' Unicode names.
_UNSPACED_SCRIPTS = (
    ("CJK", "IDEOGRAPHIC"),
    *((name,) for name in ("HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")),
)
# The order matters: white space, what words between spaces are made of, a kind for each of those
# scripts, and then punctuation and symbols.
SPACE, BREAK, LOWER, UPPER, CASELESS, DIGIT, UNSPACED = range(1, 8)
STOP, CLOSER, SYMBOL, PICTURE = range(15, 19)
# These never reach `Characters`.
_UNSEEN, _LINE_FEED, _NO_BREAK, _COMBINING, _INVISIBLE, _LIGATURE = 0, *range(19, 24)

#: The code of a line break after a hyphen or a letter of a script without spaces. It may be inside
#: a word.
WRAP = 0x0A
_STOPS = ".!?…‼⁇⁈⁉。؟۔।॥։።"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_HYPHEN = ord("-")
_FIRST_FLAG, _LAST_FLAG, _BYTE_ORDER_MARK = 0x1F1E6, 0x1F1FF, 0xFEFF
_PAGE = 128
_KIND_BITS = 8
_CODE_MASK = (1 << 23) - 1
# Each code point's code and kind. A page is filled in when a text first needs it.
_TABLE = np.zeros(0x110000, np.int32)


class Characters(NamedTuple):
    """A text's characters, each with its accents, between two BREAKs.

    A run of white space is one SPACE, or one BREAK if a sentence must end there.

    Attributes:
        codes: the code point in lower case, plus a hash of each accent. Every digit is `0`.
            White space is ` `, or WRAP.
        offsets: where it starts in the UTF-8.
    """

    kinds: U8
    codes: I32
    offsets: I32

    @classmethod
    def new(cls, room: int) -> Characters:
        return cls(np.empty(room, np.uint8), np.empty(room, np.int32), np.empty(room, np.int32))


def characters_of(
    data: bytes,
    sentence_per_line: bool = False,
    cuts: Sequence[int] = (),
    room: Characters | None = None,
) -> Characters:
    """Each of the rising `cuts` is a BREAK, which has no width if no white space is there."""
    text = room or Characters.new(len(data) + len(cuts) + 2)
    array = np.frombuffer(data, np.uint8)
    at, count = 0, 1
    for end in (*cuts, len(data)):
        while True:
            at, count, unseen = _read(array[:end], at, count, _TABLE, sentence_per_line, text)
            if unseen < 0:
                break
            _fill_page(unseen - unseen % _PAGE)
    return Characters(text.kinds[:count], text.codes[:count], text.offsets[:count])


def _fill_page(first: int) -> None:
    page = [chr(point) for point in range(first, first + _PAGE)]
    _TABLE[first : first + _PAGE] = [_code(each) << _KIND_BITS | _kind(each) for each in page]


def character_spans(text: Characters, spans: I32 | I64) -> I64:
    """From spans of bytes. Those that hold no visible character come out empty, or as a space."""
    return (text.offsets[1:].searchsorted(spans) + 1).clip(max=len(text.kinds) - 1)


def _code(character: str) -> int:
    if _kind(character) == _LIGATURE:
        return sum(ord(each) << 7 * n for n, each in enumerate(variants()[ord(character)]))
    character = _lookalike(character)
    if character.isdecimal():
        return ord("0")
    kind = _kind(character)
    if kind in (SPACE, _LINE_FEED, _NO_BREAK, _INVISIBLE):
        return ord(" ")
    parts = unicodedata.normalize("NFD", character.replace("’", "'").replace("İ", "i").lower())
    # A sum is the same for composed and decomposed letters, and for accents in any order.
    accents = parts if kind == _COMBINING else parts[1:]
    base = 0 if kind == _COMBINING else ord(parts[0])
    return base + sum(zlib.crc32(accent.encode()) for accent in accents) & _CODE_MASK


def _lookalike(character: str) -> str:
    other = unicodedata.normalize("NFC", variants().get(ord(character), character))
    return other if len(other) == 1 else character


def _kind(character: str) -> int:
    if "\ufb00" <= character <= "\ufb06":
        return _LIGATURE
    if character in INVISIBLE and character != "\u200b":
        return _INVISIBLE
    if character == "\u037e":  # The Greek question mark, whose lookalike is no stop.
        return STOP
    character = _lookalike(character)
    category = unicodedata.category(character)
    if category == "So" and ("\u2600" <= character <= "\u27bf" or character >= "\U0001f000"):
        return PICTURE
    if character == "\n":
        return _LINE_FEED
    if character in "\xa0\u202f":
        return _NO_BREAK
    if category in ("Cc", "Zs", "Zl", "Zp") or character == "\u200b":
        return SPACE
    if category[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff":  # These are skin tones.
        return _COMBINING
    if category[0] == "L":
        for kind, names in enumerate(_UNSPACED_SCRIPTS, UNSPACED):
            if unicodedata.name(character, "").startswith(names):
                return kind
        return LOWER if category == "Ll" else UPPER if category in ("Lu", "Lt") else CASELESS
    if character in RAISED:
        return SYMBOL
    if character in _STOPS:
        return STOP
    if category in ("Pe", "Pi", "Pf") or character in "\"'":  # Any quote closes in some language.
        return CLOSER
    return {"Nd": DIGIT, "Nl": CASELESS, "No": CASELESS, "Cf": _INVISIBLE}.get(category, SYMBOL)


@inlined
def is_wordlike(kind: int) -> bool:
    return (kind >= LOWER) & (kind <= DIGIT)


@inlined
def is_unspaced(kind: int) -> bool:
    return (kind >= UNSPACED) & (kind < STOP)


@inlined
def letters_end(kinds: U8, at: int) -> int:
    while is_wordlike(kinds[at]):
        at += 1
    return at


@fixed_types
@kernel
def _read(
    data: U8, at: int, count: int, table: I32, per_line: bool, text: Characters
) -> tuple[int, int, int]:
    """Go on from byte `at` and character `count`. Returns both, and a point that `table` lacks."""
    kinds, codes, offsets = text
    kinds[0], codes[0], offsets[0] = BREAK, 0x20, 0
    previous, start = item(kinds, count - 1), at
    while at < len(data):
        point = item(data, at)
        following = at + 1
        if point >= 0x80:
            point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
            while following < len(data) and data[following] & 0xC0 == 0x80:
                point = point << 6 | (data[following] & 0x3F)
                following += 1
        entry = item(table, point)
        kind, code = entry & ((1 << _KIND_BITS) - 1), entry >> _KIND_BITS
        if kind >= SYMBOL or kind == _UNSEEN:
            if kind == _UNSEEN:
                return start, count, point
            if kind == _LINE_FEED:
                blank = previous <= BREAK and _has_line_feed(data, offsets[count - 1], at)
                kind = BREAK if per_line or blank else SPACE
                if _may_wrap(text, count - 1, data, at):
                    code = WRAP
                elif previous == SPACE and _may_wrap(
                    text, count - 2, data, item(offsets, count - 1)
                ):
                    codes[count - 1] = WRAP
            elif kind == _NO_BREAK:
                in_number = following < len(data) and 0x30 <= data[following] <= 0x39
                kind = DIGIT if previous == DIGIT and in_number else SPACE
            elif kind == _LIGATURE:  # All its letters but the last have no width.
                kind = LOWER
                while code >> 7:
                    kinds[count], codes[count], offsets[count] = kind, code & 0x7F, start
                    count, code, start = count + 1, code >> 7, at
            elif previous > BREAK and (kind > PICTURE or _extends(text, count, data, at, point)):
                codes[count - 1] = codes[count - 1] + code * (kind != _INVISIBLE) & _CODE_MASK
                at = start = following
                continue
            elif kind == _INVISIBLE and point != _BYTE_ORDER_MARK:  # It goes with what follows.
                at = following
                continue
            elif kind > PICTURE:
                kind = SPACE if kind == _INVISIBLE else SYMBOL
        if max(kind, previous) <= BREAK:
            previous = kinds[count - 1] = max(kind, previous)
        else:
            put(kinds, count, kind)
            put(codes, count, code)
            put(offsets, count, start)
            count, previous = count + 1, kind
        at = start = following
    if previous > BREAK:
        codes[count], offsets[count] = 0x20, at
        count += 1
    kinds[count - 1] = BREAK
    return at, count, -1


@inlined
def _has_line_feed(data: U8, start: int, end: int) -> bool:
    while end > start and data[end - 1] != 0x0A:
        end -= 1
    return end > start


@inlined
def _may_wrap(text: Characters, at: int, data: U8, end: int) -> bool:
    """For a character that ends at that byte, perhaps with a soft hyphen."""
    is_soft = (
        is_wordlike(text.kinds[at]) and end > 1 and data[end - 1] == 0xAD and data[end - 2] == 0xC2
    )
    return is_soft | is_unspaced(text.kinds[at]) | bool(text.codes[at] == _HYPHEN)


@inlined
def _extends(text: Characters, count: int, data: U8, at: int, point: int) -> bool:
    """U+200D makes one picture of two, and two regional letters are one flag."""
    if _FIRST_FLAG <= point <= _LAST_FLAG:
        return bool(_FIRST_FLAG <= text.codes[count - 1] <= _LAST_FLAG)
    joined = at >= 3 and data[at - 1] == 0x8D and data[at - 2] == 0x80 and data[at - 3] == 0xE2
    return joined and bool(text.kinds[count - 1] >= SYMBOL)
