"""Telling a tagged corpus that is named as raw text, so that its tags are not tagged as prose."""

import re
from collections.abc import Collection, Sequence

from hmmcore.formats.conllu.format import Conllu
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.tagged_words import tagged_words
from hmmcore.formats.lines.wordtag import separator_in
from hmmcore.formats.options import TOKENS, ReadOptions
from hmmcore.formats.parsing.markup import WORDS, Row
from hmmcore.text.tagset import UPOS

_LINES, _FEW = 40, 3
_TAG = re.compile(r"\S{1,16}")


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
        words = [word for column in columns[:2] for word in column]
        is_prose = any(" " in word for word in words[:_FEW])
        if not is_prose and any(_are_tags(columns[0], each, known) for each in columns[1:5]):
            return "columns"
    data = "\n".join(lines).encode()
    if separator := separator_in(data, options.separator):
        spans = tagged_words(data, separator)
        pair = ([data[a:b].decode() for a, b in each.tolist()] for each in spans[:2])
        return "wordtag" if _are_tags(next(pair), next(pair), known) else None
    return None


def _are_tags(words: Sequence[str], cells: Sequence[str], known: Collection[str]) -> bool:
    """Tags of another set show by being few or in capitals, and given to stops too."""
    if len(cells) < _FEW or not all(map(_TAG.fullmatch, filter(None, cells))):
        return False
    if 2 * sum(cell in known and cell.isalpha() for cell in cells) > len(cells):
        return True
    has_marks = 0 < sum(word in (".", ",", "!", "?", "।", "。") for word in words) <= len(words) / 2
    alike = 2 * sum(map(str.isupper, cells)) > len(cells) or 2 * len(set(cells)) <= len(set(words))
    return has_marks and alike
