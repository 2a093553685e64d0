"""What CWB and Sketch Engine take: a word a line, inside `<text>`, `<p>` and `<s>`."""

import re
from collections.abc import Sequence
from html import escape

import numpy as np

from hmmcore.formats.base import Format, Parsed, Source
from hmmcore.formats.columns.format import Columns
from hmmcore.formats.columns.layers import ORDER
from hmmcore.formats.parsing.escapes import with_entities
from hmmcore.formats.writing.rendering import Each, Field, Slices, render
from hmmcore.formats.writing.structure import Structure, sparse_field
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded, Labels, Strings

_CLOSING = "</p>\n</text>\n"
_CONTROLS = bytes(range(0x20))
_NO_CHARACTERS = re.compile(rb"\xef\xbf[\xbe\xbf]")


class Vertical(Format):
    """It is read as `columns`."""

    name = tagged_as = "vertical"
    suffixes = (".vrt",)
    ends_at_blank_line = False
    holds = ("layers",)

    def default_layers(self, parsed: Parsed, model: Sequence[str]) -> Sequence[str]:
        return [layer for layer in model if layer == "lemma" or parsed.from_text is not None]

    def frame(self, source: Format, label: str) -> tuple[bytes, bytes]:
        return (_opening(label).encode(), _CLOSING.encode()) if source.is_one_text else (b"", b"")

    def read(self, source: Source) -> Parsed:
        return Columns().read(source)

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> bytes:
        Columns().check_words(parsed, _CONTROLS)
        Columns().check_tags(parsed, found, _CONTROLS.decode())
        batch, (documents, paragraphs) = parsed.batch, Structure.of(source, parsed)
        paragraphs[list(documents)] = False
        before: list[Field] = [Labels(["<s>\n", "</p>\n<p>\n<s>\n"], paragraphs)]
        closes = np.zeros(batch.sentence_count, bool)
        if records := parsed.documents:
            ids, firsts = records.ids(), batch.sentences.searchsorted(records.places.firsts)
            filled = np.flatnonzero(np.diff(firsts))
            openings = {int(firsts[n]): _opening(ids[n]) for n in filled.tolist()}
            before.insert(0, sparse_field(openings, len(closes)))
            closes[firsts[filled + 1] - 1] = True
        after = Labels(["</s>\n", "</s>\n" + _CLOSING], closes)
        return well_formed(
            render([*before, Each(row_fields(batch, found)), after], batch.sentences)
        )


def _opening(name: str) -> str:
    return f'<text id="{escape(name)}">\n<p>\n'


def row_fields(batch: Batch, found: Decoded) -> list[Field]:
    tags = Labels([f"\t{escape(name, quote=False)}" for name in found.names], found.tags)
    fields: list[Field] = [Slices(*with_entities(Strings(batch.data, batch.words))), tags]
    for layer in filter(found.layers.__contains__, ORDER):
        fields += ["\t", Slices(*with_entities(found.layers[layer]))]
    return [*fields, "\n"]


def well_formed(data: bytes) -> bytes:
    """XML has no way to spell U+FFFE and U+FFFF."""
    return _NO_CHARACTERS.sub("\ufffd".encode(), data) if b"\xef" in data else data
