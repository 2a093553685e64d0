"""A treebank's sentence as one string of bytes, with its ID, its tokens and their spacing.

A record is the ID and then OPENS or FOLLOWS, by whether it starts a paragraph. Each token is its
form, then PART and a word for each of its words if it has several, then SPACED or GLUED. UTF-8 uses
none of those bytes.
"""

import re

import numpy as np

from hmmcore.kernels.arrays import append, as_array
from hmmcore.kernels.compiled import I32, I64, U8, Bools, inlined, kernel
from hmmcore.kernels.hashing import hash_bytes
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import END, pack, unpack
from hmmcore.text.batch import Batch, Heads, Tokens

_FOLLOWS, _OPENS, _PART, _SPACED, _GLUED = range(0xF8, 0xFD)
_TEXT = rb"[^\xf8-\xff]"
_RECORDS = re.compile(
    rb"(?:%b*+[\xf8\xf9](?:%b++(?:(?:\xfa%b++){2,}+)?[\xfb\xfc])++\xff)*+" % ((_TEXT,) * 3)
)
_ID = re.compile(_TEXT + b"*")
_NUMBER = re.compile(rb"\d+")
# IDs this short may start again in each document.
_SHORT_ID = 3
_LONGEST = 1 << 13
_OWN_BITS = (1 << 48) - 1


def records_of(batch: Batch, most_hash: int) -> tuple[bytes, I64, I32]:
    """The packed records that are short enough and within a hash, with their hashes and sizes."""
    assert batch.tokens is not None
    assert batch.heads is not None
    out = np.empty(2 * len(batch.data) + 16, np.uint8)
    count = batch.sentence_count
    hashes, sizes = np.empty(count, np.int64), np.empty(count, np.int32)
    arrays = batch.words, batch.sentences, *batch.tokens, batch.heads
    size, count = _write(as_array(batch.data), *arrays, most_hash, out, hashes, sizes)
    return out[:size].tobytes(), hashes[:count], sizes[:count]


def check_records(packed: bytes) -> None:
    if not _RECORDS.fullmatch(packed):
        raise ValueError("a sentence is malformed")
    _without_marks(packed).decode()


def batch_of_records(packed: bytes) -> Batch:
    """In the order of their IDs, which in a treebank is mostly that of the text."""
    packed = pack(sorted(unpack(packed), key=_place))
    ends = np.flatnonzero(as_array(packed) >= _FOLLOWS)
    spans = np.stack([np.append(0, ends + 1)[:-1], ends], axis=1).astype(np.int32)
    marks = as_array(packed)[ends]
    is_text, follows_part = (marks >= _PART) & (marks != END), np.roll(marks, 1) == _PART
    is_token, is_word = is_text & ~follows_part, is_text & (follows_part | (marks != _PART))
    closes, before = is_text & (marks != _PART), np.cumsum(is_word, dtype=np.int32)
    first = np.zeros(1, np.int32)
    return Batch(
        _without_marks(packed),
        spans[is_word],
        np.append(first, before[marks == END]),
        tokens=Tokens(spans[is_token], np.append(first, before[closes]), marks[closes] == _GLUED),
        heads=Heads(marks[marks <= _OPENS] == _OPENS, spans[marks <= _OPENS]),
    )


def _without_marks(packed: bytes) -> bytes:
    return packed.translate(bytes(range(_FOLLOWS)) + b" " * (256 - _FOLLOWS))


def _place(record: bytes) -> bytes:
    """`s9` comes before `s10`."""
    name = _ID.match(record)
    return _NUMBER.sub(lambda number: number[0].zfill(12), name[0]) if name else b""


@inlined
def _append(data: U8, spans: I32, row: int, mark: int, out: U8, size: int) -> int:
    size = append(out, size, data, item(spans, 2 * row), item(spans, 2 * row + 1))
    out[size] = mark
    return size + 1


@kernel
def _write(
    data: U8,
    words: I32,
    sentences: I32,
    spans: I32,
    firsts: I32,
    glued: Bools,
    heads: Heads,
    most_hash: int,
    out: U8,
    hashes: I64,
    sizes: I32,
) -> tuple[int, int]:
    size = count = token = 0
    for sentence in range(len(sentences) - 1):
        start = size
        body = size = _append(
            data, heads.ids, sentence, _FOLLOWS + heads.opens[sentence], out, size
        )
        while firsts[token] < sentences[sentence + 1]:
            size = _append(data, spans, token, _PART, out, size)
            if firsts[token + 1] - firsts[token] > 1:
                for word in range(firsts[token], firsts[token + 1]):
                    size = _append(data, words, word, _PART, out, size)
            out[size - 1] = _SPACED + glued[token]
            token += 1
        # IDs that differ only in their last digit lead alike, so neighbours are sampled together.
        own = hash_bytes(out, start, size)
        lead = hash_bytes(out, start, body - 2) if body - start > _SHORT_ID + 1 else own
        hashes[count] = lead & ~_OWN_BITS | own & _OWN_BITS
        sizes[count] = size - body + (body - start) // 8
        if hashes[count] <= most_hash and size - start <= _LONGEST:
            out[size] = END
            size, count = size + 1, count + 1
        else:
            size = start
    return size, count
