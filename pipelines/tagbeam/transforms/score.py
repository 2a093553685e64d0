"""Scoring a model against tagged text."""

from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam

from hmmcore.evaluation.score import Score, score
from hmmcore.tagging.user_lexicon import UserLexicon
from hmmcore.text.batch import Batch
from hmmcore.text.results import Tally
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.broadcast import ModelSource, broadcast
from tagbeam.work.taggers import Artifact

_FILES_PER_PART = 8


class MergeScores(beam.CombineFn):
    """An accumulator is a running total followed by the parts that are waiting.

    The total has an entry for each file, so merging every part at once would take quadratic time.
    """

    def create_accumulator(self) -> list[Score]:
        return []

    def add_input(self, parts: list[Score], part: Score) -> list[Score]:
        parts.append(part)
        return self.compact(parts) if len(parts) > len(parts[0].files) // _FILES_PER_PART else parts

    def merge_accumulators(self, accumulators: Iterable[list[Score]]) -> list[Score]:
        return self.compact([part for parts in accumulators for part in parts])

    def compact(self, parts: list[Score]) -> list[Score]:
        return [Score.merge(parts)]

    def extract_output(self, parts: list[Score]) -> Score:
        return Score.merge(parts)


def _score(batch: Batch, artifact: Artifact, examples: bool, lexicon: UserLexicon | None) -> Score:
    result = score(artifact.tagger(lexicon), batch, examples=examples)
    metrics.report(Tally(batch.word_count, batch.sentence_count, result.unknown))
    return result


def _checked(total: Score) -> Score:
    total.check_tag_set()
    return total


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
            | "Check" >> beam.Map(_checked)
        )
