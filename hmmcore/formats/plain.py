"""What the plain-text formats share: a word and its tag are spans of the file's own bytes."""

from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np

from hmmcore.formats.base import Format, Parsed, Source
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import Fault, FileFault, quoted
from hmmcore.formats.parsing.overwriting import Cells, Claim, are_own, first_data, mostly_own
from hmmcore.formats.parsing.spans import Spans
from hmmcore.formats.writing.splicing import splice
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, kernel
from hmmcore.text.batch import TAGS, Batch, Heads, Tokens
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import BLANK_IS_VALUE, Column, Layer

MAX_FIRST_SENTENCE = 1000
_UNDERSCORE, _SPACE = b"_ "


@dataclass(frozen=True)
class PlainFormat(Format):
    #: The file up to the end of its first sentence, where that shows what its tags' places hold.
    head: bytes = field(default=b"", repr=False, kw_only=True)

    @abstractmethod
    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        """The arguments are those of a `Source`. Raises a Fault at the first bad record."""

    @property
    def filled_as(self) -> tuple[str, ...]:
        """The formats that a file is in once its tags are filled in."""
        return (self.tagged_as,)

    def unescaped(self, data: bytes, words: I32, tags: I32) -> tuple[bytes, I32, I32]:
        """The text and the spans as the file means them."""
        return data, words, tags

    def unescaped_cells(self, data: bytes, cells: I32) -> tuple[bytes, I32]:
        """Likewise for a layer."""
        return data, cells

    def running(self, data: bytes, spans: Spans) -> tuple[Tokens, Heads] | tuple[None, None]:
        """How the words stood in running text, if the format says."""
        return None, None

    def layer_cells(self, data: bytes, spans: Spans, options: ReadOptions) -> dict[Layer, I32]:
        """The spans of the wanted layers that the file has beside its tags."""
        return {}

    def column(self, options: ReadOptions) -> Column | None:
        """The CoNLL-U column that the tags are in, if any."""
        return None

    def reserved(self, options: ReadOptions) -> str:
        """The characters that a tag cannot hold in this format's output."""
        return "\t\r\n\0"

    def claim(self, options: ReadOptions) -> Claim | None:
        """What is said to be in the tags' places, or None if it is certain to be tags."""
        return None

    def overwrite_fault(self, source: Source, offset: int, cell: str, may_be_tag: bool) -> Fault:
        """For a `cell` in a tag's place. Only formats that make a `claim` have this.

        `may_be_tag` says that it would pass as another set's tag, if the user said that it is one.
        """
        raise NotImplementedError

    def filled(self, source: Source, spans: Spans, found: Decoded) -> bytes:
        """The source with the results in it. A format that `holds` extras adds them here."""
        return splice(source.data, spans, found.tags, found.names)

    def read(self, source: Source) -> Parsed:
        spans = self.parse(source.data, source.offset, source.options, source.gold)
        data, words, slots = self.unescaped(source.data, spans.words, spans.slots)
        batch = Batch(data, words, spans.sentences)
        if source.gold:
            if source.offset == 0:
                _check_breaks(spans)
            column = self.column(source.options) or TAGS
            tokens, heads = self.running(source.data, spans)
            if (source.options.default_column if column == TAGS else column) not in BLANK_IS_VALUE:
                _clear_underscores(as_array(data), slots)
            columns: dict[str, I32] = {}
            for layer, cells in self.layer_cells(source.data, spans, source.options).items():
                data, columns[layer] = self.unescaped_cells(data, cells)
                if layer not in BLANK_IS_VALUE:
                    _clear_underscores(as_array(data), columns[layer])
            columns[column] = slots
            batch = Batch(data, words, spans.sentences, columns, column, tokens, heads)

        def fill(found: Decoded) -> bytes:
            self._check_slots(source, parsed, slots, found)
            self.check_tags(parsed, found, self.reserved(source.options))
            return self.filled(source, spans, found)

        parsed = Parsed(batch, lambda words: spans.words[words, 0].astype(np.int64))
        return Parsed(batch, parsed.places, dict.fromkeys(self.filled_as, fill))

    def _check_slots(self, source: Source, parsed: Parsed, slots: I32, found: Decoded) -> None:
        """Refuse to overwrite anything but tags: the whole file if it starts so, else a record."""
        claim = self.claim(source.options)
        if claim is None or are_own(cells := Cells.of(parsed.batch, slots), found.names):
            return
        head = self._head_cells(source.options)
        trusted = mostly_own(head, found.names)
        if (word := first_data(cells, found.names, claim, trusted)) is None:
            return
        cell = cells.values[cells.chosen[word]]
        may_be_tag = not trusted and first_data(cells, found.names, Claim.TAGS, False) is None
        fault = self.overwrite_fault(
            source, int(parsed.places(np.array([word]))[0]), cell, may_be_tag
        )
        if not trusted and first_data(head, found.names, claim, trusted) is not None:
            raise FileFault(fault.offset, fault.message)
        raise fault

    def _head_cells(self, options: ReadOptions) -> Cells:
        head = self.head.decode(errors="replace").encode()
        try:
            spans = self.parse(head, 0, options, False)
        except Fault:  # The chunk that holds the bad record reports it.
            spans = Spans.room_for(0).first(0, 0)
        data, words, slots = self.unescaped(head, spans.words, spans.slots)
        return Cells.of(Batch(data, words, spans.sentences), slots)

    def check_tags(self, parsed: Parsed, found: Decoded, reserved: str) -> None:
        marks = set(reserved)
        unwritable = [tag for tag, name in enumerate(found.names) if not marks.isdisjoint(name)]
        if unwritable and len(words := np.flatnonzero(np.isin(found.tags, unwritable))):
            name = found.names[found.tags[words[0]]]
            mark = next(character for character in name if character in marks)
            raise parsed.fault(
                words[0],
                f"the tag {quoted(name)} holds {mark!r}, so it would be misread in this format. "
                "Pass another `separator`, or `output_format='jsonl'`.",
            )

    def check_words(self, parsed: Parsed, reserved: bytes, starts: tuple[bytes, ...] = ()) -> None:
        """Refuse words with `reserved` white space, one of the `starts`, or an escape."""
        data, words = parsed.batch.data, parsed.batch.words
        marked = np.zeros(256, np.uint8)
        marked[list(reserved)] = 1
        plain = parsed.from_text is not None and parsed.from_text.all()
        bad = [] if plain else [_first_marked(as_array(data), words, marked)]
        meant = self.unescaped(data, words, words[:0])[1]
        if meant is not words:
            bad += np.flatnonzero((meant != words).any(axis=1))[:1].tolist()
        for start in starts:
            if start in data:
                alike = np.flatnonzero(as_array(data)[words[:, 0]] == start[0]).tolist()
                bad += [word for word in alike if data.startswith(start, *words[word])][:1]
        if unfit := [word for word in bad if word >= 0]:
            raise self.unwritable(parsed, min(unfit))

    def unwritable(self, parsed: Parsed, word: int) -> Fault:
        spelling = parsed.batch.data[slice(*parsed.batch.words[word])].decode()
        return parsed.fault(
            word,
            f"the word {quoted(spelling)} would be misread in the {self.name} format. "
            "Pass `output_format='jsonl'`, which holds any word.",
        )


def _check_breaks(spans: Spans) -> None:
    if len(spans.words) and spans.sentences[1] > MAX_FIRST_SENTENCE:
        raise FileFault(
            int(spans.words[0, 0]),
            f"the file has no sentence breaks in its first {spans.sentences[1]:,} words. End each "
            "sentence with a blank line, or give it a line of its own in the wordtag format.",
        )


@kernel
def _clear_underscores(data: U8, tags: I32) -> None:
    for index in range(len(tags)):
        start = tags[index, 0]
        if tags[index, 1] == start + 1 and data[start] == _UNDERSCORE:
            tags[index, 1] = start


@kernel
def _first_marked(data: U8, words: I32, marked: U8) -> int:
    """The first word with a marked byte, or with a space at an end, which readers trim. Or -1."""
    for index in range(len(words)):
        start, end = words[index, 0], words[index, 1]
        found = (data[start] == _SPACE) | (data[end - 1] == _SPACE)
        for at in range(start, end):
            found |= marked[data[at]] != 0
        if found:
            return index
    return -1
