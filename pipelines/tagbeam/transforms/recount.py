"""Counts that outlive a pipeline: stored by piece of a file, and summed by partition."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import apache_beam as beam

from hmmcore.counting import Counter
from hmmcore.counts import Counts
from hmmcore.errors import ArtifactError, InputError
from hmmcore.formats import ReadOptions
from hmmcore.stored_counts import pack_counts, unpack_counts
from tagbeam import progress, storage
from tagbeam.shards import Piece, Shard
from tagbeam.transforms import metrics
from tagbeam.transforms.count import FLUSH_ENTRIES, MergeCounts


class PieceCounts(NamedTuple):
    """The digests that name the stored counts of a piece, or why it cannot be read."""

    path: str
    number: int
    digests: list[str]
    words: int
    problem: str | None


def load_counts(path: str) -> Counts:
    try:
        return unpack_counts(storage.read(path), path)
    except storage.StorageError:
        if storage.file_size(path) is None:
            raise ArtifactError(f"{path}: the counts file is gone.") from None
        raise


def _count(piece: Piece, options: ReadOptions) -> Iterator[Counts | str]:
    """A piece's counts in parts of bounded size. If it cannot be read, the last item says why."""
    counter = Counter()
    try:
        for chunk in piece.chunks(options, gold=True):
            if counter.entries >= FLUSH_ENTRIES:
                yield counter.counts()
                counter = Counter()
            batch = chunk.batch()
            counter.add(batch)
            progress.advance(chunk.stored)
            metrics.WORDS.inc(batch.word_count)
            metrics.SENTENCES.inc(batch.sentence_count)
        yield counter.counts()
    except (InputError, storage.StorageError) as error:
        yield str(error)


def _store_shard(shard: Shard, options: ReadOptions, prefix: str) -> Iterator[PieceCounts]:
    for piece in shard:
        digests, words, problem = [], 0, None
        for part in _count(piece, options):
            if isinstance(part, str):
                problem = part
                break
            data = pack_counts(part)
            # Named by content, so a retried bundle writes the same file again.
            digests.append(hashlib.sha256(data).hexdigest()[:32])
            storage.write(prefix + digests[-1], data)
            words += part.tokens
        yield PieceCounts(piece.file.path, piece.number, digests, words, problem)


@dataclass(eq=False)
class StoreCounts(beam.PTransform):
    """Count each piece apart into `prefix` + digest, giving a `PieceCounts` for each."""

    shards: Sequence[Shard]
    options: ReadOptions
    prefix: str

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (
            begin
            | "Shards" >> beam.Create(self.shards).with_output_types(Shard)
            | "Count" >> beam.FlatMap(_store_shard, self.options, self.prefix)
        )


def _load_change(change: tuple[str | None, int], partitions: int) -> Iterator[tuple[int, Counts]]:
    path, sign = change
    if path is None:
        yield from enumerate([Counts()] * partitions)
        return
    for number, part in enumerate(load_counts(path).partition(partitions)):
        yield number, part if sign > 0 else part.negated()


def _update(
    keyed: tuple[int, Counts], old: Sequence[str], new: Sequence[str], shrinks: bool
) -> tuple[int, Counts]:
    number, change = keyed
    total = Counts.merge([load_counts(old[number]), change]) if old else change
    if shrinks:
        total = total.without_zeros()
    storage.write(new[number], pack_counts(total))
    return number, total


@dataclass(eq=False)
class UpdateTotals(beam.PTransform):
    """Store and give (number, `Counts`) for each partition of old + added - removed.

    Only the changes are shuffled. Each old partition is read where it is needed.

    Attributes:
        old, new: a path for each partition. There may be no old ones.
        added, removed: paths of stored counts.
    """

    old: Sequence[str]
    new: Sequence[str]
    added: Sequence[str]
    removed: Sequence[str]

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        changes: list[tuple[str | None, int]] = [(path, 1) for path in self.added]
        changes += [(path, -1) for path in self.removed]
        return (
            begin
            | "Changes" >> beam.Create(changes or [(None, 0)])
            | "Load" >> beam.FlatMap(_load_change, len(self.new))
            | "Merge" >> beam.CombinePerKey(MergeCounts())
            | "Update" >> beam.Map(_update, self.old, self.new, bool(self.removed))
        )
