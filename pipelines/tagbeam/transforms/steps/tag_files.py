"""Tagging from file to file. The text stays on the worker, and only receipts move on."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import apache_beam as beam
import msgspec

from hmmcore.formats.options import ReadOptions
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam import storage
from tagbeam.storage.privacy import mode_for
from tagbeam.transforms.read import ShardFn
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.broadcast import Artifact, ModelSource, broadcast
from tagbeam.work.shards import Piece, Shard
from tagbeam.work.tag_loop import WORTH_THREADS, Tally, tag_chunks
from tagbeam.work.taggers import restricted

#: A draft's name in its folder. Others may be able to forge a receipt, so it can hold no path.
DraftName = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]


def new_draft() -> DraftName:
    """Each attempt has a file of its own, and the runner keeps the receipt of only one."""
    return uuid.uuid4().hex


class Receipt(NamedTuple):
    """Says that a piece has been tagged, whole, into `draft`."""

    piece: Piece
    draft: DraftName
    tally: Tally


class _TagShard(ShardFn):
    def __init__(
        self,
        options: ReadOptions,
        folder: str,
        rejects_folder: str | None,
        threads: int,
        lexicon: UserLexicon | None,
    ) -> None:
        super().__init__(options, rejects_folder)
        self._folder = folder
        self._threads = threads
        self._lexicon = lexicon

    def process(self, shard: Shard, artifact: Artifact) -> Iterator[Receipt]:
        tagger = restricted(artifact.tagger(), self._lexicon)
        for piece in shard:
            draft, mode = new_draft(), mode_for(piece.file.path, self._folder)
            with (
                self.reading(piece, gold=False) as chunks,
                self.skipping(piece) as reject,
                storage.create(storage.join(self._folder, draft), mode=mode) as file,
            ):
                threads = self._threads if piece.file.size > WORTH_THREADS else 1
                tally = tag_chunks(chunks, tagger, file.write, reject, threads)
            metrics.report(tally)
            yield Receipt(piece, draft, tally)


@dataclass(eq=False)
class TagShards(beam.PTransform):
    """Tag each piece into a draft in `folder`, and give its `Receipt`.

    A file in the folder that has no receipt is from a failed or repeated attempt.

    Attributes:
        threads: how many share the chunks of one piece.
    """

    shards: Sequence[Shard]
    model: ModelSource
    options: ReadOptions
    folder: str
    rejects_folder: str | None = None
    threads: int = 1
    lexicon: UserLexicon | None = None

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        model = broadcast(self.model, begin.pipeline)
        step = _TagShard(self.options, self.folder, self.rejects_folder, self.threads, self.lexicon)
        return (
            begin
            | "Shards" >> beam.Create(self.shards).with_output_types(Shard)
            | "Tag" >> beam.ParDo(step, model)
        )
