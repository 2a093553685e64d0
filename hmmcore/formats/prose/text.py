"""Raw prose. It has no place for tags, so tagging writes it in another format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from hmmcore.formats.base import BLANK_LINE, LINE_END, Format, Head, Parsed, RecordEnd, Source
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import FileFault, refuse_untagged
from hmmcore.formats.prose.disguised import tagged_format
from hmmcore.kernels.compiled import I64
from hmmcore.splitting.proposing.units import SEVERAL_WORDS
from hmmcore.splitting.sections import forced_cuts
from hmmcore.splitting.splitter import UnsegmentedError

_HEAD = 1 << 13
# The first byte of a letter that may be of a script without spaces.
_WIDE_LETTER = re.compile(rb"[\xe0\xe1\xe3-\xe9]")
PROSE = BLANK_LINE._replace(is_prose=True)


@dataclass(frozen=True)
class Text(Format):
    name = "text"
    tagged_as = "conllu"
    suffixes = (".txt",)
    ends_at_blank_line = True

    #: The start of the file, which shows whether it is in a script that the model can split.
    head: bytes = field(default=b"", repr=False)

    def adapted(self, head: Head) -> Format | None:
        return Text(head.data[:_HEAD]) if head.data or head.complete else None

    def record_end(self, options: ReadOptions) -> RecordEnd:
        return LINE_END if options.sentence_per_line else PROSE

    def read(self, source: Source) -> Parsed:
        if source.gold:
            raise refuse_untagged(self.name)
        is_guessed = source.offset == 0 and not source.options.format
        if is_guessed and (name := tagged_format(self.head, source.options, source.tags)):
            raise FileFault(
                0,
                f"this looks like a tagged corpus, not prose. Pass `format='{name}'` to tag its "
                "words anew, or `format='text'` if it is prose.",
            )
        return parsed_prose(source, self.head, forced_cuts(source.data, source.offset))


def parsed_prose(source: Source, head: bytes, breaks: Iterable[int]) -> Parsed:
    """`head` is the start of the file's text, and `breaks` are the source's forced cuts."""
    try:
        head = head[:_HEAD].decode(errors="ignore").encode() if source.offset == 0 else b""
        if len(_WIDE_LETTER.findall(head)) >= SEVERAL_WORDS:
            source.splitter().split(head)
    except UnsegmentedError as error:
        raise FileFault(error.offset, str(error)) from None
    per_line = source.options.sentence_per_line
    batch = source.splitter().split(source.data, per_line, breaks, strict=False)
    tokens = batch.tokens
    assert tokens is not None
    if not source.is_last and batch.word_count:
        tokens.glued[-1] = tokens.spans[-1, 1] == len(source.data)

    def places(words: I64) -> I64:
        owners = tokens.words.searchsorted(words.astype(np.int32), "right") - 1
        return np.asarray(tokens.spans[owners, 0], np.int64)

    return Parsed(batch, places, {}, np.ones(batch.word_count, bool))
