"""The scoring pipeline: shards + model -> scores -> one score."""

from hmmcore.errors import InputError
from hmmcore.evaluation import Score
from hmmcore.formats import ReadOptions
from tagbeam.inputs import Inputs
from tagbeam.jobs.runner import Runner
from tagbeam.models import load_model
from tagbeam.transforms import ReadCorpus, ScoreModel


def evaluate(
    gold: Inputs, model: str, *, options: ReadOptions, runner: Runner, shard_size: int | None = None
) -> Score:
    """Tag the words of tagged files anew, and compare."""
    read = ReadCorpus(gold, options.for_model(load_model(model)), shard_size)
    score: Score = runner.collect(lambda pipeline: pipeline | read | ScoreModel(model))[0]
    if not score.tokens:
        raise InputError("there are no tagged words to score. Check the files and --tag-column.")
    score.check_tag_set()
    return score
