"""A sentence a line, as `word/TAG`. The tag follows the last separator, so `1/2/NUM` works."""

import re
import string
from dataclasses import dataclass

import numpy as np

from hmmcore.formats.base import BYTE_ORDER_MARK, LINE_END, Format, Head, Parsed, RecordEnd, Source
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.tagged_words import tagged_words
from hmmcore.formats.lines.tokens import TokenLines, check_spaces, first_joined_line
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.conventions.markup import TAGGED_END_LINE
from hmmcore.formats.parsing.conventions.stops import (
    OPENER,
    STOP,
    ended_at_stops,
    is_stop,
    lacks_breaks,
)
from hmmcore.formats.parsing.conventions.tag_signs import are_tags, words_and_cells
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.formats.parsing.overwriting import Claim
from hmmcore.formats.parsing.spans import Spans
from hmmcore.formats.writing.rendering import Each, Slices, render
from hmmcore.kernels.arrays import as_array
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded

_ENOUGH = 3
_SEPARATORS = "/_|#\\^"
_SETTLING_BYTES, _FIRST_WORDS = 1 << 13, 20
_CHUNK = re.compile(rb"(?m)^[ \t]*\[ ")


def separator_in(data: bytes, given: str) -> str | None:
    """The given one if the text fits it, or else another if the user may not have chosen it."""
    for separator in _SEPARATORS if given == ReadOptions.separator else given:
        starts, ends = (spans := tagged_words(data, separator)).slots.T
        # Most is enough: the parser says more about a stray word than "unknown format" would.
        is_everywhere = np.count_nonzero(starts < ends) > 0.9 * len(starts)
        if is_everywhere and (separator == given or _is_evident(data, spans, separator)):
            return separator
    return None


def _is_evident(data: bytes, spans: Spans, separator: str) -> bool:
    """Unlike in `first_name` or `dogs|dog|NOUN`."""
    words, cells = words_and_cells(data, spans)
    is_last = 2 * sum(separator in word for word in words) <= len(words)
    return is_last and (all(cell[:1].isupper() for cell in cells) or are_tags(words, cells))


@dataclass(frozen=True)
class WordTag(TokenLines):
    """As a file lays it out.

    Attributes:
        separator: the file's own.
        flowing: whether a sentence runs over several lines, of a word or a chunk each.
        unbroken: whether it then ends at a stop.
    """

    name = "wordtag"
    suffixes = (".pos",)

    separator: str | None = None
    flowing: bool = False
    unbroken: bool = False

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        if JsonLines().fits(lines, options):
            return False
        return separator_in("\n".join(lines).encode(), options.separator) is not None

    def adapted(self, head: Head) -> Format | None:
        size = head.data.find(b"\n", _SETTLING_BYTES) + 1 or head.data.rfind(b"\n") + 1
        data = head.data[: size or len(head.data) * head.complete].decode(errors="ignore").encode()
        separator = separator_in(data, head.options.separator) or head.options.separator
        spans = tagged_words(data, separator)
        if not len(spans.words):
            return self if head.complete else None
        flowing, unbroken = _flow(data, spans, separator)
        last = min(_FIRST_WORDS, len(spans.words)) if flowing else spans.sentences[1]
        return WordTag(separator, flowing, unbroken, head=data[: spans.slots[last - 1, 1]])

    def record_end(self, options: ReadOptions) -> RecordEnd:
        if not self.flowing:
            return LINE_END
        pattern = rb"\n(?:%s)?[ \t\r]*\n" % TAGGED_END_LINE
        if self.unbroken:
            stop = _stop_line(self._separator(options))
            pattern += rb"|%s(?=(?:\[ )?(?!\[)%s)" % (stop, OPENER)
        return RecordEnd(pattern, "a blank line")

    def _separator(self, options: ReadOptions) -> str:
        return self.separator or options.separator

    def reserved(self, options: ReadOptions) -> str:
        return " \t\r\n\0" + self._separator(options)

    def claim(self, options: ReadOptions) -> Claim:
        """Unlike prose with slashes, tagged text has tags that recur, and tags its punctuation."""
        tokens = set(self.head.decode(errors="replace").split())
        pairs = [token.rpartition(self._separator(options))[::2] for token in tokens]
        pairs = [pair for pair in pairs if pair[0]]
        repeats = len(pairs) - len({tag for _, tag in pairs})
        marks = any(not word.strip(string.punctuation) for word, _ in pairs)
        tagged = repeats >= _ENOUGH or (marks and len(pairs) >= _ENOUGH)
        return Claim.TAGS if tagged or options.tag_column == 2 else Claim.NOTHING

    def overwrite_fault(self, source: Source, offset: int, cell: str, may_be_tag: bool) -> Fault:
        remedy = "`tag_column=2`" if may_be_tag else "`output_format='columns'`"
        return Fault(
            offset,
            f"{quoted(cell)} after {self._separator(source.options)!r} is not a tag of the model, "
            "and tagging would overwrite it. Pass `format='tokens'` if it is part of the word, "
            f"or {remedy} if it is a tag of another set.",
        )

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        separator = self._separator(options)
        spans = tagged_words(data, separator, self.flowing)
        check_spaces(data, spans)
        if (untagged := spans.slots[:, 0] == spans.slots[:, 1]).any():
            start, end = spans.words[untagged.argmax()].tolist()
            remedy = (
                "untagged text cannot be used here" if gold else "or `format='tokens'` for text"
            )
            raise Fault(
                start,
                f"{quoted(data[start:end].decode())} is not a word with a tag, as in "
                f"dog{separator}NOUN. Add what is missing, or pass `separator` if another "
                f"mark comes before the tags ({remedy}).",
            )
        return ended_at_stops(data, spans) if self.unbroken else spans

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> bytes:
        parsed = parsed._replace(batch=_with_no_break_spaces(parsed))
        self.check_words(parsed, b" \t\r\n\0", (BYTE_ORDER_MARK,))
        self.check_tags(parsed, found, self.reserved(source.options))
        batch = parsed.batch
        if (line := first_joined_line(batch.data, batch.words, batch.sentences)) is not None:
            raise self.unwritable(parsed, line)
        word = Each([Slices(batch.data, batch.words), source.options.separator, found.labels], " ")
        return render([word, "\n"], batch.sentences)


def _with_no_break_spaces(parsed: Parsed) -> Batch:
    """A space would part a word that the splitter has joined."""
    batch = parsed.batch
    if parsed.from_text is None:
        return batch
    spaces = np.append(0, np.cumsum(as_array(batch.data) == ord(" "), dtype=np.int32))
    spaced = spaces[batch.words[:, 1]] > spaces[batch.words[:, 0]]
    return batch.respelt(np.flatnonzero(spaced & parsed.from_text), " ", "\xa0")


def _stop_line(separator: str) -> bytes:
    mark = re.escape(separator.encode())
    return rb"\s%s%s[^\s%s]{1,99}[ \t\r]*\n" % (STOP, mark, mark)


def _flow(data: bytes, spans: Spans, separator: str) -> tuple[bool, bool]:
    """`flowing` and `unbroken`, from the words of a file's first lines."""
    lines, chunked = len(spans.sentences) - 1, _CHUNK.search(data)
    if lines == 1 or not (chunked or lines == len(spans.words)):
        return False, False
    stops = sum(is_stop(data[start:end].decode()) for start, end in spans.words.tolist())
    if chunked:
        return (2 * lines > 3 * stops,) * 2
    groups = len(tagged_words(data, separator, True).sentences) - 1
    if groups == 1 or lacks_breaks(data, _stop_line(separator)):
        return (stops > 0 and lines > _ENOUGH,) * 2  # With no stops, it is a list of words.
    return groups < lines, False
