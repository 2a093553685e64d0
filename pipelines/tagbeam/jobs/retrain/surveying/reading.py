"""Reading a night's files on the workers, and what was found in each."""

import collections
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import hmmcore.counts.stored
from hmmcore.counts.counts import Counts
from hmmcore.formats.options import ReadOptions
from hmmcore.text.overlap import Sentences
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.jobs.retrain.options import RELEASE
from tagbeam.registry.ledger import Counted, digest_of
from tagbeam.registry.store import Writer
from tagbeam.runner.runner import Runner
from tagbeam.transforms.steps.recount import PieceCounts, StoreCounts, load_counts
from tagbeam.work.shards import plan_shards

# Fixed, so that a file is always cut alike and the same text has the same digest.
SHARD_SIZE = 32 << 20


@dataclass(frozen=True)
class Reading:
    """A file that could be read whole.

    Attributes:
        is_copy: whether most of its words are in sentences of the holdout.
        tags, cut_tag: as for `foreign_tags.objection`. Empty if it was only searched.
    """

    counted: Counted
    is_empty: bool = False
    is_copy: bool = False
    tags: collections.Counter[str] = field(default_factory=collections.Counter)
    cut_tag: str | None = None


def stored_counts(registry: Writer, counted: Counted) -> Iterator[Counts]:
    return (load_counts(registry.path(name)) for name in counted.counts)


@dataclass(frozen=True)
class Reader:
    registry: Writer
    options: ReadOptions
    holdout: Sentences
    runner: Runner

    def read(
        self, files: dict[InputFile, str], counted_before: Collection[str]
    ) -> dict[str, Reading | str]:
        """By path, what each file with that stamp holds, or why it cannot be read.

        Those that were `counted_before` are only searched for the holdout's sentences.
        """
        if not files:
            return {}
        registry, pieces = self.registry, collections.defaultdict(list)
        registry.make_folders("counts")
        step = StoreCounts(
            plan_shards(list(files), self.options, SHARD_SIZE),
            self.options,
            registry.path(self._prefix),
            self.holdout,
            frozenset(counted_before),
        )
        found = self.runner.collect(lambda p: p | step, PieceCounts, registry.path("scratch"))
        for piece in sorted(found, key=lambda piece: piece.number):
            pieces[piece.path].append(piece)
        stamps = storage.stamps([file.path for file in files])
        return {
            file.path: self._joined(pieces[file.path], stamp)
            if stamps.get(file.path) == stamp
            else f"{file.path}: changed while it was read. The next run will read it again."
            for file, stamp in files.items()
        }

    @property
    def _prefix(self) -> str:
        return f"counts/{self.registry.run}-"

    def _joined(self, parts: list[PieceCounts], stamp: str) -> Reading | str:
        if problem := next((part.problem for part in parts if part.problem), None):
            return problem
        tags: collections.Counter[str] = collections.Counter()
        for part in parts:
            tags.update(part.tags)
        digests = [digest for part in parts for digest in part.digests]
        samples = [digest for part in parts for digest in part.samples]
        counted = Counted(
            stamp,
            RELEASE,
            digest_of(digests),
            tags.total(),
            [self._prefix + digest for digest in digests],
            hmmcore.counts.stored.FORMAT.version,
            self.holdout.digest,
            sorted({number for part in parts for number in part.shared}),
            [self._prefix + digest for digest in samples],
            digest_of(samples),
        )
        words = sum(part.words for part in parts)
        is_copy = 2 * sum(part.shared_words for part in parts) > words
        cut_tag = next((part.cut_tag for part in parts if part.cut_tag), None)
        return Reading(counted, not words, is_copy, tags, cut_tag)
