"""What the start of a `columns` file says about all of its rows."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from hmmcore.formats.base import Head
from hmmcore.formats.columns.opening import (
    DECLARATION,
    LABEL_NAMES,
    PLAIN_NAMES,
    TAG_NAMES,
    TAG_SETS,
    WORD_NAMES,
    Opening,
    names_of,
)
from hmmcore.formats.parsing.conventions.markup import WORDS, Row, rows_of
from hmmcore.formats.parsing.conventions.stops import STOP, lacks_breaks
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.formats.parsing.overwriting import Claim

_SETTLING_ROWS, _SURVEYED_ROWS = 60, 3000
# The richest tag sets have about a third as many different tags as words in so many rows.
_MOST_TAGS_PER_WORD = 0.7
_OTHER_NAMES = {"lemma": "lemmas"}
# A comma or semicolon within or just after the first word, and later a letter, unlike in 1,000.
_DELIMITED = re.compile(r"(?=[^\t]*$)\S[^\s,;]*[,;][^A-Za-z]*[A-Za-z].*")
_ALIGNED = re.compile(r"[^\t]+\t+[^\t]+[ \t]*")
_ID = re.compile(r"(.*[\W_])?(\d{1,9})")
_ELEMENT = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?<[A-Za-z][^\t\n]*>\r?$")
_VERTICAL = (".vrt", ".vert")
_CONLL_2009 = ("id", "form", "lemma", "plemma", "pos", "ppos", "feats", "pfeat", "head", "phead")
_CONLL_2009_WIDTH = 12


class Layout(NamedTuple):
    """The shape of one file.

    Attributes:
        body: the offset of the first row after the header.
        names: the header's column names, in lower case and without punctuation.
        width: the usual number of columns. With 1, a space is part of the word.
        tabbed: whether tabs are the usual separator.
        aligned: whether as many tabs as it takes line the tags up, as in TnT's files.
        lemma: where there is no header, the column that evidently holds lemmas.
        declared: whether it is CoNLL-U Plus, which has comments, ranges and empty nodes.
        unbroken: whether sentences are not marked, and so end at stops.
        has_elements: whether SGML tags come before the end of its first sentence.
        escaped: whether it is vertical text, where `&lt;` stands for `<`.
        open_sets: of gold text, the columns that count the words or vary as much as they do.
    """

    body: int = 0
    names: tuple[str, ...] = ()
    width: int = 1
    tabbed: bool = False
    aligned: bool = False
    lemma: int | None = None
    declared: bool = False
    unbroken: bool = False
    has_elements: bool = False
    escaped: bool = False
    open_sets: frozenset[int] = frozenset()

    @property
    def word_index(self) -> int:
        return next((self.names.index(name) for name in WORD_NAMES if name in self.names), 0)

    @property
    def tag_sets(self) -> list[str]:
        """The header's names that say which tag set a column holds."""
        return [name for name in self.names if name in TAG_SETS]

    @property
    def before_word(self) -> bytes:
        """A pattern for a row's first columns."""
        cell = rb"[^\t\n]{1,40}\t" if self.tabbed else rb"[^\s]{1,40} {1,40}"
        return rb"(?:%s){%d}" % (cell, self.word_index)

    @property
    def stop_line(self) -> bytes:
        """As for `lacks_breaks`."""
        gap = b"\t" if self.tabbed or self.width == 1 else b" "
        return rb"\n%s%s(?:%s[^\n]{0,99})?[ \t\r]*\n" % (self.before_word, STOP, gap)

    def instead_of_tags(self, index: int) -> str | None:
        """What a column evidently holds, if that is no tags."""
        if index == self.lemma:
            return "lemmas"
        return "words, lemmas or numbers" if index in self.open_sets else None

    def tag_index(self, wanted: str, any_set: bool) -> int:
        """The column that the header names, else a new one. With no header, the second.

        Unless `any_set` will do, `upos` does not stand in for `xpos`, nor the other way round.
        """
        others = TAG_NAMES if any_set or not self.tag_sets else PLAIN_NAMES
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
        if name not in (wanted, *TAG_NAMES) or (name in LABEL_NAMES and not numbered):
            return Claim.OTHER_DATA
        # Beside a `text`, these may be its topics.
        if name in ("tag", "tags") and self.names[self.word_index] == "text" and not numbered:
            return Claim.NOTHING
        return Claim.TAGS


def layout_of(opening: Opening, head: Head) -> Layout:
    """Raises a Fault for tables that would otherwise be misread."""
    layout = _columns_of(opening, head.data)
    if layout.declared or not opening.rows:
        return layout
    unbroken = lacks_breaks(head.data[layout.body :], layout.stop_line)
    if head.gold:
        layout = layout._replace(open_sets=_open_sets(head.data[layout.body :], layout))
    has_elements = bool(_ELEMENT.search(head.data, 0, opening.rows[-1].offset))
    escaped = has_elements or head.suffix in _VERTICAL
    return layout._replace(unbroken=unbroken, has_elements=has_elements, escaped=escaped)


def _columns_of(opening: Opening, head: bytes) -> Layout:
    header, rows, _ = opening
    names = names_of(header) if header else ()
    body = (rows[0].offset if rows else len(head)) if header else 0
    if header and DECLARATION.match(header.text):
        if "form" not in names:
            raise Fault(header.offset, "global.columns names no FORM. Add the words' column to it.")
        return Layout(body, names, len(names), True, declared=True)
    if not rows:
        return Layout(body, names)
    rows = [row for row in rows if not row.text.startswith("#")] or rows
    _refuse_exports(rows)
    widths = Counter(len(row.fields) for row in rows)
    width = min(widths, key=lambda width: (-widths[width], width))
    tabbed = 2 * sum("\t" in row.text for row in rows) >= len(rows)
    if header:
        return Layout(body, names, width, tabbed)
    if width > 1 and _are_ids([row.fields[0] for row in rows[:_SETTLING_ROWS]], width):
        heads = "".join(cell for row in rows for cell in row.fields[8:10])
        if width >= _CONLL_2009_WIDTH and not heads.strip("_-0123456789"):
            return Layout(0, _CONLL_2009 + ("",) * (width - len(_CONLL_2009)), width, tabbed)
        raise Fault(
            rows[0].offset,
            "the first column numbers the words or their text. Add a header row that names the "
            "columns, such as 'id word tag', or save the file as CoNLL-U's ten columns.",
        )
    pairs = all(_ALIGNED.fullmatch(row.text) for row in rows)
    gaps = {row.text.rstrip(" \t").count("\t") for row in rows}
    # The same gap in every row is an empty column.
    if pairs and len(gaps) > 1:
        return Layout(0, (), 2, True, True)
    settling = islice((row for row in rows_of(head) if row.kind(True) == WORDS), _SETTLING_ROWS)
    return Layout(0, (), width, tabbed, lemma=_lemma_index(list(settling), width))


def _open_sets(body: bytes, layout: Layout) -> frozenset[int]:
    rows = (row.fields for row in islice(rows_of(body), _SURVEYED_ROWS))
    columns = list(zip(*(row for row in rows if len(row) == layout.width), strict=True))
    if len(columns) <= layout.word_index or len(columns[0]) < _SETTLING_ROWS:
        return frozenset()
    most = max(_MOST_TAGS_PER_WORD * len(set(columns[layout.word_index])), _SETTLING_ROWS)
    return frozenset(
        index
        for index, cells in enumerate(columns)
        if len(set(cells)) > most or _are_ids(list(cells[:_SETTLING_ROWS]), 2)
    )


def _are_ids(cells: list[str], width: int) -> bool:
    """Whether they count, as 1, 2, 3 or 7_1, 7_2, 7_3 do, or all name one document."""
    if len(cells) < (1 if width > 7 else 2 if width > 2 else 3):
        return False
    if len(cells) > 2 and width > 2 and len(set(cells)) == 1:
        return any(map(str.isdigit, cells[0]))
    found = [_ID.fullmatch(cell) for cell in cells]
    numbers = [int(each[2]) if each else -1 for each in found]
    first = numbers[0]
    # With no blank lines, the count starts again in the midst of the rows.
    steps = all(new in (old + 1, first) for old, new in pairwise(numbers))
    return first in (0, 1) and steps and numbers[1:2] != [first]


def _lemma_index(rows: list[Row], width: int) -> int | None:
    """Most lemmas begin as their words do. Tags of marks do too, so those rows have no say."""
    lists = [[each.lower() for each in row.fields] for row in rows if len(row.fields) == width]
    lists, found = [each for each in lists if each[0][:1].isalpha()], []
    for index in range(1, width if len(lists) > 1 or width > 2 else 0):
        alike = sum(each[index][:2] in (each[0][:2], "<u") for each in lists)
        is_confidence = all(each[index] in ("known", "unknown") for each in lists)
        if 2 * alike >= len(lists) + (index == 1) and not is_confidence:
            found.append(index)
    # Another column may have the words in small letters.
    return min(found, key=lambda n: all(each[n] == each[0] for each in lists), default=None)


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
