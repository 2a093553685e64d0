"""The first lines of a `columns` file: any title, any header row, and the first sentence."""

import re
from itertools import islice
from typing import NamedTuple

from hmmcore.formats.parsing.conventions.markup import BOUNDARY, WORDS, Row, rows_of

WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform", "text")
# Beside `pos`, a `tag` is of another kind.
PLAIN_NAMES = ("pos", "postag", "postags", "tag", "tags")
TAG_SETS, LABEL_NAMES = ("upos", "xpos"), ("label", "labels")
TAG_NAMES = (*PLAIN_NAMES, *TAG_SETS, *LABEL_NAMES)
#: What starts the header of CoNLL-U Plus.
DECLARATION = re.compile(r" *# *global\.columns *=\s*")
_MOST_TITLE_ROWS = 8


class Opening(NamedTuple):
    """`ended` says that the end of the first sentence, whose `rows` these are, was seen."""

    header: Row | None
    rows: list[Row]
    ended: bool

    @classmethod
    def of(cls, head: bytes) -> Opening:
        header, rows = header_of(head), list[Row]()
        for row in rows_of(head):
            if header and row.offset <= header.offset:
                continue
            kind = row.kind(bool(rows) and len(rows[0].fields) > 1)
            if kind == WORDS:
                rows.append(row)
            elif rows and kind == BOUNDARY:
                return cls(header, rows, True)
        return cls(header, rows, False)


def header_of(head: bytes) -> Row | None:
    """The rows above it are a title. That may speak of words and tags too, so the last counts."""
    rows = list(
        islice((row for row in rows_of(head) if row.kind(False) == WORDS), _MOST_TITLE_ROWS)
    )
    if rows and DECLARATION.match(rows[0].text):
        return rows[0]
    for number, row in reversed(list(enumerate(rows))):
        below = rows[number + 1 :][:1]
        fits = (
            not number or "\t" in row.text or all(len(r.fields) == len(row.fields) for r in below)
        )
        if is_header(row) and fits and all(_is_title(each, row) for each in rows[:number]):
            return row
    return None


def _is_title(row: Row, header: Row) -> bool:
    cells = sum(map(bool, row.fields))
    if "\t" in header.text:
        return "\t" not in row.text or cells < len(names_of(header)) or row.fields[0].endswith(":")
    return "\t" not in row.text and cells != len(header.fields)


def headings_of(header: Row) -> list[str]:
    declared = DECLARATION.match(header.text)
    return header.text[declared.end() :].split() if declared else header.fields


def names_of(header: Row) -> tuple[str, ...]:
    """In small letters, and without punctuation."""
    headings = headings_of(Row(header.offset, header.text.rstrip(" \t")))
    return tuple(re.sub(r"[\W_]", "", each.lower()) for each in headings)


def is_header(row: Row) -> bool:
    text = row.text.lower()
    if not any(name in text for name in WORD_NAMES):
        return False
    names = set(names_of(row))
    return bool(names.intersection(WORD_NAMES) and names.intersection((*TAG_NAMES, "lemma")))
