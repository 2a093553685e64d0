"""Tagged batches to `Counts`, in one pass."""

import collections

import numpy as np

from hmmcore.counts.counts import Counts, check_tag_count
from hmmcore.counts.sampling.analyses import AnalysisCounter
from hmmcore.counts.sampling.sample import Sampler
from hmmcore.counts.table import COUNTED, EDGE, GAP, NO_COUNTS, Shape, Table
from hmmcore.errors import InputError
from hmmcore.kernels.arrays import key_of
from hmmcore.kernels.compiled import I32, I64, U16, inlined, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.kernels.vocabulary import Vocabulary
from hmmcore.text.batch import TAGS, Batch
from hmmcore.text.spelling.forms import counted
from hmmcore.text.spelling.letters import LONG, keys_of
from hmmcore.text.tagset import MAX_TAGS

# Sorting keys and counting runs beats a hash table, as long as the merges that follow are few.
_MIN_PENDING = 1 << 22
_key_of = inlined(key_of)


@inlined
def _tag_at(tags: I32, at: int, end: int) -> int:
    return item(tags, at) & GAP if at < end else EDGE  # The -1 of an untagged word becomes GAP.


@kernel
def _events(words: I32, tags: I32, sentences: I32, codes: U16, keys: I64) -> tuple[int, ...]:
    """Fill a row of `keys` for each of COUNTED. Returns their sizes, then the tagged sentences.

    Every key is written, and kept by moving past it: a branch on a word's length is a coin toss.
    """
    contexts = leading = pairs = tagged_sentences = 0
    for sentence in range(len(sentences) - 1):
        start, end = item(sentences, sentence), item(sentences, sentence + 1)
        earlier = contexts
        before, tag, after = EDGE, _tag_at(tags, start, end), _tag_at(tags, start + 1, end)
        for at in range(start, end):
            word, beyond = item(words, at), _tag_at(tags, at + 2, end)
            code = item(codes, item(words, min(at + 1, end - 1)))
            opens = (item(codes, word) != LONG) & (tag != GAP) & (after < EDGE)
            put(keys, contexts, _key_of(word, tag, before, after))
            put(keys, len(words) + leading, _key_of(word, after, tag, beyond))
            put(keys, 2 * len(words) + pairs, _key_of(word, tag, code, after))
            contexts += tag != GAP
            leading += opens & (beyond != GAP)
            pairs += opens & (code != LONG)
            before, tag, after = tag, after, beyond
        tagged_sentences += contexts > earlier
    return contexts, leading, pairs, tagged_sentences


class Counter:
    """Counts batches. Its memory follows the number of distinct events, not the text."""

    def __init__(self) -> None:
        self._words = Vocabulary(1 << 14)
        self._codes = np.empty(0, np.uint16)
        self._tags = Vocabulary()
        self._tables = dict.fromkeys(COUNTED, NO_COUNTS)
        self._pending: dict[Shape, list[I64]] = {shape: [] for shape in COUNTED}
        self._pending_size = 0
        self._sentences = 0
        self._untagged = 0
        self._columns: collections.Counter[str] = collections.Counter()
        self._sources: dict[str, collections.Counter[int]] = {}
        self._sampler = Sampler()
        self._analyses = AnalysisCounter()

    @property
    def entries(self) -> int:
        return sum(len(table.keys) for table in self._tables.values())

    def add(self, batch: Batch) -> None:
        if batch.tags is None:
            raise InputError("this text was read without tags, and training needs tagged text.")
        tags = self._tags.intern(batch.data, batch.tags)
        if len(self._tags) > MAX_TAGS:
            check_tag_count(self._tags.strings())
        words = self._words.intern(batch.data, batch.words)
        new_codes = keys_of(counted(self._words.packed(len(self._codes)))).code
        self._codes = np.append(self._codes, new_codes.astype(np.uint16))
        keys = np.empty((len(COUNTED), len(words)), np.int64)
        *sizes, sentences = _events(words, tags, batch.sentences, self._codes, keys)
        for shape, row, size in zip(COUNTED, keys, sizes, strict=True):
            self._pending[shape].append(row[:size])
        self._pending_size += sum(sizes)
        self._sampler.add(batch, self._analyses.add(batch))
        self._sentences += sentences
        self._untagged += len(words) - sizes[0]
        if batch.column != TAGS and sizes[0]:
            self._columns[batch.column] += sizes[0]
        if batch.source:
            words_by_tag = np.bincount(tags + 1)[1:].tolist()
            found = {tag: count for tag, count in enumerate(words_by_tag) if count}
            self._sources.setdefault(batch.source, collections.Counter()).update(found)
        if self._pending_size >= max(_MIN_PENDING, 2 * self.entries):
            self._settle()

    def counts(self) -> Counts:
        self._settle()
        words = Vocabulary(len(self._words) + 1)
        rows = words.intern_packed(counted(self._words.packed())).astype(np.int64)
        names = self._tags.strings()
        codes = np.argsort(sorted(range(len(names)), key=names.__getitem__))
        counts = Counts(
            words.packed(),
            tuple(sorted(names)),
            Counts(tables=self._tables).renumbered_tables(rows, codes),
            self._sentences,
            self._untagged,
            dict(self._columns),
            {
                source: {names[tag]: count for tag, count in found.items()}
                for source, found in self._sources.items()
            },
            self._sampler.sample(),
            self._analyses.analyses(),
        )
        return counts.without_zeros() if self._untagged else counts

    def _settle(self) -> None:
        for shape, pending in self._pending.items():
            if pending:
                fresh = Table.counted(np.concatenate(pending))
                self._tables[shape] = Table.merged([self._tables[shape], fresh])
                pending.clear()
        self._pending_size = 0
