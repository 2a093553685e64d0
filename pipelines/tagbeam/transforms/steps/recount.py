"""Counts that outlive a pipeline: stored by piece of a file, and summed by partition."""

import collections
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import apache_beam as beam

from hmmcore.counts.counts import Counts
from hmmcore.counts.stored import (
    SAMPLE_FORMAT,
    pack_counts,
    pack_untagged,
    unpack_counts,
    unpack_sample,
    unpack_untagged,
)
from hmmcore.errors import ArtifactError, InputError
from hmmcore.formats.options import ReadOptions
from hmmcore.text.batch import Batch
from hmmcore.text.overlap import Sentences
from tagbeam import storage
from tagbeam.storage.privacy import mode_for, narrowest
from tagbeam.transforms.read import spread
from tagbeam.transforms.shared.count import BoundedCounter, MergeCounts
from tagbeam.wording import as_flags
from tagbeam.work import progress
from tagbeam.work.shards import Piece, Shard


@dataclass
class PieceCounts:
    """What a piece holds, or the `problem` with it.

    Attributes:
        digests, samples: they name its stored counts and samples.
        words: with a tag or without.
        tags, cut_tag: as for `foreign_tags.objection`.
        shared, shared_words: the holdout's sentences in it, and how many words they make up.
    """

    path: str
    number: int
    digests: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    words: int = 0
    tags: dict[str, int] = field(default_factory=dict)
    cut_tag: str | None = None
    shared: set[int] = field(default_factory=set)
    shared_words: int = 0
    problem: str | None = None


def load_counts(path: str) -> Counts:
    return unpack_counts(_read_stored(path), path)


def load_sample(path: str) -> Counts:
    return unpack_sample(_read_stored(path), path)


def load_untagged(path: str) -> Counts:
    return unpack_untagged(_read_stored(path), path)


def store(prefix: str, data: bytes, mode: int | None = None) -> str:
    """Write under the content's digest, so that a retried bundle writes the same file again."""
    digest = hashlib.sha256(data).hexdigest()[:32]
    storage.write(prefix + digest, data, mode=mode)
    return digest


def _read_stored(path: str) -> bytes:
    try:
        return storage.read(path)
    except storage.StorageError:
        if storage.file_size(path) is None:
            raise ArtifactError(f"{path}: the counts file is gone.") from None
        raise


class _StoreShard(beam.DoFn):
    def __init__(
        self, options: ReadOptions, prefix: str, holdout: Sentences, counted: frozenset[str]
    ) -> None:
        self._options, self._prefix = options, prefix
        self._holdout, self._counted = holdout, counted

    def process(self, shard: Shard) -> Iterator[PieceCounts]:
        for piece in shard:
            found, tags = PieceCounts(piece.file.path, piece.number), collections.Counter[str]()
            for counts in self._count(piece, found):
                found.digests.append(store(self._prefix, pack_counts(counts)))
                if counts.sample.records or counts.analyses.records:
                    mode = mode_for(piece.file.path, storage.parent(self._prefix))
                    found.samples.append(store(self._prefix, SAMPLE_FORMAT.write(counts), mode))
                tags.update(counts.sources.get(piece.file.name, {}))
            found.tags = dict(tags)
            yield found

    def _count(self, piece: Piece, found: PieceCounts) -> Iterator[Counts]:
        """Counts in parts of bounded size. Only a fault in reading is the piece's problem."""
        counter, is_new = BoundedCounter(), piece.file.path not in self._counted
        try:
            for batch in self._searched(piece, found):
                yield from counter.add(batch) if is_new else ()
            if is_new:
                yield counter.take()
        except (InputError, storage.StorageError) as error:
            found.problem = as_flags(str(error))

    def _searched(self, piece: Piece, found: PieceCounts) -> Iterator[Batch]:
        for chunk in piece.chunks(self._options):
            batch = chunk.batch()
            numbers, words = self._holdout.found_in(batch)
            found.shared.update(numbers)
            found.shared_words += words
            found.words += batch.word_count
            if batch.tags is not None and batch.word_count:
                tag = batch.data[slice(*batch.tags[-1])]
                found.cut_tag = tag.decode() if chunk.data.endswith(tag) else None
            progress.advance(chunk.stored)
            yield batch


@dataclass(eq=False)
class StoreCounts(beam.PTransform):
    """Count each piece apart into `prefix` + digest, giving a `PieceCounts` for each.

    Attributes:
        counted: the paths of files that are only to be searched for the holdout's sentences.
    """

    shards: Sequence[Shard]
    options: ReadOptions
    prefix: str
    holdout: Sentences
    counted: frozenset[str]

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        step = _StoreShard(self.options, self.prefix, self.holdout, self.counted)
        return spread(begin, self.shards) | "Count" >> beam.ParDo(step)


class _Files(NamedTuple):
    """How one kind of counts is stored."""

    load: Callable[[str], Counts]
    pack: Callable[[Counts], bytes]
    mode: int | None = None


def _load_change(
    change: tuple[str | None, int], partitions: int, files: _Files
) -> Iterator[tuple[int, Counts]]:
    path, sign = change
    if path is None:
        yield from enumerate([Counts()] * partitions)
        return
    for number, part in enumerate(files.load(path).partition(partitions)):
        yield number, part if sign > 0 else part.negated()


def _update(
    keyed: tuple[int, Counts], old: Sequence[str], new: Sequence[str], shrinks: bool, files: _Files
) -> tuple[int, Counts]:
    number, change = keyed
    total = Counts.merge([files.load(old[number]), change]) if old else change
    if shrinks:
        total = total.without_zeros()
    storage.write(new[number], files.pack(total), mode=files.mode)
    return number, total


@dataclass(eq=False)
class UpdateTotals(beam.PTransform):
    """Store and give (number, `Counts`) for each partition of old + added - removed.

    Only the changes are shuffled. Each old partition is read where it is needed.

    Attributes:
        old, new: a path for each partition. There may be no old ones.
        added, removed: paths of stored counts.
        untagged: whether they are of untagged text, of which none can be removed.
    """

    old: Sequence[str]
    new: Sequence[str]
    added: Sequence[str]
    removed: Sequence[str]
    untagged: bool = False

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        changes: list[tuple[str | None, int]] = [(path, 1) for path in self.added]
        changes += [(path, -1) for path in self.removed]
        files = _Files(load_counts, pack_counts)
        if self.untagged:
            mode = _mode_for([*self.old, *self.added], self.new[0])
            files = _Files(load_untagged, pack_untagged, mode)
        return (
            begin
            | "Changes" >> beam.Create(changes or [(None, 0)])
            | "Load" >> beam.FlatMap(_load_change, len(self.new), files)
            | "Merge" >> beam.CombinePerKey(MergeCounts())
            | "Update" >> beam.Map(_update, self.old, self.new, bool(self.removed), files)
        )


def _mode_for(sources: Sequence[str], path: str) -> int:
    return narrowest(mode_for(each, storage.parent(path)) for each in sources)


def _store_sample(counts: Counts, path: str, mode: int) -> tuple[int, Counts]:
    storage.write(path, SAMPLE_FORMAT.write(counts), mode=mode)
    return 0, counts


@dataclass(eq=False)
class UpdateSample(beam.PTransform):
    """Store the sample of some stored samples as `path`, and give it as one more partition."""

    samples: Sequence[str]
    path: str

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        mode = _mode_for(self.samples, self.path)
        return (
            begin
            | "Samples" >> beam.Create(self.samples)
            | "Load" >> beam.Map(load_sample)
            | "Merge" >> beam.CombineGlobally(MergeCounts())
            | "Store" >> beam.Map(_store_sample, self.path, mode)
        )
