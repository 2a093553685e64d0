"""Where a long stretch of raw text is cut though it has no blank line.

Workers can share a file only at places that each finds alone, without a model. A blank line is one.
So is a *forced cut*: the text is a row of windows, and each whole window that has no blank line is
cut at its likeliest sentence end. The splitter never looks across either.
"""

import re

WINDOW = 1 << 14

_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")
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


def forced_cuts(data: bytes, offset: int = 0) -> list[int]:
    """Those in `data`, which starts at this offset of its text. They are counted from its start."""
    cuts = []
    for start in range(-offset % WINDOW, len(data) - WINDOW + 1, WINDOW):
        if not _BLANK_LINE.search(data, start, start + WINDOW):
            window = data[start : start + WINDOW]  # A copy, so that no pattern looks behind it.
            found = (pattern.search(window) for pattern in _LIKELIEST_FIRST)
            cuts.append(start + next(filter(None, found)).end())
    return cuts
