"""Reading shards on the workers."""

import contextlib
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import apache_beam as beam

from hmmcore.batch import Batch
from hmmcore.errors import TaggerError
from hmmcore.formats import ReadOptions
from hmmcore.reading import Chunk
from tagbeam.inputs import Inputs, match_inputs
from tagbeam.shards import Piece, Shard, plan_shards

# The latest failure of each step in this process, as its type and message.
_failures: dict[str, tuple[type[TaggerError], str]] = {}


class ShardFn(beam.DoFn):
    """Base of the steps that read shards. When one thread meets bad input, the others stop too.

    The local runner gives each thread its whole share as one bundle, and would otherwise report
    the error only when they had all been read.
    """

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._step = uuid.uuid4().hex

    def start_bundle(self) -> None:
        self._earlier_failure = _failures.get(self._step)

    @contextlib.contextmanager
    def reading(self, piece: Piece, *, gold: bool) -> Iterator[Iterator[Chunk]]:
        try:
            yield map(self._unless_failed, piece.chunks(self._options, gold=gold))
        except TaggerError as error:
            _failures[self._step] = type(error), str(error)
            raise

    def _unless_failed(self, chunk: Chunk) -> Chunk:
        failure = _failures.get(self._step)
        if failure and failure is not self._earlier_failure:
            kind, message = failure
            raise kind(message)
        return chunk


class _ReadBatches(ShardFn):
    def process(self, shard: Shard) -> Iterator[Batch]:
        for piece in shard:
            with self.reading(piece, gold=True) as chunks:
                for chunk in chunks:
                    yield chunk.batch()


@dataclass(eq=False)
class ReadShards(beam.PTransform):
    """Read planned shards of tagged text as `Batch` elements."""

    shards: Sequence[Shard]
    options: ReadOptions

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (
            begin
            | "Shards" >> beam.Create(self.shards).with_output_types(Shard)
            | "Read" >> beam.ParDo(_ReadBatches(self.options))
        )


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

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        shards = plan_shards(match_inputs(self.inputs), self.options, self.shard_size)
        return begin | ReadShards(shards, self.options)
