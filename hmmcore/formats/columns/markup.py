"""The lines of a `columns` file that hold no word: blank ones, comments and SGML tags."""

from collections.abc import Iterable

from hmmcore.formats.parsing.scanning import SPACE, TAB, find, has_prefix, trim, word_end
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import U8, inlined, int64, kernel
from hmmcore.kernels.hashing import eight_bytes

#: A row, a line that ends a sentence, and one that only passes through.
WORDS, BOUNDARY, ASIDE = range(3)
DOCUMENT_START = b"-DOCSTART-"

_DOCUMENT_START = as_array(DOCUMENT_START)
_HYPHEN, _PERCENT, _LESS, _MORE, _SLASH, _BANG, _QUESTION, _SMALL_A, _SMALL_Z = b"-%<>/!?az"
# The elements that no sentence reaches across, as `eight_bytes` reads their names.
_BLOCKS = tuple(int.from_bytes(name, "little") for name in (b"s", b"p", b"doc", b"text"))


def kind_of(line: str) -> int:
    return _kind_of(as_array(line.encode()))


def word_lines(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if kind_of(line) == WORDS]


@inlined
def _is_document_start(data: U8, start: int, end: int) -> bool:
    if not has_prefix(data, start, end, _DOCUMENT_START):
        return False
    return word_end(data, start, end) == start + len(_DOCUMENT_START)


@inlined
def line_kind(data: U8, start: int, end: int) -> int:
    """For a trimmed line. With a tab in it, `<s>` or `%%` is a word."""
    if start == end:
        return BOUNDARY
    first = data[start]
    if first == _HYPHEN:
        return BOUNDARY if _is_document_start(data, start, end) else WORDS
    if first not in (_PERCENT, _LESS) or end - start < 2 or find(data, start, end, TAB) < end:
        return WORDS
    if first == _PERCENT:
        return ASIDE if data[start + 1] == _PERCENT else WORDS
    if data[end - 1] != _MORE:
        return WORDS
    name = start + 1 + int64(data[start + 1] == _SLASH)
    if not (_SMALL_A <= data[name] | 0x20 <= _SMALL_Z or data[name] in (_BANG, _QUESTION)):
        return WORDS
    length = find(data, name, end - 1, SPACE) - name
    return BOUNDARY if eight_bytes(data, name, length) in _BLOCKS else ASIDE


@kernel
def _kind_of(line: U8) -> int:
    start, end = trim(line, 0, len(line))
    return line_kind(line, start, end)
