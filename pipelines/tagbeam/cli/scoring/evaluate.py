import json
from typing import TYPE_CHECKING, Any

import click

from tagbeam.cli.beam_flags import BeamCommand, runner_for
from tagbeam.cli.options import (
    lexicon_option,
    model_option,
    source_options,
    verbose_option,
)
from tagbeam.cli.score_tables import all_tables, raw_table
from tagbeam.cli.summary import Stopwatch

if TYPE_CHECKING:
    from hmmcore.evaluation.raw.score import RawScore
    from hmmcore.evaluation.score import Score
    from tagbeam.work.sources import Sources

_JSON_FIELDS = (
    "tokens",
    "accuracy",
    "accuracy_interval",
    "known_accuracy",
    "unknown",
    "unknown_accuracy",
    "sentences",
    "sentence_accuracy",
    "trained_on",
)


@click.command(cls=BeamCommand, epilog="Example: tagbeam evaluate en_ewt-ud-test.conllu -m en.hmm")
@click.argument("inputs", nargs=-1, metavar="GOLD...")
@model_option
@click.option("--raw", is_flag=True, help="Start from a treebank's running text, not its words.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option("--report", metavar="FILE.html", help="Write a page of confusions and errors.")
@lexicon_option
@source_options()
@verbose_option
def evaluate(
    sources: Sources,
    model: str,
    raw: bool,
    as_json: bool,
    report: str | None,
    lexicon: str | None,
    flags: list[str],
) -> None:
    """Score a model against tagged files."""
    stopwatch = Stopwatch()
    if report is not None and not report.lower().endswith((".html", ".htm")):
        raise click.UsageError("--report takes a name that ends in .html.")
    if raw and report:
        raise click.UsageError("--report shows errors on gold words. Leave it out, or --raw.")
    from tagbeam import storage
    from tagbeam.jobs import evaluate as job
    from tagbeam.work.taggers import load_lexicon

    runner = runner_for(flags)
    if report:
        storage.make_folder(storage.parent(report))
    words = load_lexicon(lexicon, sources.options.encoding)
    if raw:
        found = job.evaluate_raw(sources, model, runner, words)
        click.echo(json.dumps(_raw_as_json(found)) if as_json else raw_table(found))
        stopwatch.report("Scored", found.words.gold, "", sources.rejects)
        return
    score = job.evaluate(sources, model, runner, bool(report), words)
    notes = [f"Left out, with no gold tag: {score.untagged:,}."] if score.untagged else []
    # The page comes first, so that `| head` does not lose it.
    if report:
        from tagbeam.report.page import render
        from tagbeam.storage.privacy import mode_for, narrowest

        mode = narrowest(mode_for(name, storage.parent(report)) for name in score.files)
        storage.write(report, render(score, model, list(score.files)), mode=mode)
        notes.append(f"Report: {report}")
    click.echo(json.dumps(_as_json(score)) if as_json else all_tables(score))
    stopwatch.report("Scored", score.tokens, " ".join(notes), sources.rejects)


def _raw_as_json(score: RawScore) -> dict[str, Any]:
    return {
        name: {"precision": each.precision, "recall": each.recall, "f1": each.f1, **each._asdict()}
        for name, each in score.measures().items()
    }


def _as_json(score: Score) -> dict[str, Any]:
    return {
        **{field: getattr(score, field) for field in _JSON_FIELDS},
        "layers": {
            layer: {"tokens": each.words, "accuracy": each.accuracy}
            for layer, each in score.layers.items()
        },
        "tags": {
            each.tag: {
                "tokens": each.gold,
                "precision": each.precision,
                "recall": each.recall,
                "f1": each.f1,
            }
            for each in score.by_tag()
        },
        "confusions": [
            {"gold": gold, "predicted": predicted, "tokens": words}
            for gold, predicted, words in score.mistakes()
        ],
    }
