"""Sentences of a corpus that does not mark them: each ends at a stop and what closes after it."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from hmmcore.formats.parsing.markup import BOUNDARY, WORDS, Row, rows_of
from hmmcore.formats.parsing.spans import Spans
from hmmcore.kernels.arrays import as_array

_STOPS = ".!?。！？؟۔।॥։።"
#: A stop, and the first byte of a word that cannot belong to the sentence before it.
STOP = b"(?:%s)" % "|".join(map(re.escape, _STOPS)).encode()
OPENER = rb"[\w\[\xc3-\xe1\xe4-\xee]"
_OPENER = re.compile(OPENER)
_MAY_BE_MARK = np.array([byte > 0x7F or not _OPENER.match(bytes([byte])) for byte in range(256)])
_LONGEST_MARK = 5
_SENTENCE_MARK = re.compile(rb"(?m)^[ \t]*(?:</?s[ >]|</?[Ss]entence[ >]|EOS\r?\n)")
# Blank lines are between paragraphs or documents if the first of those has so many inner stops.
_SEVERAL = 3


def is_stop(word: str) -> bool:
    return bool(word) and not word.strip(_STOPS) and not word.startswith("..")


def lacks_breaks(head: bytes, word_of: Callable[[Row], str], tagged: bool) -> bool:
    """Whether a file with a word a line needs its stops to tell its sentences apart."""
    words: list[str] = []
    ended = False
    for row in rows_of(head):
        kind = row.kind(tagged)
        if kind == WORDS and ended:
            return _inner_stops(words) >= _SEVERAL
        if kind == WORDS:
            words.append(word_of(row))
        elif kind == BOUNDARY and words and not ended:
            if row.text.strip():
                return not _SENTENCE_MARK.search(head)
            ended = True
    return not ended or _inner_stops(words) > 0


def _inner_stops(words: list[str]) -> int:
    """How many are followed by a capital, perhaps after other marks."""
    kept = [word for word in words if is_stop(word) or word[:1].isalnum()]
    return sum(is_stop(a) and b[0].isalpha() and not b[0].islower() for a, b in pairwise(kept[1:]))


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
