from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import BeamCommand
from tagbeam.cli.options import (
    REJECTS_HERE,
    error_options,
    model_option,
    reading_options,
    rejects_file,
    shard_size_option,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch

if TYPE_CHECKING:
    from hmmcore.evaluation import Score
    from hmmcore.formats import ReadOptions

_JSON_FIELDS = ("tokens", "unknown", "accuracy", "known_accuracy", "unknown_accuracy")


@click.command(cls=BeamCommand, epilog="Example: tagbeam evaluate en_ewt-ud-test.conllu -m en.hmm")
@click.argument("inputs", nargs=-1, metavar="GOLD...")
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@reading_options
@error_options
@shard_size_option
@verbose_option
def evaluate(
    inputs: list[str],
    model: str,
    as_json: bool,
    options: ReadOptions,
    on_error: str,
    rejects: str | None,
    shard_size: int | None,
    flags: list[str],
) -> None:
    """Score a model against tagged files."""
    stopwatch = Stopwatch()
    from tagbeam.jobs import evaluate as job
    from tagbeam.jobs.runner import Runner

    skipped = rejects_file(on_error, rejects, REJECTS_HERE)
    score = job.evaluate(
        inputs, model, options=options, runner=Runner(flags), shard_size=shard_size, rejects=skipped
    )
    if as_json:
        click.echo(json.dumps({field: getattr(score, field) for field in _JSON_FIELDS}))
    else:
        click.echo(score_table(score))
    left_out = f"Left out, with no gold tag: {score.untagged:,}." if score.untagged else ""
    stopwatch.report("Scored", score.tokens, left_out, skipped)


def score_table(score: Score) -> str:
    rows = [
        ("All", score.tokens, score.accuracy),
        ("Known", score.known, score.known_accuracy),
        ("Unknown", score.unknown, score.unknown_accuracy),
    ]
    lines = [f"{'':8}{'Words':>14}{'Accuracy':>10}"]
    for name, words, accuracy in rows:
        share = "-" if accuracy is None else f"{accuracy:.2%}"
        lines.append(f"{name:8}{words:>14,}{share:>10}")
    return "\n".join(lines)
