"""The header row of a CSV or TSV file, below any title, and the delimiter that it shows."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hmmcore.formats.base import Head
from hmmcore.formats.columns.opening import is_header
from hmmcore.formats.options import TEXT
from hmmcore.formats.parsing.conventions.markup import Row, rows_of
from hmmcore.formats.parsing.faults import FileFault, quoted

_MOST_ROWS = 30


class Header(NamedTuple):
    """The rows start at the offset `body`, and the first has the number `row`."""

    names: tuple[str, ...]
    delimiter: str
    body: int
    row: int


def column_called(wanted: str, names: Sequence[str]) -> str | None:
    """That name, or else the only one that differs from it in case or spaces alone."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in names else alike[0] if len(alike) == 1 else None


def _headers(rows: list[Row], wanted: str, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row that names the column: its number, that of its last line, and its cells."""
    lines = (row.text.replace("\r", " ").replace("\0", "") + "\n" for row in rows)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    above = 0
    for number, cells in enumerate(reader, 1):
        filled = sum(map(bool, cells))
        # Right below a row as full as itself, it is a row of data that happens to say `text`.
        if column_called(wanted, cells) and not 1 < filled <= above:
            yield number, reader.line_num, [cell.strip() for cell in cells]
        above = len(cells) if filled > 1 and 2 * filled > len(cells) else 0


def find_header(head: Head, delimiters: str) -> Header | None:
    """The first row that names the text's column, with the delimiter that gives the most cells."""
    rows, wanted = list(islice(rows_of(head.data), _MOST_ROWS)), head.options.field or TEXT
    found = [(*each, mark) for mark in delimiters for each in _headers(rows, wanted, mark)]
    if not found:
        return None
    number, lines, names, delimiter = min(found, key=lambda each: (each[1], -len(each[2])))
    # In a file of one column, commas are the text's own.
    delimiter, last = delimiter if len(names) > 1 else "\t", rows[lines - 1].offset
    while not names[-1]:
        names.pop()
    names = [name or f"column_{n}" for n, name in enumerate(names, 1)]
    if twice := next((name for name, uses in Counter(names).items() if uses > 1), None):
        raise FileFault(last, f"two columns are called {quoted(twice)}. Rename one.")
    return Header(tuple(names), delimiter, head.data.index(b"\n", last) + 1, number + 1)


def no_header(head: Head) -> FileFault:
    rows = [row for row in islice(rows_of(head.data), _MOST_ROWS) if row.text.strip(" ,;\t|")]
    return FileFault(
        0,
        f"no header row names a column {head.options.field or TEXT!r}. The file starts with "
        f"{quoted(rows[0].text if rows else '')}. Pass `field` with the name of the text's column, "
        "and add a header row if there is none.",
    )


def has_text_column(head: Head) -> bool:
    """Whether a file with tabs is a table of texts. A list of words may call them `text` too."""
    if (head.options.field or TEXT).casefold() not in head.data[:4096].decode(
        errors="ignore"
    ).casefold():
        return False
    if not (header := find_header(head, "\t")):
        return False
    column = header.names.index(column_called(head.options.field or TEXT, header.names) or "")
    rows = [
        row for row in islice(rows_of(head.data[header.body :]), _MOST_ROWS) if row.text.strip()
    ]
    cells = [cell for row in rows for cell in row.text.split("\t")[column : column + 1]]
    are_phrases = 2 * sum(" " in cell.strip() for cell in cells) > len(cells)
    is_list = column == 0 or is_header(Row(0, "\t".join(header.names)))
    return are_phrases or (header.row == 2 and (head.options.field is not None or not is_list))
