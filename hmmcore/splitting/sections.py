"""Where a long stretch of raw text is cut though it has no blank line.

Workers can share a file only at places that each finds alone, without a model. A blank line is one.
So is a *forced cut*: the text is a row of windows, and each whole window that has no blank line is
cut at its likeliest sentence end. The splitter never looks across either.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.text.batch import Batch, Tokens

WINDOW = 1 << 14
#: A long text is split in sections of about this size, which bounds the memory for it.
SECTION = 1 << 19
BLANK_LINE_PATTERN = rb"\n[ \t\r]*\n"

_BLANK_LINE = re.compile(BLANK_LINE_PATTERN)
# No abbreviation is as long as these words, and none has a space before its dot.
_STOP = rb"[.!?](?:(?<=[a-z]{8}.)|(?<=[\x80-\xff]{14}.)|(?<=[a-z\x80-\xff]{4} .))"
_WIDE_STOP = b"(?:%s)" % "|".join("。！？؟۔।։።။។").encode()
_LIKELIEST_FIRST = [
    re.compile(pattern)
    for pattern in (
        # This may be the end of a blank line that began earlier, where a reader may cut anyway.
        rb"\A[ \t\r]*\n",
        _STOP + rb"[ \t\r]*\n",
        _WIDE_STOP + rb"[ \t\r]*\n",
        _STOP + rb" +(?=[A-Z\xc3-\xe1\xea-\xed])",
        _WIDE_STOP + rb" *(?=[\xd4-\xe1\xe4-\xed])",
        rb"[.!?](?<=[a-z\x80-\xff]{4}.)\s+(?=[A-Z])",
        rb"\n",
        rb"[.!?] +",
        rb" ",
        # Before a plain letter or an emoji of its own, and else before anything.
        rb"(?s:.)(?=[!-~\xc3-\xcb\xd0-\xd4\xe4-\xed]|\xe0\xb8[\x81-\xae])",
        rb"[^\x8d](?=\xf0\x9f[^\x87\x8f]|\xf0\x9f\x8f[^\xbb-\xbf])",
        rb"(?s:.)(?=[^\x00- \x80-\xbf])",
        rb"(?s:.)(?=[^\x80-\xbf])",
        rb"(?s:.)",
    )
]


def forced_cuts(data: bytes, offset: int = 0) -> Iterator[int]:
    """Those in `data`, which starts at this offset of its text. They are counted from its start."""
    for start in range(-offset % WINDOW, len(data) - WINDOW + 1, WINDOW):
        if not _BLANK_LINE.search(data, start, start + WINDOW):
            window = data[start : start + WINDOW]  # A copy, so that no pattern looks behind it.
            found = (pattern.search(window) for pattern in _LIKELIEST_FIRST)
            yield start + next(filter(None, found)).end()


def sections(
    data: bytes, cuts: Sequence[int], sentence_per_line: bool
) -> Iterator[tuple[int, int, list[int]]]:
    """Each one's start and end, and the forced `cuts` inside it, counted from its start."""
    start = 0
    while start < len(data):
        least = start + SECTION
        forced = cuts[at] if (at := bisect_left(cuts, least)) < len(cuts) else len(data)
        line = data.find(b"\n", least, least + SECTION) + 1 if sentence_per_line else 0
        blank = _BLANK_LINE.search(data, least, forced)
        end = line or (blank.end() if blank else forced)
        yield (
            start,
            end,
            [cut - start for cut in cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]],
        )
        start = end


def joined(data: bytes, parts: Sequence[tuple[int, int, Batch]], sentence_per_line: bool) -> Batch:
    """From each section's start, end and batch. Words that the text does not spell follow it."""
    texts, size, count = [data], len(data), 0
    words, sentences, spans, firsts, glued = [], [], [], [], []
    for start, end, part in parts:
        assert part.tokens is not None
        texts.append(part.data[end - start :])
        shifts = np.where(part.words[:, 0] < end - start, start, size - (end - start))
        words.append(part.words + shifts.astype(np.int32)[:, None])
        sentences.append(part.sentences[:-1] + count)
        spans.append(part.tokens.spans + start)
        firsts.append(part.tokens.words[:-1] + count)
        glued.append(part.tokens.glued)
        size, count = size + len(texts[-1]), count + part.word_count
    last = [np.array([count], np.int32)]
    tokens = Tokens(np.concatenate(spans), np.concatenate(firsts + last), np.concatenate(glued))
    tokens.glued[:-1] |= tokens.spans[:-1, 1] == tokens.spans[1:, 0]
    starts = np.concatenate(sentences + last)
    if sentence_per_line and count:  # A line may reach over several sections.
        places = tokens.spans[tokens.words.searchsorted(starts[:-1]), 0]
        lines = np.flatnonzero(as_array(data) == ord("\n")).searchsorted(places)
        starts = starts[np.diff(lines, prepend=-1, append=len(data) + 1) > 0]
    return Batch(b"".join(texts), np.concatenate(words), starts, tokens=tokens)
