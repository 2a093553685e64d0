"""Scoring a model on the running text of treebanks."""

from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam

from hmmcore.evaluation.raw.score import RawScore, score_raw
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam.transforms.read import ShardFn, spread
from tagbeam.transforms.shared.broadcast import broadcast
from tagbeam.work.shards import Shard
from tagbeam.work.sources import Plan
from tagbeam.work.taggers import Artifact


class _ScoreFiles(ShardFn):
    def process(
        self, shard: Shard, artifact: Artifact, lexicon: UserLexicon | None
    ) -> Iterator[RawScore]:
        for piece in shard:
            with self.reading(piece) as (chunks, reject):
                batches = (batch for chunk in chunks for batch in chunk.batches(reject))
                score = score_raw(artifact.tagger(lexicon), batches)
            yield score


@dataclass(eq=False)
class ScoreRawText(beam.PTransform):
    """To one `RawScore`. The plan's pieces are whole files, since a paragraph may be any length."""

    plan: Plan
    model: str
    lexicon: UserLexicon | None

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        model = broadcast(self.model, begin.pipeline)
        return (
            spread(begin, self.plan.shards)
            | "Score" >> beam.ParDo(_ScoreFiles(self.plan), model, self.lexicon)
            | "Merge" >> beam.CombineGlobally(RawScore.merge)
        )
