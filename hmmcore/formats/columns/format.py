"""A word a line, then its tag and any other columns. A blank line ends a sentence."""

from dataclasses import dataclass

import numpy as np

from hmmcore.formats.base import (
    BLANK_LINE,
    BYTE_ORDER_MARK,
    Format,
    Head,
    Parsed,
    RecordEnd,
    Source,
)
from hmmcore.formats.columns.extras import (
    HEADINGS,
    cells,
    has_headings,
    tag_edit,
    take_in_cells,
    with_headings,
)
from hmmcore.formats.columns.layers import ORDER, layer_edits, places_for, read_cells
from hmmcore.formats.columns.layout import Layout, layout_of
from hmmcore.formats.columns.opening import DECLARATION, Opening, is_header, names_of
from hmmcore.formats.columns.rows import Shape, parse_rows
from hmmcore.formats.conllu.format import COLUMNS, Conllu
from hmmcore.formats.conllu.tokens import read_tokens
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.wordtag import WordTag
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.conventions.markup import (
    DOCUMENT_START,
    END_LINE,
    TAGGED_END_LINE,
    WORDS,
    Row,
)
from hmmcore.formats.parsing.conventions.stops import OPENER, ended_at_stops
from hmmcore.formats.parsing.escapes import without_backslashes, without_entities, without_quotes
from hmmcore.formats.parsing.faults import Fault, FileFault, line_from, quoted
from hmmcore.formats.parsing.overwriting import Claim
from hmmcore.formats.parsing.spans import Spans
from hmmcore.formats.plain import PlainFormat
from hmmcore.formats.writing.rendering import Each, Field, Slices, render, render_over
from hmmcore.kernels.compiled import I32
from hmmcore.text.batch import Heads, Tokens
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import Layer


@dataclass(frozen=True)
class Columns(PlainFormat):
    name = tagged_as = "columns"
    suffixes = (".tsv", ".vert", ".vrt", ".conll", ".conll09", ".conllup", ".cupt")
    ends_at_blank_line = True
    holds = ("confidence", "layers")

    layout: Layout = Layout()  # noqa: RUF009 (a tuple)

    @property
    def preamble(self) -> int:
        return self.layout.body

    @property
    def is_one_text(self) -> bool:
        return not self.layout.has_elements

    @property
    def filled_as(self) -> tuple[str, ...]:
        return (self.name,) if self.is_one_text else (self.name, "vertical")

    def record_end(self, options: ReadOptions) -> RecordEnd:
        layout = self.layout
        pattern = rb"\n(?:%s)?[ \t\r]*\n" % (TAGGED_END_LINE if layout.width > 1 else END_LINE)
        if layout.unbroken:
            pattern += rb"|%s(?=%s%s)" % (layout.stop_line, layout.before_word, OPENER)
        return RecordEnd(pattern, BLANK_LINE.name)

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        if DECLARATION.match(lines[0]):
            return not Conllu().fits(lines, options)
        if any(other.fits(lines, options) for other in (Conllu(), WordTag(), JsonLines())):
            return False
        rows = [row for line in lines if (row := Row(0, line)).kind(True) == WORDS]
        rows = [row for row in rows if "\t" in row.text or not row.text.startswith("# ")]
        if sum("\t" in row.text.strip() for row in rows) > 0.9 * len(rows):
            return True
        # Prose also has spaces, but not the same few in every line.
        widths = [len(row.fields) for row in rows]
        return len(rows) > 2 and any(widths.count(n) > 0.9 * len(rows) for n in (2, 3, 4))

    def adapted(self, head: Head) -> Format | None:
        header, rows, ended = opening = Opening.of(head.data)
        if not ended and not head.complete:
            return None
        first = head.data[: head.data.index(b"\n", rows[-1].offset) + 1] if rows else b""
        is_conllu = (
            names_of(header) == COLUMNS and DECLARATION.match(header.text) if header else False
        )
        if is_conllu or (not header and Conllu().fits([row.text for row in rows], head.options)):
            return Conllu(head=first)
        return Columns(layout_of(opening, head), head=first)

    def _shape(self, options: ReadOptions, gold: bool = False) -> Shape:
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
        if gold and (found := layout.instead_of_tags(tag)) and not isinstance(wanted, int):
            others = (n + 1 for n in range(layout.width) if not layout.instead_of_tags(n))
            better = next((n for n in others if n != layout.word_index + 1), None)
            remedy = f"Pass `tag_column={better}`" if better else "Add a column"
            raise FileFault(
                0,
                f"column {tag + 1} looks like {found}, not tags. {remedy} for the tags, or pass "
                f"`tag_column={tag + 1}` if they are tags all the same.",
            )
        ids = layout.names.index("id") if layout.declared and "id" in layout.names else -1
        aligned = layout.aligned and tag == 1
        return Shape(layout.word_index, tag, layout.width, layout.tabbed, aligned, ids)

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        spans = parse_rows(
            data, max(self.layout.body - offset, 0), self._shape(options, gold), gold
        )
        return ended_at_stops(data, spans) if self.layout.unbroken else spans

    def running(self, data: bytes, spans: Spans) -> tuple[Tokens, Heads] | tuple[None, None]:
        names = self.layout.names
        if self.layout.declared and names[:2] == ("id", "form") and "misc" in names:
            return read_tokens(data, spans, names[::-1].index("misc"))
        return None, None

    def unescaped(self, data: bytes, words: I32, tags: I32) -> tuple[bytes, I32, I32]:
        data, words = without_quotes(data, words)
        data, tags = without_quotes(data, tags)
        data, words = without_backslashes(data, words)
        if self.layout.escaped:
            data, words = without_entities(data, words)
            data, tags = without_entities(data, tags)
        return data, words, tags

    def layer_cells(self, data: bytes, spans: Spans, options: ReadOptions) -> dict[Layer, I32]:
        taken = None, self._shape(options, True).tag, self.layout.word_index
        places = {layer: self.layout.layer_index(layer) for layer in options.wanted_layers}
        return {
            layer: read_cells(data, spans.words, self.layout, index or 0)
            for layer, index in places.items()
            if index not in taken
        }

    def unescaped_cells(self, data: bytes, cells: I32) -> tuple[bytes, I32]:
        return self.unescaped(data, cells, cells[:0])[:2]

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
                "that column alone, as a .txt file, if it is the text to tag, or `format='tsv'` "
                f"and `field` with its heading. Or pass {remedy}"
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
