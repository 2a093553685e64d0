"""Sentences of a corpus that does not mark them: each ends at a stop and what closes after it."""

import re
import unicodedata

import numpy as np

from hmmcore.formats.parsing.conventions.markup import TAGGED_END_LINE
from hmmcore.formats.parsing.spans import Spans
from hmmcore.kernels.arrays import as_array

_STOPS = ".!?。！？؟۔।॥։።"
#: A stop, and the first byte of a word that cannot belong to the sentence before it.
STOP = b"(?:%s)" % "|".join(map(re.escape, _STOPS)).encode()
OPENER = rb"[\w\[\xc3-\xe1\xe4-\xee]"
_OPENER = re.compile(OPENER)
_MAY_BE_MARK = np.array([byte > 0x7F or not _OPENER.match(bytes([byte])) for byte in range(256)])
_LONGEST_MARK = 5
_SENTENCE_MARK = re.compile(rb"\n(?:%s)[ \t\r]*\n|<(?i:s|sentence)[ >]" % TAGGED_END_LINE)
_AFTER_WORDS = re.compile(rb"[^\s>][ \t\r]*\n[ \t\r]*\n")
# Blank lines are between paragraphs or documents if those have so many inner stops on average.
_INNER_STOPS = 2


def is_stop(word: str) -> bool:
    return bool(word) and not word.strip(_STOPS) and not word.startswith("..")


def lacks_breaks(head: bytes, stop_line: bytes) -> bool:
    """Whether a file with a word a line needs its stops to tell its sentences apart.

    `stop_line` matches from a line feed to the end of the next line, if its word is a stop.
    """
    if _SENTENCE_MARK.search(head):
        return False
    inner = len(re.findall(stop_line + rb"(?=[ \t]*[^\s<])", head))
    breaks = len(_AFTER_WORDS.findall(head))
    return not breaks or inner >= _INNER_STOPS * breaks


def ended_at_stops(data: bytes, spans: Spans) -> Spans:
    """With a sentence end after each stop too."""
    starts, ends = spans.words.T
    marks = np.flatnonzero(_MAY_BE_MARK[as_array(data)[starts]] & (ends - starts <= _LONGEST_MARK))
    firsts = spans.sentences[spans.sentences.searchsorted(marks, "right") - 1].tolist()
    found, quote = [0], -1
    for at, first, (start, end) in zip(
        marks.tolist(), firsts, spans.words[marks].tolist(), strict=True
    ):
        word = data[start:end].decode()
        follows = found[-1] == at > first and not _OPENER.match(data, start)
        is_open = quote >= max(first, found[-1 - follows])
        if follows and (is_stop(word) or _closes(word) or (word == '"' and is_open)):
            found[-1] += 1
        elif is_stop(word):
            found.append(at + 1)
        if word == '"':
            quote = -1 if is_open else at
    return spans._replace(sentences=np.union1d(spans.sentences, found).astype(np.int32))


def _closes(word: str) -> bool:
    return word in ("''", "-RRB-") or unicodedata.category(word[0]) in ("Pe", "Pf")
