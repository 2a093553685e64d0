"""Which sentences open a document or a paragraph, for the formats that say so."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hmmcore.formats.base import BYTE_ORDER_MARK, Parsed, Source
from hmmcore.formats.writing.extras import texts_field
from hmmcore.formats.writing.rendering import Slices
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, Bools, kernel
from hmmcore.text.batch import Tokens
from hmmcore.text.places import PARAGRAPH, has_blank_line

#: The member or the column that names a document.
ID = "id"


class Structure(NamedTuple):
    """`documents` has the ID of each that starts, by its first sentence."""

    documents: dict[int, str]
    paragraphs: Bools

    @classmethod
    def of(cls, source: Source, parsed: Parsed) -> Structure:
        """A file of raw text is one document. Words that were given as words are in none."""
        batch, records = parsed.batch, parsed.documents
        paragraphs = np.zeros(batch.sentence_count, bool)
        if records:
            places, ids = records.places, records.ids()
            chosen = np.flatnonzero(records.is_text & (np.diff(places.firsts) > 0))
            firsts = batch.sentences.searchsorted(places.firsts[chosen]).tolist()
            named = dict(zip(firsts, map(ids.__getitem__, chosen.tolist()), strict=True))
            return cls(named, places.opens[batch.sentences[:-1]] & PARAGRAPH > 0)
        if batch.tokens is None or not len(paragraphs):
            return cls({}, paragraphs)
        _find_paragraphs(as_array(batch.data), batch.sentences, batch.tokens, paragraphs)
        before = source.before.removeprefix(BYTE_ORDER_MARK)
        is_first = len(source.before) == source.offset and not before.strip()
        gap = before[len(before.rstrip()) :] + batch.data[: batch.tokens.spans[0, 0]]
        paragraphs[0] = is_first or gap.count(b"\n") > 1
        return cls({0: source.label} if is_first else {}, paragraphs)


def document_ids(given: Sequence[Any], label: str, places: Iterable[int]) -> list[str]:
    """Each record's own, on one line, or else its file's label and its place there."""
    own = (_printable(str(each)) if isinstance(each, str | int | float) else "" for each in given)
    return [name or f"{label}-{place}" for name, place in zip(own, places, strict=True)]


def _printable(text: str) -> str:
    if not text.isprintable():
        text = "".join(each if each.isprintable() else " " for each in text)
    return " ".join(text.split())


def sparse_field(texts: dict[int, str], count: int) -> Slices:
    """A field with these values, which is empty elsewhere."""
    data, own, _ = texts_field(list(texts.values()))
    spans = np.zeros((count, 2), np.int32)
    spans[list(texts)] = own
    return Slices(data, spans)


@kernel
def _find_paragraphs(data: U8, sentences: I32, tokens: Tokens, paragraphs: Bools) -> None:
    sentence = 1
    for token in range(1, len(tokens.spans)):
        if tokens.words[token] == sentences[sentence]:
            end, start = tokens.spans[token - 1, 1], tokens.spans[token, 0]
            paragraphs[sentence] = has_blank_line(data, end, start)
            sentence += 1
