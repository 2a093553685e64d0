"""The forms in which packed words are counted and looked up."""

import functools
import re
import unicodedata
from collections.abc import Mapping

#: Characters that change nothing of a word: the soft hyphen, direction marks, byte-order marks and
#: selectors of a glyph.
INVISIBLE = (
    "\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062"
    "\u2063\u2064\u2066\u2067\u2068\u2069\ufeff" + "".join(map(chr, range(0xFE00, 0xFE10)))
)
# Ligatures, the presentation forms of Hebrew and Arabic, and full and half widths.
_GLYPHS = (range(0xFB00, 0xFDF0), range(0xFE70, 0xFEFD), range(0xFF01, 0xFFEF))
_LOOKALIKES = {"´": "'", "ʼ": "'", "′": "'", "‐": "-", "‑": "-", "ĳ": "ij", "Ĳ": "IJ"}
# What a packed word ends with, once it is decoded.
_END = "\udcff"
# Latin, Greek and Cyrillic have no use for a joiner, and nor has the edge of a word.
_IDLE_JOINERS = re.compile(
    f"(?<![^\0-\u052f\u1e00-\u1fff\u2010-\u2027{_END}])[\u200c\u200d]+|(?<![\u200c\u200d])[\u200c\u200d]+(?={_END})"
)
_EMPTY = re.compile(f"(?<![^{_END}])(?={_END})")
# Capitals lose these.
_LOST = str.maketrans("άέήίόύώΐΰςı", "αεηιουωϊϋσi") | {ord("ß"): "ss"}
# A corpus has `ı` and `i` as two letters if it has this many of the first for each of the second.
_DOTLESS_SHARE = 0.05


@functools.cache
def variants() -> Mapping[int, str]:
    """The characters that stand for others, or for nothing."""
    glyphs = {chr(n): unicodedata.normalize("NFKC", chr(n)) for block in _GLYPHS for n in block}
    glyphs = {old: new for old, new in glyphs.items() if old != new and " " not in new}
    return str.maketrans(glyphs | _LOOKALIKES | dict.fromkeys(INVISIBLE, ""))


@functools.cache
def _any_variant() -> re.Pattern[str]:
    return re.compile(f"[{INVISIBLE}{''.join(_LOOKALIKES)}\u200c\u200d\ufb00-\uffee]")


def _decoded(packed: bytes) -> str:
    return packed.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_ascii(packed: bytes) -> bool:
    return packed.replace(b"\xff", b"").isascii()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def counted(packed: bytes) -> bytes:
    """As counts have them: accents composed, apostrophes straight."""
    return packed if _is_ascii(packed) else _encoded(_composed(_decoded(packed)))


def plain(packed: bytes) -> bytes:
    """As models have them: `counted`, and without `variants`."""
    if _is_ascii(packed):
        return packed
    text = _decoded(packed)
    if _any_variant().search(text):
        text = _any_variant().sub(lambda found: found[0].translate(variants()), text)
        text = _EMPTY.sub("\u200b", _IDLE_JOINERS.sub("", text))
    return _encoded(_composed(text))


def is_dotless(packed: bytes) -> bool:
    """Whether these words are of a language in which a small `I` is `ı`."""
    return packed.count("ı".encode()) > _DOTLESS_SHARE * (packed.count(b"i") + 100)


def small(packed: bytes, dotless: bool) -> bytes:
    text = _decoded(packed)
    return _encoded((text.replace("I", "ı") if dotless else text).lower().replace("i\u0307", "i"))


def is_blurred(packed: bytes) -> bool:
    """Whether more than a few of these words change when they are `blurred`."""
    return sum(packed.count(chr(each).encode()) for each in _LOST) > packed.count(b"\xff") // 500


def blurred(packed: bytes) -> bytes:
    """Small words without what their capitals may not show, such as a Greek accent."""
    return _encoded(_decoded(packed).translate(_LOST))
