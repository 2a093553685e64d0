"""A sentence a line, as `word/TAG`. The tag follows the last separator, so `1/2/NUM` works."""

import re
import string

import numpy as np

from hmmcore.formats.base import BYTE_ORDER_MARK, Format, Parsed, Source
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.tokens import TokenLines, first_joined_line, split_words
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.formats.parsing.overwriting import Claim
from hmmcore.formats.parsing.spans import Spans
from hmmcore.formats.writing.rendering import Each, Slices, render
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import U8, kernel
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded

_UNDERSCORE = ord("_")
_ENOUGH = 3
_FIRST_SENTENCE = re.compile(rb"(?:\s|\xef\xbb\xbf)*+.+\n")


class WordTag(TokenLines):
    name = "wordtag"
    suffixes = (".pos",)

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        if JsonLines().fits(lines, options):
            return False
        # Most is enough: the parser says more about a stray word than "unknown format" would.
        tokens = re.findall(r"[^ \t]+", " ".join(lines))
        tagged = [options.separator in token[1:-1] for token in tokens]
        return sum(tagged) > 0.9 * len(tagged)

    def adapted(self, head: bytes, complete: bool, gold: bool) -> Format | None:
        if found := _FIRST_SENTENCE.match(head):
            return WordTag(head=found[0])
        return self if complete else None

    def claim(self, options: ReadOptions) -> Claim:
        """Unlike prose with slashes, tagged text has tags that recur, and tags its punctuation."""
        tokens = set(self.head.decode(errors="replace").split())
        pairs = [token.rpartition(options.separator)[::2] for token in tokens]
        repeats = len(pairs) - len({tag for _, tag in pairs})
        marks = any(not word.strip(string.punctuation) for word, _ in pairs)
        tagged = repeats >= _ENOUGH or (marks and len(pairs) >= _ENOUGH)
        return Claim.TAGS if tagged or options.tag_column == 2 else Claim.NOTHING

    def overwrite_fault(self, source: Source, offset: int, cell: str, may_be_tag: bool) -> Fault:
        remedy = "`tag_column=2`" if may_be_tag else "`output_format='columns'`"
        return Fault(
            offset,
            f"{quoted(cell)} after {source.options.separator!r} is not a tag of the model, and "
            "tagging would overwrite it. Pass `format='tokens'` if it is part of the word, "
            f"or {remedy} if it is a tag of another set.",
        )

    def parse(self, data: bytes, offset: int, options: ReadOptions, gold: bool) -> Spans:
        spans = split_words(data, options.separator)
        untagged = _split_tags(as_array(data), ord(options.separator), spans)
        if untagged >= 0:
            start, end = spans.words[untagged].tolist()
            remedy = (
                "untagged text cannot be used here" if gold else "or `format='tokens'` for text"
            )
            raise Fault(
                start,
                f"{quoted(data[start:end].decode())} is not a word with a tag, as in "
                f"dog{options.separator}NOUN. Add what is missing, or pass `separator` if another "
                f"mark comes before the tags ({remedy}).",
            )
        return spans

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


@kernel
def _split_tags(data: U8, separator: int, spans: Spans) -> int:
    """Move each token's tag from its word to its slot. Returns the first with none, or -1."""
    for index in range(len(spans.words)):
        start, end = spans.words[index, 0], spans.words[index, 1]
        mark = end - 2
        while mark > start and data[mark] != separator:
            mark -= 1
        no_tag_sign = mark == end - 2 and data[end - 1] == _UNDERSCORE
        if mark <= start or (data[end - 1] == separator and not no_tag_sign):
            return index
        spans.words[index, 1] = mark
        spans.slots[index, 0] = mark + 1
        spans.joiners[index] = 0
    return -1
