"""The scoring pipeline: shards + model -> scores -> one score."""

from hmmcore.errors import InputError
from hmmcore.evaluation import Score
from hmmcore.formats import ReadOptions
from tagbeam.inputs import Inputs, match_inputs
from tagbeam.jobs.runner import Runner
from tagbeam.models import load_model
from tagbeam.rejects import RejectsFile, gathering
from tagbeam.shards import plan_shards
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.score import ScoreModel


def evaluate(
    gold: Inputs,
    model: str,
    *,
    options: ReadOptions,
    runner: Runner,
    shard_size: int | None = None,
    rejects: RejectsFile | None = None,
) -> Score:
    """Tag the words of tagged files anew, and compare."""
    options = options.for_model(load_model(model))
    shards = plan_shards(match_inputs(gold), options, shard_size)
    with gathering(rejects, shards) as skipped:
        read = ReadShards(shards, options, skipped)
        score: Score = runner.collect(lambda pipeline: pipeline | read | ScoreModel(model))[0]
    if not score.tokens:
        raise InputError("there are no tagged words to score. Check the files and --tag-column.")
    score.check_tag_set()
    return score
