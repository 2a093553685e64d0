"""What the first sentence of a `columns` file says about all of its rows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hmmcore.formats.columns.markup import BOUNDARY, WORDS, kind_of
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.formats.parsing.overwriting import Claim

_WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform", "text")
_PLAIN_NAMES = ("tag", "tags", "pos", "postag", "postags")
_TAG_SETS, _LABEL_NAMES = ("upos", "xpos"), ("label", "labels")
_TAG_NAMES = (*_PLAIN_NAMES, *_TAG_SETS, *_LABEL_NAMES)
SETTLING_ROWS = 60
_OTHER_NAMES = {"lemma": "lemmas"}
# A comma or semicolon within or just after the first word, and later a letter, unlike in 1,000.
_DELIMITED = re.compile(r"(?=[^\t]*$)\S[^\s,;]*[,;][^A-Za-z]*[A-Za-z].*")
_ALIGNED = re.compile(r"[^\t]+\t+[^\t]+[ \t]*")


class Row(NamedTuple):
    offset: int
    text: str

    @property
    def fields(self) -> list[str]:
        if "\t" in self.text:
            return [field.strip(" ") for field in self.text.split("\t")]
        return [field for field in self.text.split(" ") if field]


class Layout(NamedTuple):
    """The shape of one file.

    Attributes:
        body: the offset of the first row after the header.
        names: the header's column names, in lower case and without punctuation.
        width: the usual number of columns. With 1, a space is part of the word.
        tabbed: whether tabs are the usual separator.
        aligned: whether as many tabs as it takes line the tags up, as in TnT's files.
        lemma: where there is no header, the column that evidently holds lemmas.
    """

    body: int = 0
    names: tuple[str, ...] = ()
    width: int = 1
    tabbed: bool = False
    aligned: bool = False
    lemma: int | None = None

    @property
    def word_index(self) -> int:
        return next((self.names.index(name) for name in _WORD_NAMES if name in self.names), 0)

    @property
    def tag_sets(self) -> list[str]:
        """The header's names that say which tag set a column holds."""
        return [name for name in self.names if name in _TAG_SETS]

    def tag_index(self, wanted: str, any_set: bool) -> int:
        """The column that the header names, else a new one. With no header, the second.

        Unless `any_set` will do, `upos` does not stand in for `xpos`, nor the other way round.
        """
        others = _TAG_NAMES if any_set or not self.tag_sets else _PLAIN_NAMES
        named = (self.names.index(name) for name in (wanted, *others) if name in self.names)
        return next(named, len(self.names) or 1)

    def layer_index(self, layer: str) -> int | None:
        names = (name for name in (layer, _OTHER_NAMES.get(layer)) if name in self.names)
        return next(map(self.names.index, names), self.lemma if layer == "lemma" else None)

    def claim(self, index: int, wanted: str, numbered: bool) -> Claim:
        """What the header says of a column, or the user by giving its number."""
        if index >= len(self.names) or not self.names[index]:
            return Claim.TAGS if numbered and index < self.width else Claim.NOTHING
        name = self.names[index]
        if name not in (wanted, *_TAG_NAMES) or (name in _LABEL_NAMES and not numbered):
            return Claim.OTHER_DATA
        # Beside a `text`, these may be its topics.
        if name in ("tag", "tags") and self.names[self.word_index] == "text" and not numbered:
            return Claim.NOTHING
        return Claim.TAGS


def first_sentence(head: bytes) -> tuple[Row | None, list[Row], bool]:
    """The header row if there is one, the first sentence's rows, and whether its end was seen."""
    header = None
    rows: list[Row] = []
    for row in _rows(head):
        kind = kind_of(row.text)
        if kind != WORDS:
            if rows and kind == BOUNDARY:
                return header, rows, True
        elif not header and not rows and is_header(row):
            header = row
        else:
            rows.append(row)
    return header, rows, False


def layout_of(header: Row | None, rows: list[Row], head: bytes) -> Layout:
    """Raises a Fault for tables that would otherwise be misread."""
    if not rows:
        return Layout(len(head), _names(header)) if header else Layout()
    _refuse_exports(rows)
    widths = Counter(len(row.fields) for row in rows)
    width = min(widths, key=lambda width: (-widths[width], width))
    tabbed = 2 * sum("\t" in row.text for row in rows) >= len(rows)
    if header:
        return Layout(rows[0].offset, _names(header), width, tabbed)
    numbered = all(row.fields[0] == str(number) for number, row in enumerate(rows, 1))
    if numbered and width > 2 and (len(rows) > 1 or width > 7):
        raise Fault(
            rows[0].offset,
            "the first column numbers the words. Add a header row that names the columns, "
            "such as 'id word tag', or save the file as ten tab-separated CoNLL-U columns.",
        )
    pairs = all(_ALIGNED.fullmatch(row.text) for row in rows)
    gaps = {row.text.rstrip(" \t").count("\t") for row in rows}
    # The same gap in every row is an empty column.
    if pairs and len(gaps) > 1:
        return Layout(0, (), 2, True, True)
    return Layout(0, (), width, tabbed, lemma=lemma_index(rows, width))


def first_rows(head: bytes) -> list[Row]:
    """As many rows of words as settle which column has the lemmas, if the head has them."""
    return list(islice((row for row in _rows(head) if kind_of(row.text) == WORDS), SETTLING_ROWS))


def lemma_index(rows: list[Row], width: int) -> int | None:
    """Most lemmas begin as their words do. Tags of marks do too, so those rows have no say."""
    lists = [[each.lower() for each in row.fields] for row in rows if len(row.fields) == width]
    lists, found = [each for each in lists if each[0][:1].isalpha()], []
    for index in range(1, width if width > 2 else 0):
        alike = sum(each[index][:2] in (each[0][:2], "<u") for each in lists)
        is_confidence = all(each[index] in ("known", "unknown") for each in lists)
        if 2 * alike >= len(lists) + (index == 1) and not is_confidence:
            found.append(index)
    # Another column may have the words in small letters.
    return min(found, key=lambda n: all(each[n] == each[0] for each in lists), default=None)


def _rows(head: bytes) -> Iterator[Row]:
    for line in re.finditer(rb"([^\n]*)\n", head):
        yield Row(line.start(), line[1].decode(errors="replace").lstrip("\ufeff").rstrip("\r"))


def _names(row: Row) -> tuple[str, ...]:
    fields = Row(row.offset, row.text.rstrip(" \t")).fields
    return tuple(re.sub(r"[\W_]", "", field.lower()) for field in fields)


def is_header(row: Row) -> bool:
    names = set(_names(row))
    return bool(names.intersection(_WORD_NAMES) and names.intersection((*_TAG_NAMES, "lemma")))


def _refuse_exports(rows: list[Row]) -> None:
    delimited = [row for row in rows if _DELIMITED.fullmatch(row.text)]
    if 2 * len(delimited) > len(rows):
        raise Fault(
            delimited[0].offset,
            f"{quoted(delimited[0].text)} looks like a comma- or semicolon-separated export. "
            "Save the file with tabs between the columns.",
        )
    if len(rows) > 1 and all(re.match(r'"[^\t]+"\t', row.text) for row in rows):
        raise Fault(
            rows[0].offset,
            "every word is in quotation marks, as in a spreadsheet's export. "
            "Save the file with tabs between the columns and no quoting.",
        )
