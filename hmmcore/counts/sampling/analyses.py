"""How often each word had each tag, UPOS, XPOS, FEATS and lemma: its *analysis*.

An analysis is those six values with FIELD between them. A value that was not given is empty.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import append, as_array
from hmmcore.kernels.compiled import I32, I64, U8, Bools, kernel
from hmmcore.kernels.hashing import hash_bytes
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import END, Vocabulary, spans_of
from hmmcore.text.batch import Batch
from hmmcore.text.tagset import BLANK, LAYERS

FIELD = 0xFE
#: The word, the tag, and then LAYERS.
WIDTH = 2 + len(LAYERS)
#: A sampled sentence names each word's analysis by this many bits of its hash.
KEY_BITS = 42
NO_KEY = -1
_FEATS, _LEMMA, _BLANK = 2 + LAYERS.index("feats"), 2 + LAYERS.index("lemma"), ord(BLANK)


class Analyses(NamedTuple):
    """Different analyses, packed in no special order, with the count of each."""

    records: bytes = b""
    counts: I64 = np.empty(0, np.int64)

    @classmethod
    def merged(cls, parts: Iterable[Analyses]) -> Analyses:
        some = [part for part in parts if part.records]
        if len(some) < 2:
            return some[0] if some else cls()
        vocabulary = Vocabulary(2 * len(some[0].counts))
        numbers = [vocabulary.intern_packed(part.records) for part in some]
        counts = np.zeros(len(vocabulary), np.int64)
        for part, places in zip(some, numbers, strict=True):
            counts[places] += part.counts
        return cls(vocabulary.packed(), counts)

    def fields(self) -> tuple[bytes, I32]:
        """All values as one packed list, and (analyses, WIDTH, 2) for their spans in it."""
        packed = self.records.replace(bytes([FIELD]), bytes([END]))
        return packed, spans_of(packed).reshape(len(self.counts), WIDTH, 2)

    def check(self) -> None:
        packed, _ = self.fields()
        packed.replace(bytes([END]), b" ").decode()
        shape = (self.records.count(END),)
        if self.counts.dtype != np.int64 or self.counts.shape != shape or (self.counts < 1).any():
            raise ValueError("its analyses and their counts disagree")


def keys_of_analyses(records: bytes) -> I64:
    keys = np.empty(records.count(END), np.int64)
    _hash_all(as_array(records), spans_of(records), keys)
    return keys


class AnalysisCounter:
    def __init__(self) -> None:
        self._records = Vocabulary()
        self._counts, self._keys = np.empty(0, np.int64), np.empty(0, np.int64)

    def add(self, batch: Batch) -> I64:
        """Returns each word's key, or NO_KEY throughout a sentence that has no BUNDLED layer."""
        keys, tags = np.full(batch.word_count, NO_KEY), batch.tags
        if not batch.layers or tags is None:
            return keys
        gaps = np.zeros_like(batch.words)
        fields = np.stack([batch.words, tags, *(batch.layers.get(n, gaps) for n in LAYERS)])
        size = int((fields[..., 1] - fields[..., 0]).sum(dtype=np.int64)) + (WIDTH + 1) * len(keys)
        out, spans = np.empty(size, np.uint8), np.zeros_like(batch.words)
        bundled = np.zeros(len(keys), bool)
        size = _write(as_array(batch.data), fields, batch.sentences, out, spans, bundled)
        numbers = self._records.intern(out[:size].tobytes(), spans)
        if new := self._records.packed(len(self._keys)):
            self._keys = np.append(self._keys, keys_of_analyses(new))
            self._counts = np.pad(self._counts, (0, new.count(END)))
        np.add.at(self._counts, numbers[numbers >= 0], 1)
        keys[bundled] = self._keys[numbers[bundled]]
        return keys

    def analyses(self) -> Analyses:
        return Analyses(self._records.packed(), self._counts.copy())


@kernel
def _hash_all(records: U8, spans: I32, keys: I64) -> None:
    for row in range(len(keys)):
        hashed = hash_bytes(records, item(spans, 2 * row), item(spans, 2 * row + 1))
        keys[row] = hashed & (1 << KEY_BITS) - 1


@kernel
def _write(data: U8, fields: I32, sentences: I32, out: U8, spans: I32, bundled: Bools) -> int:
    """Only a sentence that has features somewhere means by `_` or a gap that a word has none."""
    size = 0
    for sentence in range(len(sentences) - 1):
        words, given = range(sentences[sentence], sentences[sentence + 1]), 0
        for column in range(2, WIDTH):
            for word in words:
                start, end = fields[column, word, 0], fields[column, word, 1]
                if end > start + 1 or (end > start and data[start] != _BLANK):
                    given |= 1 << column
                    break
        if not given:
            continue
        for word in words:
            spans[word, 0] = size
            for column in range(WIDTH):
                start, end = fields[column, word, 0], fields[column, word, 1]
                if column != _FEATS or (given >> _FEATS & 1 and end > start):
                    size = append(out, size, data, start, end)
                elif given >> _FEATS & 1:
                    out[size], size = _BLANK, size + 1
                out[size] = FIELD
                size += 1
            spans[word, 1], bundled[word] = size - 1, given != 1 << _LEMMA
    return size
