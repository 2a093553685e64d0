"""CoNLL-U, and CoNLL-X, whose ten columns have the word and the tags in the same places."""

import re
from pathlib import PurePosixPath

import numpy as np

from hmmcore.batch import Column
from hmmcore.compiled import U8, inlined, kernel
from hmmcore.formats.base import Fault, FileFault, Parsed, Source, as_array, line_from, quoted
from hmmcore.formats.conllu_extras import comments, misc_items, with_comments, with_confidences
from hmmcore.formats.extras import Extras, texts_field
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.plain import PlainFormat
from hmmcore.formats.rendering import Each, Field, Labels, Numbers, Slices, render
from hmmcore.formats.scanning import TAB, count, find, line_at, tab_field, trim
from hmmcore.formats.spans import Spans, add_word, end_sentence

UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_COLUMNS = 10
_NUMBERS: dict[Column, int] = {"upos": 4, "xpos": 5}
_ROW = re.compile(r" *\d+([-.]\d+)? *(\t[^\t]*){9}\t*")
_HASH, _HYPHEN, _DOT, _ZERO, _ONE, _NINE = b"#-.019"
_FINE, _COLUMN_COUNT, _BAD_ID, _NO_WORD, _NO_TAG = range(5)


class Conllu(PlainFormat):
    name = tagged_as = "conllu"
    suffixes = (".conllu",)
    ends_at_blank_line = True
    holds = ("--confidence", "--n-best")

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        rows = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
        return _ROW.fullmatch(next(rows, "")) is not None

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        number = _tag_number(options)
        if not 3 <= number <= _COLUMNS:
            raise FileFault(
                0,
                f"column {number} of CoNLL-U cannot hold tags. "
                "Pass --tag-column upos, xpos or a number from 3 to 10.",
            )
        if options.confidence and number == _COLUMNS:
            raise FileFault(0, "--confidence needs column 10, MISC. Pass another --tag-column.")
        spans = Spans.room_for(len(data) // 5)  # A row has at least ten bytes.
        words, sentences, fault, at = _parse(as_array(data), number - 1, gold, spans)
        if fault:
            raise Fault(at, _explain(fault, line_from(data, at), number))
        return spans.first(words, sentences)

    def column(self, options: ReadOptions) -> Column | None:
        return next((name for name, n in _NUMBERS.items() if n == _tag_number(options)), None)

    def filled(self, source: Source, spans: Spans, tags: Labels, extras: Extras) -> bytes:
        options, data = source.options, source.data
        if extras.n_best is not None:
            _check_listable(tags)
            first_words = spans.words[spans.sentences[:-1], 0]
            data = with_comments(data, first_words, extras.n_best)
            spans = self.parse(data, source.offset, options, False)
        if extras.confidences is None:
            return super().filled(source._replace(data=data), spans, tags, extras)
        items = misc_items(extras, extras.confidences)
        return with_confidences(data, spans.slots, _COLUMNS - _tag_number(options), tags, items)

    def write(self, source: Source, parsed: Parsed, tags: Labels, extras: Extras) -> bytes:
        self.check_words(parsed, b"\t\r\n\0")
        self.check_tags(parsed, tags, " " + self.reserved(source.options))
        batch = parsed.batch
        words = Slices(batch.data, batch.words)
        glued = np.zeros(batch.word_count, bool) if parsed.glued is None else parsed.glued
        # Everything between the word and MISC is one label.
        wanted = (source.options.default_column, source.options.tag_column)
        is_upos = "xpos" not in wanted and UPOS.issuperset(tags.names)
        row = "\t_\t{}\t_\t_\t_\t_\t_\t" if is_upos else "\t_\t_\t{}\t_\t_\t_\t_\t"
        middle = Labels([row.format(name) for name in tags.names], tags.chosen)
        misc: list[Field] = [Labels(["_\n", "SpaceAfter=No\n"], glued)]
        if extras.confidences is not None:
            items = misc_items(extras, extras.confidences)
            misc = [Labels(["", "SpaceAfter=No|"], glued), *items, "\n"]
        notes = []
        if extras.n_best is not None:
            _check_listable(tags)
            notes = [texts_field(list(map(comments, extras.n_best)))]
        spaced = ~glued
        spaced[batch.sentences[1:] - 1] = False
        template: list[Field | Each] = [
            *_sentence_id(source, parsed),
            "\n# text = ",
            Each([words, Labels(["", " "], spaced)]),
            "\n",
            *notes,
            Each([Numbers(), "\t", words, middle, *misc]),
            "\n",
        ]
        return render(template, batch.sentences)


def _check_listable(tags: Labels) -> None:
    if spaced := [name for name in tags.names if name.split() != [name]]:
        raise FileFault(
            0,
            f"the tag {quoted(spaced[0])} holds white space, so it would be misread in a list "
            "of tags. Pass --output-format jsonl.",
        )


def _sentence_id(source: Source, parsed: Parsed) -> list[Field]:
    """The file's name and the sentence's byte offset, which any shard can work out.

    Sentences that share a record's place count on from it. They are fewer than its bytes.
    """
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(source.name).name.partition(".")[0])
    places = parsed.places(parsed.batch.sentences[:-1].astype(np.int64))
    repeats = np.arange(len(places)) - np.searchsorted(places, places)
    return [f"# sent_id = {name}-", Numbers(source.offset + places + repeats)]


def _tag_number(options: ReadOptions) -> int:
    column = options.tag_column or options.default_column
    return column if isinstance(column, int) else _NUMBERS[column]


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
        remedy = "Correct the row, or pass --format columns if the file is not CoNLL-U."
    elif max(line.count(","), line.count(";")) >= _COLUMNS - 1:
        remedy = "This looks like a comma- or semicolon-separated export: save it with tabs."
    else:
        remedy = "Separate them with tabs, or pass --format if the file is not CoNLL-U."
    return f"expected {_COLUMNS} tab-separated columns, found {len(fields)}. {remedy}"


@inlined
def _skip_digits(data: U8, start: int, end: int) -> int:
    while start < end and _ZERO <= data[start] <= _NINE:
        start += 1
    return start


@inlined
def _is_range_or_empty_node(data: U8, start: int, mark: int, end: int) -> bool:
    if not start < mark < end - 1 or (data[mark] != _HYPHEN and data[mark] != _DOT):
        return False
    return _skip_digits(data, mark + 1, end) == end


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
        digits_end = _skip_digits(data, id_start, id_end)
        if digits_end < id_end or id_start == id_end:
            if _is_range_or_empty_node(data, id_start, digits_end, id_end):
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
