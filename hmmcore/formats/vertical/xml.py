"""XML: its text is split as raw text is, and its tags go back between the words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmcore.formats.base import Format, Parsed, Source
from hmmcore.formats.prose.text import parsed_prose
from hmmcore.formats.vertical.format import row_fields, well_formed
from hmmcore.formats.vertical.nesting import Mark, nested
from hmmcore.formats.writing.rendering import Each, render
from hmmcore.formats.writing.structure import Structure, sparse_field
from hmmcore.kernels.compiled import I32, I64
from hmmcore.splitting.sections import forced_cuts
from hmmcore.text.results import Decoded


class Xml(Format):
    """A source's data is the file's text alone, with a blank line at the edge of each block."""

    name = "xml"
    tagged_as = "vertical"
    suffixes = (".xml", ".tei", ".xhtml")
    ends_at_blank_line = False

    @property
    def is_one_text(self) -> bool:
        return False

    def read(self, source: Source) -> Parsed:
        marks: list[Mark] = source.content
        parsed = parsed_prose(source, source.data, forced_cuts(source.data))
        batch = parsed.batch
        assert batch.tokens is not None
        tokens = batch.tokens
        places = np.array([mark.place for mark in marks], np.int64)
        # A tag inside a token goes before it if it opens an element, and else after it.
        ended = tokens.spans[:, 1].searchsorted(places, "right")
        begun = tokens.spans[:, 0].searchsorted(places)
        closes = np.array([mark.closes for mark in marks], bool)
        words = tokens.words[np.maximum.accumulate(np.where(closes, begun, ended))].astype(np.int64)
        batch = replace(batch, sentences=_sentences(marks, words, batch.sentences))
        parsed = parsed._replace(batch=batch)

        def fill(found: Decoded) -> bytes:
            paragraphs = Structure.of(source, parsed).paragraphs
            lines = nested(marks, words.tolist(), batch.sentences.tolist(), paragraphs.tolist())
            last = lines.pop(batch.word_count, "")
            rows = Each([sparse_field(lines, batch.word_count), *row_fields(batch, found)])
            return well_formed(render([rows], batch.sentences) + last.encode())

        return parsed._replace(fills={self.tagged_as: fill})


def _sentences(marks: Sequence[Mark], words: I64, starts: I32) -> I32:
    """The file's own `<s>` is one sentence, whatever the splitter says."""
    is_given = np.array([mark.within.sentence for mark in marks if mark.within])
    edges = words[[mark.within is not None for mark in marks]]
    owners = edges.searchsorted(starts, "right") - 1
    kept: I32 = starts[~is_given[owners] | (starts == edges[owners]) | (starts == starts[-1])]
    return kept
