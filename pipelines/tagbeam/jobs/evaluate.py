"""The scoring pipeline: shards + model -> scores -> one score."""

from dataclasses import replace

from hmmcore.errors import NoTextError
from hmmcore.evaluation.raw.score import RawScore
from hmmcore.evaluation.score import Score
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.runner.runner import Runner
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.score import ScoreModel
from tagbeam.transforms.steps.score_raw import ScoreRawText
from tagbeam.work.shards import Piece
from tagbeam.work.sources import Sources
from tagbeam.work.taggers import checked_model


def evaluate(
    gold: Sources,
    model: str,
    runner: Runner,
    examples: bool = False,
    lexicon: UserLexicon | None = None,
) -> Score:
    """Tag the words of tagged files anew, and compare."""
    model, loaded = checked_model(model, lexicon)
    gold = replace(gold, options=gold.options.for_model(loaded))
    shards = gold.shards(corpus_files(gold.inputs, "scoring"))
    with gold.reading(shards, runner.label("Scoring")) as plan:
        steps = ReadShards(plan) | ScoreModel(model, examples, lexicon)
        (score,) = runner.collect(lambda pipeline: pipeline | steps, Score)
        if not score.tokens:
            raise NoTextError(
                "there are no tagged words to score. Check the files and --tag-column."
            )
    return score


def evaluate_raw(
    gold: Sources, model: str, runner: Runner, lexicon: UserLexicon | None = None
) -> RawScore:
    """Split and tag the running text of treebanks, and compare."""
    model, loaded = checked_model(model, lexicon)
    gold = replace(gold, options=gold.options.for_model(loaded))
    shards = [[Piece(file)] for file in corpus_files(gold.inputs, "scoring")]
    with gold.reading(shards, runner.label("Scoring")) as plan:
        step = ScoreRawText(plan, model, lexicon)
        (score,) = runner.collect(lambda pipeline: pipeline | step, RawScore)
        if not score.words.gold:
            raise NoTextError("there are no words to score. Check the files.")
    return score
