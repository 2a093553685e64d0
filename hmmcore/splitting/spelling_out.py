"""From a text's tokens, their readings and the sentence ends to a `Batch`."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64, Bools, fixed_types, inlined, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.kernels.vocabulary import pack, spans_of, unpack
from hmmcore.model.parts.splitting import LITERAL, Expansions
from hmmcore.splitting.characters import BREAK, SPACE, UPPER, WRAP, Characters
from hmmcore.splitting.deciding.readings import WHOLE
from hmmcore.splitting.pieces import END, START, cell, is_blank
from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.spelling.forms import INVISIBLE

_WHITE_SPACE = r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]"
_LINE_BREAK = rf"(?<!{_WHITE_SPACE}){_WHITE_SPACE}*\n{_WHITE_SPACE}*"
_CASINGS = (str, str.capitalize, str.upper)


class Rules(NamedTuple):
    """The words of `Expansions`, ready to be written.

    Attributes:
        starts: (rules + 1,), each one's first row in `words`.
        spans: in `literals`, of each literal word in each of _CASINGS.
    """

    starts: I64
    words: I32
    spans: I32
    literals: bytes

    @classmethod
    def of(cls, expansions: Expansions) -> Rules:
        words = [word.decode() for word in unpack(expansions.literals)]
        packed = pack(cased(word).encode() for word in words for cased in _CASINGS)
        starts = np.append(0, np.cumsum(expansions.sizes, dtype=np.int64))
        return cls(
            starts,
            np.array(expansions.words, np.int32, order="C"),
            spans_of(packed),
            packed.replace(b"\xff", b" "),
        )


class _Out(NamedTuple):
    words: I32
    sentences: I32
    tokens: I32
    first_words: I32
    glued: Bools


def spell_out(
    data: bytes, text: Characters, tokens: I32, ends: Bools, rules: Rules, chosen: I32
) -> Batch:
    """`chosen` has each token's rule."""
    room = _most_words(len(tokens), chosen, rules.starts)
    out = _Out(
        np.empty((room, 2), np.int32),
        np.empty(len(tokens), np.int32),
        np.empty((len(tokens), 2), np.int32),
        np.empty(len(tokens), np.int32),
        np.empty(len(tokens), bool),
    )
    words, sentences, count = _fill(text, tokens, ends, chosen, *rules[:3], len(data), out)
    found = Tokens(out.tokens[:count], out.first_words[: count + 1], out.glued[:count])
    data += rules.literals if words > count else b""
    return Batch(data, out.words[:words], out.sentences[: sentences + 1], tokens=found)


def with_plain_spaces(batch: Batch, text: Characters, inner: I32) -> Batch:
    """Respell the white space among these characters inside tokens: as one space, or none."""
    assert batch.tokens is not None
    tokens, inner = batch.tokens, inner[text.kinds[inner] == SPACE]
    at, wraps = text.offsets[inner], text.codes[inner] == WRAP
    odd = (as_array(batch.data)[at] != ord(" ")) | (text.offsets[inner + 1] > at + 1)
    for chosen, pattern, new in ((wraps, _LINE_BREAK, ""), (odd, _WHITE_SPACE + "+", " ")):
        if chosen.any():
            owners = np.unique(tokens.spans[:, 0].searchsorted(at[chosen], "right") - 1)
            batch = batch.respelt(tokens.words[owners], pattern, new)
    return batch


def without_broken_lines(batch: Batch, text: Characters, units: I32, wraps: I64) -> Batch:
    """Respell the units that hold one of these line breaks, without it and its hyphen."""
    assert batch.tokens is not None
    places = wraps[units[units[:, START].searchsorted(wraps, "right") - 1, END] > wraps]
    owners = batch.tokens.spans[:, 0].searchsorted(text.offsets[places], "right") - 1
    return batch.respelt(batch.tokens.words[owners], rf"[-‐‑\xad][{INVISIBLE}]*{_WHITE_SPACE}+", "")


@inlined
def _slice_of(rule_words: I32, row: int, start: int, end: int) -> tuple[int, int]:
    first, last = rule_words[row, 0], rule_words[row, 1]
    return first + (start if first >= 0 else end + 1), last + (start if last >= 0 else end + 1)


@inlined
def _fits(text: Characters, rule_words: I32, rows: tuple[int, int], start: int, end: int) -> bool:
    """Two tokens may share a key, and a rule that was learned from one may not suit the other."""
    for at in range(start, end):
        if text.kinds[at] == SPACE:
            return False
    for row in range(rows[0], rows[1]):
        first, last = _slice_of(rule_words, row, start, end)
        spelt = start <= first < last <= end and text.offsets[first] < text.offsets[last]
        if rule_words[row, 0] != LITERAL and not spelt:
            return False
    return True


@kernel
def _most_words(tokens: int, chosen: I32, rule_starts: I64) -> int:
    most = tokens
    for rule in chosen[:tokens]:
        most += 0 if rule == WHOLE else rule_starts[rule + 1] - rule_starts[rule]
    return most


@fixed_types
@kernel
def _fill(
    text: Characters,
    tokens: I32,
    ends: Bools,
    chosen: I32,
    rule_starts: I64,
    rule_words: I32,
    literals: I32,
    size: int,
    out: _Out,
) -> tuple[int, int, int]:
    """Returns the numbers of words, sentences and tokens. The literals will follow `size` bytes."""
    kinds, _, offsets = text
    words = sentences = count = out.sentences[0] = out.first_words[0] = 0
    for token in range(len(tokens)):
        if is_blank(tokens, token):
            continue
        start, end, rule = cell(tokens, token, START), cell(tokens, token, END), chosen[token]
        rows = rule_starts[rule], rule_starts[rule + 1]
        if rule != WHOLE and _fits(text, rule_words, rows, start, end):
            for row in range(rows[0], rows[1]):
                if rule_words[row, 0] == LITERAL:
                    shouts = end - start > 1 and kinds[start + 1] == UPPER
                    casing = 2 if shouts else row == rows[0] and kinds[start] == UPPER
                    literal = 3 * rule_words[row, 1] + casing
                    span = size + literals[literal, 0], size + literals[literal, 1]
                else:
                    first, last = _slice_of(rule_words, row, start, end)
                    span = item(offsets, first), item(offsets, last)
                out.words[words, 0], out.words[words, 1] = span
                words += 1
        else:
            put(out.words, 2 * words, item(offsets, start))
            put(out.words, 2 * words + 1, item(offsets, end))
            words += 1
        put(out.tokens, 2 * count, item(offsets, start))
        put(out.tokens, 2 * count + 1, item(offsets, end))
        # A forced cut is a BREAK of no width.
        narrow = end + 1 < len(kinds) and item(offsets, end + 1) == item(offsets, end)
        out.glued[count] = (item(kinds, end) > BREAK) | narrow
        count += 1
        put(out.first_words, count, words)
        put(out.sentences, sentences + 1, words)
        sentences += ends[token]
    return words, sentences, count
