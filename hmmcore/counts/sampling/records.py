"""A treebank's sentence as one string of bytes, with its ID, its tokens and their spacing.

A record is the ID and then OPENS or FOLLOWS, by whether it starts a paragraph, or LOOSE if it is
not of running text. Each token is its form, then PART and a word for each of its words if it has
several, then SPACED or GLUED. KEYED may follow, and the key of each word's analysis, 7 bits to a
byte. UTF-8 uses none of those marks.
"""

import re
from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.analyses import KEY_BITS, NO_KEY
from hmmcore.kernels.arrays import append, as_array
from hmmcore.kernels.compiled import I32, I64, U8, inlined, kernel
from hmmcore.kernels.hashing import hash_bytes
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import END, pack, unpack
from hmmcore.text.batch import Batch, Heads, Tokens

_LOOSE, _FOLLOWS, _OPENS, _PART, _SPACED, _GLUED, _KEYED = range(0xF7, 0xFE)
_KEY_BYTES = KEY_BITS // 7
_TEXT = rb"[^\xf7-\xff]"
_RECORDS = re.compile(
    rb"(?:%b*+[\xf7-\xf9](?:%b++(?:(?:\xfa%b++){2,}+)?[\xfb\xfc])++(?:\xfd[\0-\x7f]++)?\xff)*+"
    % ((_TEXT,) * 3)
)
_ID = re.compile(_TEXT + b"*")
_NUMBER = re.compile(rb"\d+")
# IDs this short may start again in each document.
_SHORT_ID = 3
_LONGEST = 1 << 13
_OWN_BITS = (1 << 48) - 1
_SIGN = -(1 << 63)
_LEAD_BITS = ~_SIGN & ~_OWN_BITS


class _Text(NamedTuple):
    """A batch for a kernel. `marks` and `ids` are for each sentence."""

    data: U8
    words: I32
    sentences: I32
    tokens: Tokens
    marks: I64
    ids: I32
    keys: I64


def records_of(batch: Batch, keys: I64, most_hashes: I64) -> tuple[bytes, I64, I32]:
    """The packed records that are short enough and may be sampled, with their hashes and sizes.

    `keys` has those of the words' analyses. Loose sentences without any teach nothing.
    `most_hashes` has the limit for those, and then for the others.
    """
    count, tokens = batch.sentence_count, batch.tokens or Tokens.apart(batch.words)
    marks, ids = np.full(count, _LOOSE), np.zeros((count, 2), np.int32)
    if batch.heads is not None:
        marks, ids = _FOLLOWS + batch.heads.opens.astype(int), batch.heads.ids
    out = np.empty(2 * len(batch.data) + (_KEY_BYTES + 3) * len(keys) + 3 * count + 16, np.uint8)
    hashes, sizes = np.empty(count, np.int64), np.empty(count, np.int32)
    text = _Text(as_array(batch.data), batch.words, batch.sentences, tokens, marks, ids, keys)
    size, count = _write(text, most_hashes, out, hashes, sizes)
    return out[:size].tobytes(), hashes[:count], sizes[:count]


def check_records(packed: bytes) -> None:
    if not _RECORDS.fullmatch(packed):
        raise ValueError("a sentence is malformed")
    _without_marks(packed).decode()


def batch_of_records(packed: bytes) -> Batch:
    """Those of running text, in the order of their IDs, which is mostly that of the text."""
    running = (each.partition(bytes([_KEYED]))[0] for each in unpack(packed) if _LOOSE not in each)
    packed = pack(sorted(running, key=_place))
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


def keys_of_records(packed: bytes) -> tuple[I64, I64]:
    """The keys of the words' analyses, and like `Batch.sentences` where each record's start."""
    keyed = sorted((each for each in unpack(packed) if _KEYED in each), key=_place)
    lists = [each.partition(bytes([_KEYED]))[2] for each in keyed]
    starts = np.cumsum([0, *(len(each) // _KEY_BYTES for each in lists)])
    digits = as_array(b"".join(lists))[: starts[-1] * _KEY_BYTES].reshape(-1, _KEY_BYTES)
    return digits @ (1 << 7 * np.arange(_KEY_BYTES)), starts


def _without_marks(packed: bytes) -> bytes:
    return packed.translate(bytes(range(_LOOSE)) + b" " * (256 - _LOOSE))


def _place(record: bytes) -> bytes:
    """`s9` comes before `s10`."""
    name = _ID.match(record)
    return _NUMBER.sub(lambda number: number[0].zfill(12), name[0]) if name else b""


@inlined
def _append(data: U8, spans: I32, row: int, mark: int, out: U8, size: int) -> int:
    size = append(out, size, data, item(spans, 2 * row), item(spans, 2 * row + 1))
    out[size] = mark
    return size + 1


@inlined
def _append_keys(keys: I64, out: U8, size: int) -> int:
    out[size] = _KEYED
    for key in keys:
        for digit in range(_KEY_BYTES):
            size += 1
            out[size] = key >> 7 * digit & 0x7F
    return size + 1


@kernel
def _write(text: _Text, most_hashes: I64, out: U8, hashes: I64, sizes: I32) -> tuple[int, int]:
    data, words, sentences, (spans, firsts, glued), marks, ids, keys = text
    size = count = token = 0
    for sentence in range(len(sentences) - 1):
        start = size
        body = size = _append(data, ids, sentence, marks[sentence], out, size)
        # IDs that differ only in their last digit lead alike, so neighbours are sampled together.
        runs, leads = marks[sentence] != _LOOSE, body - start > _SHORT_ID + 1
        half, most_hash = (0, most_hashes[1]) if runs else (_SIGN, most_hashes[0])
        lead = hash_bytes(out, start, body - 2) & _LEAD_BITS | half if leads else half
        if lead > most_hash:
            while firsts[token] < sentences[sentence + 1]:
                token += 1
            size = start
            continue
        while firsts[token] < sentences[sentence + 1]:
            size = _append(data, spans, token, _PART, out, size)
            if firsts[token + 1] - firsts[token] > 1:
                for word in range(firsts[token], firsts[token + 1]):
                    size = _append(data, words, word, _PART, out, size)
            out[size - 1] = _SPACED + glued[token]
            token += 1
        sizes[count], length = size - body + (body - start) // 8, size - start
        keyed = size > body and keys[sentences[sentence]] != NO_KEY
        if keyed:
            size = _append_keys(keys[sentences[sentence] : sentences[sentence + 1]], out, size)
        own = hash_bytes(out, start, size) & (_OWN_BITS if leads else ~_SIGN)
        hashes[count] = lead | own
        if hashes[count] <= most_hash and length <= _LONGEST and (keyed or runs):
            out[size] = END
            size, count = size + 1, count + 1
        else:
            size = start
    return size, count
