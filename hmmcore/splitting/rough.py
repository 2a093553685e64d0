"""Splitting by a rule that needs no model, so that counts of untagged text outlive any model.

A token is a mark, or a run of letters and digits with the marks that join an address, a number or
a compound. A sentence is a whole paragraph.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from os import PathLike

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, inlined, kernel
from hmmcore.kernels.intrinsics import item, pick, put
from hmmcore.splitting.splitter import check_length, encoded, text_or_empty
from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.lists import batch_of
from hmmcore.text.places import BETWEEN_TEXTS, Places, Texts
from hmmcore.text.spelling.letters import NO_MARK, Letters

#: Raw text, or a sentence's words. None stands for a missing text.
Untagged = str | Sequence[str] | None
_SPACE, _LINE_FEED, _MARK, _JOINER, _LETTER = range(5)


@functools.cache
def _kinds() -> U8:
    """By code point. The last stands for all that follow, which are letters."""
    alphabet = Letters.new().alphabet
    kinds = np.where(alphabet[:, 2] == NO_MARK, _LETTER, _MARK).astype(np.uint8)
    kinds[np.strings.isspace(np.arange(0x3001, dtype=np.int32).view("U1")).nonzero()] = _SPACE
    kinds[:0x20] = _SPACE
    for kind, characters in (
        (_SPACE, "\u200b\ufeff"),
        (_LINE_FEED, "\n"),
        (_JOINER, "-‐‑./\\:=&?%+#~"),
        (_LETTER, "@_"),
    ):
        kinds[list(map(ord, characters))] = kind
    return np.append(kinds, np.uint8(_LETTER))


@inlined
def _read(data: U8, at: int, kinds: U8) -> tuple[int, int]:
    """The kind of the character at an offset, and where the next one starts."""
    point, at = item(data, at), at + 1
    if point >= 0x80:
        point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
        while at < len(data) and item(data, at) & 0xC0 == 0x80:
            point, at = (point << 6 | item(data, at) & 0x3F) & 0x1FFFFF, at + 1
    return item(kinds, min(point, len(kinds) - 1)), at


@kernel
def _cut(data: U8, kinds: U8, spans: I32, paragraphs: I32) -> tuple[int, int]:
    """Returns how many tokens and paragraphs there are."""
    at = tokens = count = 0
    lines = 2
    while at < len(data):
        start = at
        kind, at = _read(data, at, kinds)
        if kind <= _LINE_FEED:
            lines += kind
            continue
        ahead = at if kind == _LETTER else len(data)
        while ahead < len(data):
            kind, ahead = _read(data, ahead, kinds)
            if kind < _JOINER:
                break
            at = pick(kind == _LETTER, ahead, at)
        put(paragraphs, count, tokens)
        put(spans, 2 * tokens, start)
        put(spans, 2 * tokens + 1, at)
        tokens, count, lines = tokens + 1, count + (lines > 1), 0
    paragraphs[count] = tokens
    return tokens, count


class RoughSplitter:
    """It stands in for a `Splitter`, and has no use for its options."""

    def split(
        self,
        data: bytes,
        sentence_per_line: bool = False,
        breaks: Iterable[int] | None = None,
        strict: bool = True,
    ) -> Batch:
        check_length(data)
        spans, starts = np.empty((len(data), 2), np.int32), np.empty(len(data) + 1, np.int32)
        tokens, paragraphs = _cut(as_array(data), _kinds(), spans, starts)
        words = spans[:tokens]
        return Batch(data, words, starts[: paragraphs + 1], tokens=Tokens.apart(words))

    def split_each(
        self, texts: Texts, sentence_per_line: bool, strict: bool = False
    ) -> tuple[Batch, Places]:
        batch = self.split(texts.data)
        return batch, Places.of(batch, texts.starts)


def seam(before: bytes, after: bytes) -> Batch:
    """Two tokens from each side of a cut, so that the cut parts no neighbours."""
    before = before.decode(errors="ignore").encode()
    whole = RoughSplitter().split(before + after.decode(errors="ignore").encode())
    cut = int(whole.words[:, 1].searchsorted(len(before), "right"))
    words = whole.words[(first := max(cut - 2, 0)) : cut + 2]
    return Batch(whole.data, words, np.unique((whole.sentences - first).clip(0, len(words))))


def rough_batches(items: Iterable[Untagged]) -> Iterator[Batch]:
    """One of the texts, and one of the lists of words."""
    given = list(map(text_or_empty, items))
    if odd := [item for item in given if isinstance(item, bytes | Mapping | PathLike)]:
        raise TypeError(f"`untagged` takes texts or lists of words, not {odd[0]!r:.60}.")
    texts = (encoded(item) for item in given if isinstance(item, str))
    yield RoughSplitter().split(BETWEEN_TEXTS.join(texts))
    yield batch_of([] if isinstance(item, str) else item for item in given)


def size_of(item: Untagged) -> int:
    """Its characters or words, to gather items into batches by."""
    return len(item) + 1 if isinstance(item, Sized) else 1
