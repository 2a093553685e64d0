"""The scoring pipeline: shards + model -> scores -> one score."""

from hmmcore.errors import InputError
from hmmcore.evaluation.score import Score
from hmmcore.formats.options import ReadOptions
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import Inputs
from tagbeam.models import load_model, resolve_model
from tagbeam.runner.runner import Runner
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.score import ScoreModel
from tagbeam.work import progress
from tagbeam.work.rejects import RejectsFile, gathering
from tagbeam.work.shards import plan_shards
from tagbeam.work.taggers import check_lexicon


def evaluate(
    gold: Inputs,
    model: str,
    *,
    options: ReadOptions,
    runner: Runner,
    shard_size: int | None = None,
    rejects: RejectsFile | None = None,
    examples: bool = False,
    lexicon: UserLexicon | None = None,
) -> Score:
    """Tag the words of tagged files anew, and compare."""
    model = resolve_model(model)  # Once, or a promotion could bring a second version into the job.
    loaded = load_model(model)
    check_lexicon(lexicon, loaded)
    options = options.for_model(loaded)
    files = corpus_files(gold, "scoring")
    shards = plan_shards(files, options, shard_size)
    with (
        progress.showing("Scoring", sum(file.size for file in files), when=runner.is_local),
        gathering(rejects, shards) as skipped,
    ):
        read, compare = ReadShards(shards, options, skipped), ScoreModel(model, examples, lexicon)
        (score,) = runner.collect(lambda pipeline: pipeline | read | compare, Score)
    if not score.tokens:
        raise InputError("there are no tagged words to score. Check the files and --tag-column.")
    score.check_tag_set()
    return score
