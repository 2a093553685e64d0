"""Raw prose. It has no place for tags, so tagging writes it in another format."""

import numpy as np

from hmmcore.formats.base import BLANK_LINE, LINE_END, Format, Parsed, RecordEnd, Source
from hmmcore.formats.conllu.format import Conllu
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.parsing.faults import Fault, FileFault, refuse_untagged
from hmmcore.splitting.characters import LONG_WORD
from hmmcore.splitting.splitter import UnsegmentedError

_HEAD = 1 << 12
# The places where the splitter ends a sentence whatever follows, and looks no further.
_SURE_END = RecordEnd(
    rb"(?:\n|[a-z\x80-\xff]{%d}[.!?])[ \t\r]*\n" % LONG_WORD,
    f"{BLANK_LINE.name} or pass `sentence_per_line`",
)


class Text(Format):
    name = "text"
    tagged_as = "conllu"
    suffixes = (".txt",)
    ends_at_blank_line = True

    def record_end(self, options: ReadOptions) -> RecordEnd:
        return LINE_END if options.sentence_per_line else _SURE_END

    def read(self, source: Source) -> Parsed:
        if source.gold:
            raise refuse_untagged(self.name)
        if source.offset == 0 and not source.options.format:
            lines = source.data[:_HEAD].decode(errors="ignore").lstrip("\ufeff").splitlines()
            if Conllu().fits(lines, source.options):
                raise FileFault(0, "this looks like CoNLL-U. Pass `format='conllu'`, or text.")
        try:
            batch = source.splitter().split(source.data, source.options.sentence_per_line)
        except UnsegmentedError as error:
            raise Fault(error.offset, str(error)) from None
        places = batch.words[:, 0]
        return Parsed(batch, lambda words: places[words].astype(np.int64), None, spaceless=True)
