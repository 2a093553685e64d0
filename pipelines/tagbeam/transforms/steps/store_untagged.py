"""Counting a night's untagged text into stored counts, one for each shard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import apache_beam as beam

from hmmcore.counts.counts import Counts
from hmmcore.counts.stored import pack_untagged
from hmmcore.counts.untagged.language import FEWEST_FRAMES, LEAST_IN_COMMON, Language
from hmmcore.errors import InputError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.storage.privacy import mode_for, narrowest
from tagbeam.transforms.read import spread
from tagbeam.transforms.shared.count import BoundedCounter
from tagbeam.transforms.steps.recount import store
from tagbeam.wording import about_untagged, as_flags
from tagbeam.work import progress
from tagbeam.work.shards import Piece, Shard


@dataclass
class ShardCounts:
    """What became of a shard's pieces, by their files' paths.

    Attributes:
        words: of each that is in the stored counts, which `digests` name.
        problems: why each could not be read.
        foreign: those in another language.
    """

    digests: list[str] = field(default_factory=list)
    words: dict[str, int] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    foreign: list[str] = field(default_factory=list)


def _count(piece: Piece, options: ReadOptions) -> tuple[Counts, int]:
    counter, parts, words = BoundedCounter(untagged=True), list[Counts](), 0
    for chunk in piece.chunks(options, WriteOptions()):
        for batch in chunk.rough_batches(None):
            if full := counter.add(batch):
                parts = [Counts.merge(parts + full)]
            words += batch.word_count if batch.source else 0
        progress.advance(chunk.stored)
    return Counts.merge([*parts, counter.take()]), words


def _store_shard(
    shard: Shard, options: ReadOptions, prefix: str, language: Language | None
) -> Iterator[ShardCounts]:
    found, parts, short = ShardCounts(), [], []

    def judge(some: list[tuple[str, int, Counts]]) -> None:
        counts = Counts.merge([each[2] for each in some])
        if language and language.in_common(counts.surroundings) < LEAST_IN_COMMON:
            found.foreign += [path for path, _, _ in some]
        else:
            found.words |= {path: words for path, words, _ in some}
            parts.append(counts)

    for piece in shard:
        path = piece.file.path
        try:
            counts, words = _count(piece, options)
        except (InputError, storage.StorageError) as error:
            found.problems[path] = as_flags(about_untagged(str(error)))
            continue
        if len(counts.surroundings.keys) < FEWEST_FRAMES:
            short.append((path, words, counts))
        else:
            judge([(path, words, counts)])
    judge(short)
    if (counts := Counts.merge(parts)).entries:
        mode = narrowest(mode_for(path, storage.parent(prefix)) for path in found.words)
        found.digests.append(store(prefix, pack_untagged(counts), mode))
    yield found


@dataclass(eq=False)
class StoreUntagged(beam.PTransform):
    """Count each shard into `prefix` + digest, giving a `ShardCounts` for each.

    Attributes:
        language: the one that a piece must be in, if any. A shard's short ones are judged as one.
    """

    shards: Sequence[Shard]
    options: ReadOptions
    prefix: str
    language: Language | None

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        step = beam.FlatMap(_store_shard, self.options, self.prefix, self.language)
        return spread(begin, self.shards) | "Count" >> step
