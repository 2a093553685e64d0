"""Tagging from file to file. The text stays on the worker, and only receipts move on."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import apache_beam as beam
import msgspec

from hmmcore.tagging.chunks import ChunkTagger
from hmmcore.text.results import Tally
from tagbeam import storage
from tagbeam.storage.privacy import mode_for
from tagbeam.transforms.read import ShardFn, spread
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.broadcast import ModelSource, broadcast
from tagbeam.work.shards import Piece, Shard
from tagbeam.work.sources import Plan
from tagbeam.work.tag_loop import WORTH_THREADS, Tagging, tag_chunks
from tagbeam.work.taggers import Artifact

#: A draft's name in its folder. Others may be able to forge a receipt, so it can hold no path.
DraftName = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]


def new_draft() -> DraftName:
    """Each attempt has a file of its own, and the runner keeps the receipt of only one."""
    return uuid.uuid4().hex


class Receipt(NamedTuple):
    """Says that the shard which starts with the `first` piece has been tagged, whole."""

    first: Piece
    draft: DraftName
    tally: Tally

    def draft_of(self, number: int) -> str:
        """The file of one of its pieces."""
        return f"{self.draft}-{number}"


class _TagShard(ShardFn):
    def process(
        self, shard: Shard, artifact: Artifact, how: Tagging, folder: str
    ) -> Iterator[Receipt]:
        tagger = ChunkTagger(artifact.tagger(how.lexicon), how.writing)
        receipt, tally = Receipt(shard[0], new_draft(), Tally()), Tally()
        for number, piece in enumerate(shard):
            path = storage.join(folder, receipt.draft_of(number))
            with (
                self.reading(piece, how.writing) as (chunks, reject),
                storage.create_draft(path, mode_for(piece.file.path, folder)) as file,
            ):
                threads = how.threads if piece.file.size > WORTH_THREADS else 1
                tally += tag_chunks(chunks, tagger, file.write, reject, threads)
        metrics.report(tally)
        yield receipt._replace(tally=tally)


@dataclass(eq=False)
class TagShards(beam.PTransform):
    """Tag each piece into `folder`. A draft with no `Receipt` is a failed or repeated attempt."""

    plan: Plan
    model: ModelSource
    how: Tagging
    folder: str

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        model = broadcast(self.model, begin.pipeline)
        step = beam.ParDo(_TagShard(self.plan), model, self.how, self.folder)
        return spread(begin, self.plan.shards) | "Tag" >> step
