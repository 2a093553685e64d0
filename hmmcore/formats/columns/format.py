"""A word a line, then its tag and any other columns. A blank line ends a sentence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmcore.formats.base import BLANK_LINE, BYTE_ORDER_MARK, Format, Parsed, RecordEnd, Source
from hmmcore.formats.columns.extras import (
    HEADINGS,
    cells,
    has_headings,
    tag_edit,
    take_in_cells,
    with_headings,
)
from hmmcore.formats.columns.layers import ORDER, layer_edits, places_for, read_cells
from hmmcore.formats.columns.layout import (
    SETTLING_ROWS,
    Layout,
    Row,
    first_rows,
    first_sentence,
    is_header,
    layout_of,
    lemma_index,
)
from hmmcore.formats.columns.markup import BOUNDARY, DOCUMENT_START, WORDS, line_kind, word_lines
from hmmcore.formats.conllu.format import Conllu
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.wordtag import WordTag
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.escapes import without_backslashes, without_quotes
from hmmcore.formats.parsing.faults import Fault, FileFault, line_from, quoted
from hmmcore.formats.parsing.overwriting import Claim
from hmmcore.formats.parsing.scanning import (
    SPACE,
    TAB,
    count,
    find,
    line_at,
    skip_blanks,
    tab_field,
    trim,
    word_end,
)
from hmmcore.formats.parsing.spans import Spans, add_word, end_sentence
from hmmcore.formats.plain import PlainFormat
from hmmcore.formats.writing.rendering import Each, Field, Slices, render, render_over
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, inlined, kernel
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import Layer

_RECORD_END = RecordEnd(rb"\n(?:</s>)?[ \t\r]*\n", BLANK_LINE.name)
_FINE, _COLUMN_COUNT, _NO_WORD, _NO_TAG = range(4)
_Span = tuple[int, int]


class _Shape(NamedTuple):
    """The word's and the tag's columns, counted from 0, and the rest as in `Layout`."""

    word: int
    tag: int
    width: int
    tabbed: bool
    aligned: bool


@dataclass(frozen=True)
class Columns(PlainFormat):
    name = tagged_as = "columns"
    suffixes = (".tsv", ".vert", ".conll")
    ends_at_blank_line = True
    holds = ("confidence", "layers")

    layout: Layout = Layout()  # noqa: RUF009 (a tuple)

    @property
    def preamble(self) -> int:
        return self.layout.body

    def record_end(self, options: ReadOptions) -> RecordEnd:
        return _RECORD_END

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        if any(other.fits(lines, options) for other in (Conllu(), WordTag(), JsonLines())):
            return False
        rows = [Row(0, line) for line in word_lines(lines)]
        if sum("\t" in row.text.strip() for row in rows) > 0.9 * len(rows):
            return True
        # Prose also has spaces, but not the same few in every line.
        widths = [len(row.fields) for row in rows]
        return len(rows) > 2 and any(widths.count(n) > 0.9 * len(rows) for n in (2, 3, 4))

    def adapted(self, head: bytes, complete: bool, gold: bool) -> Format | None:
        header, rows, ended = first_sentence(head)
        if not ended and not complete:
            return None
        first = head[: head.index(b"\n", rows[-1].offset) + 1] if rows else b""
        if not header and Conllu().fits([row.text for row in rows], ReadOptions()):
            return Conllu(head=first)
        layout = layout_of(header, rows, head)
        if gold and not header and layout.width > 2:  # Tagging a pipe cannot wait for more rows.
            if len(rows := first_rows(head)) < SETTLING_ROWS and not complete:
                return None
            layout = layout._replace(lemma=lemma_index(rows, layout.width))
        return Columns(layout, head=first)

    def _shape(self, options: ReadOptions, gold: bool = False) -> _Shape:
        layout = self.layout
        wanted = options.tag_column or options.default_column
        if isinstance(wanted, int):
            tag = wanted - 1
        else:
            # Training that was told no column takes the tags that there are.
            tag = layout.tag_index(wanted, gold and not options.tag_column and wanted == "upos")
            if gold and layout.tag_sets and tag >= max(layout.width, len(layout.names)):
                other = layout.tag_sets[0]
                raise FileFault(
                    0,
                    f"the header has no column {wanted}. Pass `tag_column='{other}'` to use the "
                    f"tags under {other}, or correct the header.",
                )
        if tag == layout.word_index:
            raise FileFault(0, f"column {tag + 1} holds the words. Pass another `tag_column`.")
        return _Shape(
            layout.word_index, tag, layout.width, layout.tabbed, layout.aligned and tag == 1
        )

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        shape = self._shape(options, gold)
        spans = Spans.room_for(len(data))
        body = max(self.layout.body - offset, 0)
        words, sentences, fault, at = _parse(as_array(data), body, shape, gold, spans)
        if fault:
            raise Fault(at, _explain(fault, Row(at, line_from(data, at)), shape, gold))
        return spans.first(words, sentences)

    def unescaped(self, data: bytes, words: I32, tags: I32) -> tuple[bytes, I32, I32]:
        data, words = without_quotes(data, words)
        data, tags = without_quotes(data, tags)
        return *without_backslashes(data, words), tags

    def layer_cells(self, data: bytes, spans: Spans, options: ReadOptions) -> dict[Layer, I32]:
        taken = None, self._shape(options, True).tag, self.layout.word_index
        places = {layer: self.layout.layer_index(layer) for layer in options.wanted_layers}
        return {
            layer: read_cells(data, spans.words, self.layout, index or 0)
            for layer, index in places.items()
            if index not in taken
        }

    def unescaped_cells(self, data: bytes, cells: I32) -> tuple[bytes, I32]:
        return without_backslashes(*without_quotes(data, cells))

    def reserved(self, options: ReadOptions) -> str:
        return "\t\r\n\0" if self.layout.tabbed or self.layout.width == 1 else " \t\r\n\0"

    def claim(self, options: ReadOptions) -> Claim:
        numbered = isinstance(options.tag_column, int)
        return self.layout.claim(self._shape(options).tag, options.default_column, numbered)

    def overwrite_fault(self, source: Source, offset: int, cell: str, may_be_tag: bool) -> Fault:
        layout, options = self.layout, source.options
        tag = self._shape(options).tag
        name = f" ({layout.names[tag]})" if any(layout.names[tag : tag + 1]) else ""
        row = Row(0, line_from(source.data, source.data.rfind(b"\n", 0, offset) + 1))
        remedy = "`output_format='conllu'` to get the words and tags alone"
        if len(row.fields) == layout.width >= len(layout.names) and not layout.aligned:
            remedy = f"`tag_column={layout.width + 1}` to put the tags in a new column"
        if may_be_tag and layout.claim(tag, options.default_column, True) is Claim.TAGS:
            remedy += f", or `tag_column={tag + 1}` if the column holds tags of another set"
        if " " in cell:
            remedy = (
                f"that column alone, as a .txt file, if it is the text to tag. Or pass {remedy}"
            )
        elif "\t" not in row.text:
            remedy += ". If it is part of the word, use tabs between the columns"
        return Fault(
            offset,
            f"column {tag + 1}{name} holds {quoted(cell)}, which is not a tag of the model, and "
            f"tagging would overwrite it. Pass {remedy}.",
        )

    def filled(self, source: Source, spans: Spans, found: Decoded) -> bytes:
        layout, options, shape = self.layout, source.options, self._shape(source.options)
        if not layout.names and (unnamed := sorted(found.layers.keys() - {"lemma"})):
            raise FileFault(
                0,
                f"with no header row, a column of {unnamed[0]} could not be told from others. "
                "Add one such as 'word tag', or pass `output_format='conllu'`.",
            )
        headed = has_headings(layout, self.head, shape.tag)
        if headed or not layout.names:
            take_in_cells(source.data, spans.slots, headed)
        if found.confidences is None and not found.layers:
            data = super().filled(source, spans, found)
        else:
            place = layout, shape.tag, spans.slots[:, 1]
            edits = dict(layer_edits(source.data, spans.words, *place, found.layers))
            edits[shape.tag] = tag_edit(source.data, spans, shape.aligned, found)
            data = render_over(source.data, *(edits[index] for index in sorted(edits)))
        if source.offset >= layout.body:
            return data
        # Beside another tag set, a new column needs its name.
        wanted = options.tag_column or options.default_column
        new: dict[int, str] = {**places_for(layout, shape.tag, found.layers)}
        if isinstance(wanted, str) and (layout.tag_sets or {"upos", "xpos"} & found.layers.keys()):
            new[shape.tag] = wanted
        elif new or source.writing.confidence:
            new[shape.tag] = "tag"
        body = layout.body - source.offset
        return with_headings(data, body, shape.tag, new, headed, source.writing.confidence)

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> bytes:
        self.check_words(parsed, b"\t\r\n\0", (BYTE_ORDER_MARK, DOCUMENT_START))
        self.check_tags(parsed, found, self.reserved(source.options))
        batch = parsed.batch
        results: list[Field] = ["\t", found.labels]
        if found.confidences is not None:
            every = np.ones(batch.word_count, bool)
            results = cells(found, every, every)
        for layer in filter(found.layers.__contains__, ORDER):
            results += ["\t", Slices(*found.layers[layer])]
        rows = Each([Slices(batch.data, batch.words), *results, "\n"])
        data = render([rows, "\n"], batch.sentences)
        # A first row such as "text POS" is kept from being read as a header by a real one.
        # Nothing else would say what the columns after the lemmas are.
        unnamed = found.layers.keys() - {"lemma"} or is_header(Row(0, line_from(data, 0)))
        needs_header = source.offset == 0 and unnamed
        layers = filter(found.layers.__contains__, ORDER)
        header = "\t".join(["word", "tag", *HEADINGS * source.writing.confidence, *layers])
        return f"{header}\n".encode() + data if needs_header else data


def _explain(fault: int, row: Row, shape: _Shape, gold: bool) -> str:
    line = quoted(row.text)
    if fault == _NO_WORD:
        return f"{line} has no word in column {shape.word + 1}. Fill it in or remove the row."
    if fault == _COLUMN_COUNT:
        return (
            f"expected {shape.width} columns as in the first sentence, found {len(row.fields)} in "
            f"{line}. Correct the row, and use tabs between columns if a word holds a space."
        )
    if not gold:
        return (
            f"{line} has too few columns to take a tag in column {shape.tag + 1}. "
            "Correct the row, or pass another `tag_column`."
        )
    return (
        f"{line} has no tag in column {shape.tag + 1}. Write its tag or _ there, or pass "
        "`tag_column` if the tags are elsewhere (untagged text cannot be used here)."
    )


@inlined
def _split_at_spaces(data: U8, start: int, end: int, shape: _Shape) -> tuple[_Span, _Span, int]:
    """The word, the tag and the number of columns. What is absent is (-1, -1)."""
    word = slot = (-1, -1)
    columns = 0
    while start < end:
        field = (start, word_end(data, start, end))
        if columns == shape.word:
            word = field
        elif columns == shape.tag:
            slot = field
        columns += 1
        start = skip_blanks(data, field[1], end)
    return word, slot, columns


@kernel
def _parse(
    data: U8, following: int, shape: _Shape, gold: bool, spans: Spans
) -> tuple[int, int, int, int]:
    """Returns the numbers of words and sentences, a fault, and the start of its line."""
    words = sentences = 0
    while following < len(data):
        start, end, following = line_at(data, following)
        first, last = trim(data, start, end)
        kind = line_kind(data, first, last)
        if kind == BOUNDARY:
            sentences = end_sentence(spans, words, sentences)
        if kind != WORDS:
            continue

        joiner = TAB
        if find(data, start, end, TAB) < end:
            word = tab_field(data, start, end, shape.word)
            slot = tab_field(data, start, end, shape.tag)
            columns = count(data, start, end, TAB) + 1
            if shape.aligned and word[1] < last:
                slot = tab_field(data, skip_blanks(data, word[1], end), end, 0)
            last = end
        elif shape.width == 1 and shape.word == 0:
            word, slot, columns = (first, last), (-1, -1), 1
        else:
            word, slot, columns = _split_at_spaces(data, first, last, shape)
            if columns > 1:
                joiner = SPACE
            if columns != shape.width and not (columns == 1 and (gold or shape.tabbed)):
                return words, sentences, _COLUMN_COUNT, start

        if word[0] == word[1]:
            return words, sentences, _NO_WORD, start
        if columns < shape.tag or (gold and slot[0] == slot[1]):
            return words, sentences, _NO_TAG, start
        appended = columns == shape.tag
        if appended:
            slot = (last, last)
        words = add_word(spans, words, word, slot, joiner if appended else 0)
    return words, end_sentence(spans, words, sentences), _FINE, 0
