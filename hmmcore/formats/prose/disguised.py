"""Telling a tagged corpus that is named as raw text, so that its tags are not tagged as prose."""

from collections.abc import Collection

from hmmcore.formats.conllu.format import Conllu
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.tagged_words import tagged_words
from hmmcore.formats.lines.wordtag import separator_in
from hmmcore.formats.options import TOKENS, ReadOptions
from hmmcore.formats.parsing.conventions.markup import WORDS, Row
from hmmcore.formats.parsing.conventions.tag_signs import are_tags, words_and_cells
from hmmcore.text.tagset import UPOS

_LINES, _FEW = 40, 3


def tagged_format(head: bytes, options: ReadOptions, tags: Collection[str]) -> str | None:
    """The name of the format that these first lines are evidently in. `tags` are the model's."""
    lines = head.decode(errors="ignore").lstrip("\ufeff").splitlines()[:_LINES]
    if Conllu().fits(lines, options):
        return "conllu"
    if JsonLines().fits(lines, options):
        return "jsonl" if f'"{TOKENS}"'.encode() in head else None
    known = UPOS.union(tags)
    rows = [row.fields for line in lines if (row := Row(0, line)).kind(True) == WORDS]
    rows = [row for row in rows if row[0] != "#"]
    if len(rows) >= _FEW and sum(len(row) == len(rows[-2]) for row in rows) > 0.8 * len(rows):
        columns = list(zip(*(row for row in rows if len(row) == len(rows[-2])), strict=True))
        pairs = ((columns[n], cells) for n in (0, 1) for cells in columns[n + 1 : 6])
        if ("EOS" in lines and "\t" in lines[0]) or any(are_tags(*pair, known) for pair in pairs):
            return "columns"
    data = "\n".join(lines).encode()
    separator = separator_in(data, options.separator)
    if separator and are_tags(*words_and_cells(data, tagged_words(data, separator)), known):
        return "wordtag"
    return None
