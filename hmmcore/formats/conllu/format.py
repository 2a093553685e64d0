"""CoNLL-U, and CoNLL-X, whose ten columns have the word and the tags in the same places."""

import re
from collections.abc import Sequence

import numpy as np

from hmmcore.formats.base import Parsed, Rows, Source
from hmmcore.formats.conllu.extras import (
    comments,
    has_confidences,
    misc_items,
    with_comments,
    with_misc,
    without_comments,
)
from hmmcore.formats.conllu.layers import cells_of, new_cells, only_where, with_layers
from hmmcore.formats.conllu.ranges import token_fields
from hmmcore.formats.conllu.tokens import read_tokens
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.parsing.faults import Fault, FileFault, line_from, quoted
from hmmcore.formats.parsing.overwriting import Claim
from hmmcore.formats.parsing.scanning import TAB, count, find, line_at, skip_digits, tab_field, trim
from hmmcore.formats.parsing.spans import Spans, add_word, end_sentence
from hmmcore.formats.plain import PlainFormat
from hmmcore.formats.writing.extras import texts_field
from hmmcore.formats.writing.rendering import Each, Field, Numbers, Slices, render
from hmmcore.formats.writing.structure import Structure, sparse_field
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, inlined, kernel
from hmmcore.text.batch import Heads, Tokens
from hmmcore.text.results import Decoded, Labels
from hmmcore.text.tagset import NUMBERS, Column, Layer, new_column

COLUMNS = ("id", "form", *NUMBERS)
_COLUMNS = len(COLUMNS)
_ROW = re.compile(r" *\d+([-.]\d+)? *(\t[^\t]*){9}\t*")
_HEAD_CELL = re.compile(rb"(?m)^ *\d+ *(?:\t[^\t\n]*){5}\t([^\t\n]*)")
_HASH, _HYPHEN, _DOT, _ONE = b"#-.1"
_FINE, _COLUMN_COUNT, _BAD_ID, _NO_WORD, _NO_TAG = range(5)


class Conllu(PlainFormat):
    name = tagged_as = "conllu"
    suffixes = (".conllu",)
    ends_at_blank_line = True
    holds = ("confidence", "n_best", "layers")

    def default_layers(self, parsed: Parsed, model: Sequence[str]) -> Sequence[str]:
        return () if parsed.from_text is None else model

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        rows = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
        return _ROW.fullmatch(next(rows, "")) is not None

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        number = _tag_number(options)
        if not 3 <= number <= _COLUMNS:
            raise FileFault(
                0,
                f"column {number} of CoNLL-U cannot hold tags. "
                "Pass `tag_column='upos'`, xpos or a number from 3 to 10.",
            )
        spans = Spans.room_for(len(data) // 5)  # A row has at least ten bytes.
        words, sentences, fault, at = _parse(as_array(data), number - 1, gold, spans)
        if fault:
            raise Fault(at, _explain(fault, line_from(data, at), number))
        return spans.first(words, sentences)

    def running(self, data: bytes, spans: Spans) -> tuple[Tokens, Heads]:
        return read_tokens(data, spans, 0)

    def layer_cells(self, data: bytes, spans: Spans, options: ReadOptions) -> dict[Layer, I32]:
        layers = [layer for layer in options.wanted_layers if layer != self.column(options)]
        return cells_of(data, spans.words, layers)

    def column(self, options: ReadOptions) -> Column | None:
        return next((name for name, n in NUMBERS.items() if n == _tag_number(options)), None)

    def claim(self, options: ReadOptions) -> Claim | None:
        column, chosen = self.column(options), options.tag_column is not None
        if self.head:  # Only its shape said CoNLL-U, and another table may have ten columns.
            heads = _HEAD_CELL.findall(self.head)
            if not chosen and not all(cell.strip(b" _-0123456789") == b"" for cell in heads):
                return Claim.NOTHING
        if column in ("upos", "xpos"):
            return Claim.TAGS if self.head else None
        # MISC may hold anything, also beside the tags that a model learnt from it.
        is_models = column == options.default_column and (chosen or column != "misc")
        return None if is_models else Claim.OTHER_DATA

    def overwrite_fault(self, source: Source, offset: int, cell: str, may_be_tag: bool) -> Fault:
        number = _tag_number(source.options)
        if number == NUMBERS[source.options.default_column]:
            remedy = f"Pass `tag_column={number}` if it holds tags all the same, or"
        else:
            remedy = "Leave out `tag_column` to use the model's own column, or pass"
        return FileFault(
            offset,
            f"column {number} holds {quoted(cell)}, which is not a tag of the model, and tagging "
            f"would overwrite it. {remedy} `output_format='columns'` for the words and tags alone.",
        )

    def filled(self, source: Source, spans: Spans, found: Decoded) -> bytes:
        options, data = source.options, source.data
        _check_room(_tag_number(options), source.writing)
        if found.paths is not None:
            _check_listable(found)
            first_words = spans.words[spans.sentences[:-1], 0]
            data = with_comments(data, first_words, found.n_best())
            spans = self.parse(data, source.offset, options, False)
        if found.layers:
            data = with_layers(data, spans.words, found.layers)
            spans = self.parse(data, source.offset, options, False)
        gap = _COLUMNS - _tag_number(options)
        if found.confidences is not None or (gap and has_confidences(data)):
            data = with_misc(data, spans.slots, gap, found)
        else:
            data = super().filled(source._replace(data=data), spans, found)
        return without_comments(data) if found.paths is None else data

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> bytes:
        self.check_words(parsed, b"\t\r\n\0")
        self.check_tags(parsed, found, " " + self.reserved(source.options))
        batch = parsed.batch
        words = Slices(batch.data, batch.words)
        text, above, glued = token_fields(batch)
        number = _new_tag_number(source)
        _check_room(number, source.writing)
        layers = found.layers
        if source.writing.layers is None and layers and not np.all(parsed.from_text):
            layers = {
                layer: only_where(each, np.asarray(parsed.from_text))
                for layer, each in layers.items()
            }
        # What follows the last layer is one label, for each tag with a space after it and without.
        first, row = new_cells(found.labels, number, layers)
        endings = ["{0}\n"] * 2 if number == _COLUMNS else ["_\n", "SpaceAfter=No\n"]
        misc: list[Field] = []
        if found.confidences is not None:
            endings, misc = ["", "SpaceAfter=No|"], [*misc_items(found), "\n"]
        labels = [(row + ending).format(name) for name in found.names for ending in endings]
        middle = Labels(labels, 2 * found.tags + glued)
        notes = []
        if found.paths is not None:
            _check_listable(found)
            notes = [texts_field(list(map(comments, found.n_best())))]
        documents, paragraphs = Structure.of(source, parsed)
        headings = {at: f"# newdoc id = {name}\n" for at, name in documents.items()}
        template: list[Field | Each] = [
            sparse_field(headings, len(paragraphs)),
            Labels(["", "# newpar\n"], paragraphs),
            *_sentence_id(source, parsed),
            "\n# text = ",
            text,
            "\n",
            *notes,
            Each([*above, Numbers(), "\t", words, *first, middle, *misc]),
            "\n",
        ]
        return render(template, batch.sentences)


def _check_listable(found: Decoded) -> None:
    if spaced := [name for name in found.names if name.split() != [name]]:
        raise FileFault(
            0,
            f"the tag {quoted(spaced[0])} holds white space, so it would be misread in a list "
            "of tags. Pass `output_format='jsonl'`.",
        )


def _sentence_id(source: Source, parsed: Parsed) -> list[Field]:
    """The file's name and the sentence's byte offset, which any shard can work out.

    Sentences that share a record's place count on from it. They are fewer than its bytes. Those
    of a table have their row and their number in it.
    """
    places = parsed.places(parsed.batch.sentences[:-1].astype(np.int64))
    numbers = np.arange(len(places))
    repeats = numbers - np.maximum.accumulate(numbers * (np.diff(places, prepend=-1) > 0))
    start = f"# sent_id = {source.label}-"
    if isinstance(source.content, Rows):
        rows = source.content.numbers[places]
        return [
            start,
            Numbers(rows - source.offset, origin=source.offset),
            "-",
            Numbers(repeats + 1),
        ]
    return [start, Numbers(places + repeats, origin=source.offset)]


def _tag_number(options: ReadOptions) -> int:
    column = options.tag_column or options.default_column
    return column if isinstance(column, int) else NUMBERS[column]


def _new_tag_number(source: Source) -> int:
    """A number in the options counts the input's columns, so only a name has a say here."""
    named = source.options.tag_column
    column = named if isinstance(named, str) else source.options.default_column
    return NUMBERS[new_column(column, source.upos_tags)]


def _check_room(tag_number: int, writing: WriteOptions) -> None:
    if writing.confidence and tag_number == _COLUMNS:
        raise FileFault(0, "`confidence` needs column 10, MISC. Pass `tag_column='xpos'`.")


def _explain(fault: int, line: str, tag_number: int) -> str:
    fields = line.split("\t")
    if fault == _BAD_ID:
        return (
            f"{quoted(fields[0])} is not an ID such as 3, 3-4 or 3.1. "
            "Correct the row, or start it with # to make it a comment."
        )
    if fault == _NO_WORD:
        return "the word in column 2 is empty. Fill it in or remove the row."
    if fault == _NO_TAG:
        return f"{quoted(fields[1])} has no tag in column {tag_number}. Write its tag, or _."
    if len(fields) > 1:
        remedy = "Correct the row, or pass `format='columns'` if the file is not CoNLL-U."
    elif max(line.count(","), line.count(";")) >= _COLUMNS - 1:
        remedy = "This looks like a comma- or semicolon-separated export: save it with tabs."
    else:
        remedy = "Separate them with tabs, or pass `format` if the file is not CoNLL-U."
    return f"expected {_COLUMNS} tab-separated columns, found {len(fields)}. {remedy}"


@inlined
def is_range_or_empty_node(data: U8, start: int, mark: int, end: int) -> bool:
    if not start < mark < end - 1 or (data[mark] != _HYPHEN and data[mark] != _DOT):
        return False
    return skip_digits(data, mark + 1, end) == end


@kernel
def _parse(data: U8, tag_index: int, gold: bool, spans: Spans) -> tuple[int, int, int, int]:
    """Returns the numbers of words and sentences, a fault, and the start of its line."""
    words = sentences = following = 0
    while following < len(data):
        start, end, following = line_at(data, following)
        first, last = trim(data, start, end)
        if first == last:
            sentences = end_sentence(spans, words, sentences)
            continue
        if data[first] == _HASH:
            continue
        tabs = count(data, start, end, TAB)
        if tabs != _COLUMNS - 1 and not count(data, start, last, TAB) < _COLUMNS <= tabs:
            return words, sentences, _COLUMN_COUNT, start

        id_tab = find(data, start, end, TAB)
        id_start, id_end = trim(data, start, id_tab)
        digits_end = skip_digits(data, id_start, id_end)
        if digits_end < id_end or id_start == id_end:
            if is_range_or_empty_node(data, id_start, digits_end, id_end):
                continue
            return words, sentences, _BAD_ID, start
        if id_end - id_start == 1 and data[id_start] == _ONE:
            # Joined files may lack the blank line between them.
            sentences = end_sentence(spans, words, sentences)

        word_tab = find(data, id_tab + 1, end, TAB)
        word = trim(data, id_tab + 1, word_tab)
        slot = tab_field(data, word_tab + 1, end, tag_index - 2)
        if word[0] == word[1]:
            return words, sentences, _NO_WORD, start
        if gold and slot[0] == slot[1]:
            return words, sentences, _NO_TAG, start
        words = add_word(spans, words, word, slot, 0)
    return words, end_sentence(spans, words, sentences), _FINE, 0
