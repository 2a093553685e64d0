"""A word a line, and then its tags. If the line has a tab, the first one ends the word."""

from collections.abc import Iterator

from hmmcore.errors import InputError
from hmmcore.formats.columns.opening import header_of
from hmmcore.formats.parsing.conventions.markup import Row
from hmmcore.formats.parsing.escapes import without_quotes
from hmmcore.text.batch import Batch
from hmmcore.text.lists import batch_of

_HEAD = 1 << 12


def read_entries(text: str, name: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each different line's number, word and cells of tags."""
    numbers: dict[str, int] = {}
    for number, whole in enumerate(text.split("\n"), 1):
        if (line := whole.lstrip("\ufeff").strip(" \t\r")).strip():
            numbers.setdefault(line, number)
    if header := header_of(head := text[:_HEAD].encode() + b"\n"):
        last = head.count(b"\n", 0, header.offset) + 1
        numbers = {line: number for line, number in numbers.items() if number > last}
    if not numbers:
        raise InputError(f"{name}: the lexicon has no words. Check the file, or leave it out.")
    cells = batch_of([cell for cell in Row(0, line).fields if cell.strip()] for line in numbers)
    # Some exports quote every cell, and others only those that need it.
    always = all(cells.data[a] == cells.data[b - 1] == ord('"') for a, b in cells.words)
    rows = Batch(*without_quotes(cells.data, cells.words, always), cells.sentences).word_lists()
    for (line, number), (word, *tags) in zip(numbers.items(), rows, strict=True):
        if not tags:
            raise InputError(
                f"{name}:{number}: {line!r:.60} is not a word and its tags. "
                "Put a tab or a space before each tag, not a comma or a semicolon."
            )
        yield number, word.replace("\\/", "/"), tags
