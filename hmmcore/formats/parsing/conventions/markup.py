"""What holds no word in a corpus: blank lines, comments, rules and SGML tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hmmcore.formats.parsing.scanning import SPACE, TAB, count, find, has_prefix, trim, word_end
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import U8, inlined, int64, kernel
from hmmcore.kernels.hashing import eight_bytes

#: A row, a line that ends a sentence, and one that only passes through.
WORDS, BOUNDARY, ASIDE = range(3)
DOCUMENT_START = b"-DOCSTART-"
#: A line that ends a sentence, less its last blanks: in any file, and among tagged words.
END_LINE = rb"</[Ss](?:entence)?>"
TAGGED_END_LINE = rb"(?:EOS|={5,99})(?![ \r]*\t)|" + END_LINE
_DOCUMENT_START, _EOS = as_array(DOCUMENT_START), as_array(b"EOS")
_HYPHEN, _PERCENT, _LESS, _MORE, _SLASH, _BANG, _QUESTION, _EQUALS = b"-%<>/!?="
_SMALL_A, _SMALL_Z = b"az"
_SHORTEST_RULE = 5
# The elements that no sentence reaches across, as `eight_bytes` reads their names.
_BLOCKS = tuple(int.from_bytes(name, "little") for name in b"s sentence p doc text".split())


class Row(NamedTuple):
    """A line of a file's head."""

    offset: int
    text: str

    @property
    def fields(self) -> list[str]:
        if "\t" in self.text:
            return [field.strip(" ") for field in self.text.split("\t")]
        return [field for field in self.text.split(" ") if field]

    def kind(self, tagged: bool) -> int:
        return _kind_of(as_array(self.text.encode()), tagged and "\t" not in self.text)


def rows_of(head: bytes) -> Iterator[Row]:
    for line in re.finditer(rb"(?m)^([^\n]*)\n", head):
        yield Row(line.start(), line[1].decode(errors="replace").lstrip("\ufeff").rstrip("\r"))


@inlined
def ends_sentence(data: U8, start: int, end: int, tagged: bool) -> bool:
    """For a trimmed line. Only where words are `tagged` can `EOS` or a rule be told from one."""
    if start == end:
        return True
    if data[start] == _HYPHEN and has_prefix(data, start, end, _DOCUMENT_START):
        return word_end(data, start, end) == start + len(_DOCUMENT_START)
    if data[start] == _EQUALS:
        return tagged and count(data, start, end, _EQUALS) == end - start >= _SHORTEST_RULE
    return tagged and end - start == len(_EOS) and has_prefix(data, start, end, _EOS)


@inlined
def element_kind(data: U8, start: int, end: int) -> int:
    """WORDS unless these bytes are an SGML tag."""
    if end - start < 3 or data[start] != _LESS or data[end - 1] != _MORE:
        return WORDS
    name = start + 1 + int64(data[start + 1] == _SLASH)
    if not (_SMALL_A <= data[name] | 0x20 <= _SMALL_Z or data[name] in (_BANG, _QUESTION)):
        return WORDS
    length = find(data, name, end - 1, SPACE) - name
    is_block = length <= 8 and eight_bytes(data, name, length) | 0x20 in _BLOCKS
    return BOUNDARY if is_block else ASIDE


@inlined
def line_kind(data: U8, start: int, end: int, tagged: bool) -> int:
    """For a trimmed line of columns. With a tab in it, `<s>` or `%%` is a word."""
    if ends_sentence(data, start, end, tagged):
        return BOUNDARY
    first = data[start]
    if first not in (_PERCENT, _LESS) or end - start < 2 or find(data, start, end, TAB) < end:
        return WORDS
    if first == _PERCENT:
        return ASIDE if data[start + 1] == _PERCENT else WORDS
    return element_kind(data, start, end)


@kernel
def _kind_of(line: U8, tagged: bool) -> int:
    start, end = trim(line, 0, len(line))
    return line_kind(line, start, end, tagged)
