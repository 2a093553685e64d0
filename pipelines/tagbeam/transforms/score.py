"""Scoring a model against tagged text."""

from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam

from hmmcore.batch import Batch
from hmmcore.evaluation import Score, score
from hmmcore.user_lexicon import UserLexicon
from tagbeam.lexicons import restricted
from tagbeam.tagging import Tally
from tagbeam.transforms import metrics
from tagbeam.transforms.broadcast import Artifact, ModelSource, broadcast


class MergeScores(beam.CombineFn):
    def create_accumulator(self) -> Score:
        return Score.merge([])

    def add_input(self, total: Score, part: Score) -> Score:
        return Score.merge([total, part])

    def merge_accumulators(self, totals: Iterable[Score]) -> Score:
        return Score.merge(list(totals))

    def extract_output(self, total: Score) -> Score:
        return total


def _score(batch: Batch, artifact: Artifact, examples: bool, lexicon: UserLexicon | None) -> Score:
    result = score(restricted(artifact.tagger(), lexicon), batch, examples=examples)
    metrics.report(Tally(batch.word_count, batch.sentence_count, result.unknown))
    return result


@dataclass(eq=False)
class ScoreModel(beam.PTransform):
    """From `Batch` elements with gold tags to one `Score`, with example errors if asked."""

    model: ModelSource
    examples: bool = False
    lexicon: UserLexicon | None = None

    def expand(self, gold: beam.PCollection) -> beam.PCollection:
        model = broadcast(self.model, gold.pipeline)
        return (
            gold
            | "Score" >> beam.Map(_score, model, self.examples, self.lexicon)
            | "Merge" >> beam.CombineGlobally(MergeScores())
        )
