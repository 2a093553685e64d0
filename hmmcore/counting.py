"""Tagged batches to `Counts`, in one pass."""

import collections

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I64
from hmmcore.counts import EDGE, GAP, MAX_TAGS, NO_COUNTS, Counts, Table, check_tag_count, key_of
from hmmcore.errors import InputError
from hmmcore.vocabulary import Vocabulary
from hmmcore.words.spelling import plain

# Sorting keys and counting runs beats a hash table, as long as the merges that follow are few.
_MIN_PENDING = 1 << 22


class Counter:
    """Counts batches. Its memory follows the number of distinct events, not the text."""

    def __init__(self) -> None:
        self._words = Vocabulary(1 << 14)
        self._tags = Vocabulary()
        self._contexts = NO_COUNTS
        self._pending: list[I64] = []
        self._pending_size = 0
        self._sentences = 0
        self._untagged = 0
        self._columns: collections.Counter[str] = collections.Counter()

    @property
    def entries(self) -> int:
        return len(self._contexts.keys)

    def add(self, batch: Batch) -> None:
        if batch.tags is None:
            raise InputError("this text was read without tags, and training needs tagged text.")
        tags = self._tags.intern(batch.data, batch.tags).astype(np.int64)
        if len(self._tags) > MAX_TAGS:
            check_tag_count(self._tags.strings())
        tagged = tags >= 0
        tags[~tagged] = GAP
        starts = batch.sentences[:-1][np.diff(batch.sentences) > 0]
        before, after = np.roll(tags, 1), np.roll(tags, -1)
        before[starts] = after[starts - 1] = EDGE
        kept = slice(None) if tagged.all() else tagged
        words = self._words.intern(batch.data, batch.words[kept]).astype(np.int64)
        self._pending.append(key_of(words, tags[kept], before[kept], after[kept]))
        self._pending_size += len(words)
        self._sentences += int(np.logical_or.reduceat(tagged, starts).sum())
        self._untagged += len(tags) - len(words)
        if batch.column and len(words):
            self._columns[batch.column] += len(words)
        if self._pending_size >= max(_MIN_PENDING, 2 * self.entries):
            self._settle()

    def counts(self) -> Counts:
        self._settle()
        words = Vocabulary(len(self._words) + 1)
        rows = words.intern_packed(plain(self._words.packed())).astype(np.int64)
        names = self._tags.strings()
        codes = np.argsort(sorted(range(len(names)), key=names.__getitem__))
        return Counts(
            words.packed(),
            tuple(sorted(names)),
            {"contexts": self._contexts.renumbered(rows, codes)},
            self._sentences,
            self._untagged,
            dict(self._columns),
        )

    def _settle(self) -> None:
        if self._pending_size:
            fresh = Table(*np.unique(np.concatenate(self._pending), return_counts=True))
            self._contexts = Table.joined([self._contexts, fresh])
        self._pending, self._pending_size = [], 0
