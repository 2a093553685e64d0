"""Reading shards on the workers."""

import contextlib
import pickle
import uuid
from collections.abc import Iterator, Sequence
from compression import zstd
from dataclasses import dataclass, field, replace
from typing import Any, Self

import apache_beam as beam

from hmmcore.corpus.chunk import Chunk, Reject
from hmmcore.errors import TaggerError
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.text.batch import Batch
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import Inputs, match_inputs
from tagbeam.transforms.shared import dead_letters, metrics
from tagbeam.work import progress, rejects
from tagbeam.work.shards import Piece, Shard, plan_shards
from tagbeam.work.sources import Plan

# The latest failure of each step in this process, as its type and message.
_failures: dict[str, tuple[type[TaggerError], str]] = {}


class ShardFn(beam.DoFn):
    """Base of the steps that read shards. When one thread meets bad input, the others stop too.

    The local runner gives each thread its whole share as one bundle, and would otherwise report
    the error only when they had all been read.
    """

    def __init__(self, plan: Plan) -> None:
        self._options, self._rejects_folder = plan.options, plan.rejects_folder
        self._step = uuid.uuid4().hex

    def start_bundle(self) -> None:
        self._earlier_failure = _failures.get(self._step)

    @contextlib.contextmanager
    def reading(
        self, piece: Piece, writing: WriteOptions | None = None
    ) -> Iterator[tuple[Iterator[Chunk], rejects.OnReject]]:
        """The piece's chunks, and what takes its bad records."""
        try:
            with rejects.part(self._rejects_folder, piece) as write:
                chunks = map(self._admit, piece.chunks(self._options, writing))
                yield chunks, write and metrics.counting_rejects(write)
        except TaggerError as error:
            _failures[self._step] = type(error), str(error)
            raise

    def _admit(self, chunk: Chunk) -> Chunk:
        failure = _failures.get(self._step)
        if failure and failure is not self._earlier_failure:
            kind, message = failure
            raise kind(message)
        progress.advance(chunk.stored)
        return chunk


class _ReadBatches(ShardFn):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._writing = WriteOptions() if plan.untagged else None
        self._batches = Chunk.rough_batches if plan.untagged else Chunk.batches

    def process(self, shard: Shard, as_letters: bool = False) -> Iterator[Any]:
        rejected: list[Reject] = []
        for piece in shard:
            with self.reading(piece, self._writing) as (chunks, reject):
                for chunk in chunks:
                    yield from self._batches(chunk, rejected.append if as_letters else reject)
                    yield from map(dead_letters.letter, rejected)
                    rejected.clear()


def spread(begin: beam.pvalue.PBegin, shards: Sequence[Shard]) -> beam.PCollection:
    """A shard may list thousands of files. Beam would walk and compress each list several times."""
    packed = [zstd.compress(pickle.dumps(shard)) for shard in shards]
    return begin | "Shards" >> beam.Create(packed) | "Unpack" >> beam.Map(_unpacked)


def _unpacked(data: bytes) -> Shard:
    shard: Shard = pickle.loads(zstd.decompress(data))
    return shard


@dataclass(eq=False)
class ReadShards(beam.PTransform):
    """Read planned shards as `Batch` elements."""

    plan: Plan

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return spread(begin, self.plan.shards) | "Read" >> beam.ParDo(_ReadBatches(self.plan))


@dataclass(eq=False)
class ReadCorpus(beam.PTransform):
    """Read tagged text as `Batch` elements, in parallel also within one large file.

    A batch holds megabytes of text, so consume it in the same stage: put no shuffle after this.

    Attributes:
        inputs: a file, folder, glob or URL, or several. They are listed as the pipeline is built.
        options: the format, encoding and tag column.
        shard_size: bytes in a unit of work. By default it follows the size of the corpus.
    """

    inputs: Inputs
    options: ReadOptions = field(default_factory=ReadOptions)
    shard_size: int | None = None

    _skips = False

    def with_rejects(self) -> Self:
        """The same transform, but it gives (batches, `Reject`s) and goes on past a bad record."""
        skipping = replace(self)
        skipping._skips = True
        return skipping

    def expand(self, begin: beam.pvalue.PBegin) -> Any:
        plan = self._plan()
        if not self._skips:
            return begin | ReadShards(plan)
        step = beam.ParDo(_ReadBatches(plan), as_letters=True)
        return dead_letters.apart(spread(begin, plan.shards), "Read", step, Batch)

    def _plan(self) -> Plan:
        shards = plan_shards(corpus_files(self.inputs), self.options, self.shard_size)
        return Plan(shards, self.options)


class ReadUntagged(ReadCorpus):
    """The same for `TrainModel`'s `untagged`, from any format that can be tagged."""

    def _plan(self) -> Plan:
        files = match_inputs(self.inputs)
        shards = plan_shards(files, self.options, self.shard_size, WriteOptions())
        return Plan(shards, self.options, untagged=True)
