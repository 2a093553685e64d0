"""The header row of a CSV or TSV file, below any title, and the delimiter that it shows."""

import csv
from collections.abc import Sequence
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


def _cells(row: Row, delimiter: str) -> list[str]:
    text = row.text.replace("\r", " ").replace("\0", "")
    return [
        cell.strip()
        for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    ]


def find_header(head: Head, delimiters: str) -> Header | None:
    """The first row that names the text's column."""
    for number, row in enumerate(islice(rows_of(head.data), _MOST_ROWS), 1):
        readings = [(_cells(row, each), each) for each in delimiters]
        fitting = [each for each in readings if column_called(head.options.field or TEXT, each[0])]
        if not fitting:
            continue
        names, delimiter = max(fitting, key=lambda each: len(each[0]))
        # In a file of one column, commas are the text's own.
        delimiter = delimiter if len(names) > 1 else "\t"
        while not names[-1]:
            names.pop()
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            raise FileFault(row.offset, f"two columns are called {quoted(twice)}. Rename one.")
        names = [name or f"column_{n}" for n, name in enumerate(names, 1)]
        return Header(tuple(names), delimiter, head.data.index(b"\n", row.offset) + 1, number + 1)
    return None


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
    is_list = len(header.names) == 1 or is_header(Row(0, "\t".join(header.names)))
    return are_phrases or (header.row == 2 and (head.options.field is not None or not is_list))
