from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import BeamCommand
from tagbeam.cli.options import (
    error_options,
    reading_options,
    rejects_file,
    settings_options,
    shard_size_option,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch

if TYPE_CHECKING:
    from hmmcore.formats.options import ReadOptions
    from hmmcore.settings import Settings


@click.command(cls=BeamCommand, epilog="Example: tagbeam train en_ewt-ud-train.conllu -o en.hmm")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to write the model.")
@settings_options
@reading_options
@error_options
@shard_size_option
@verbose_option
def train(
    inputs: list[str],
    output: str,
    settings: Settings,
    options: ReadOptions,
    on_error: str,
    rejects: str | None,
    shard_size: int | None,
    flags: list[str],
) -> None:
    """Train a model on tagged files, folders, globs or URLs."""
    stopwatch = Stopwatch()
    from tagbeam.jobs import train as job
    from tagbeam.runner.runner import Runner

    runner, skipped = Runner(flags), rejects_file(on_error, rejects, f"{output}.rejects.jsonl")
    model = job.train(
        inputs,
        output,
        options=options,
        settings=settings,
        runner=runner,
        shard_size=shard_size,
        rejects=skipped,
    )
    left_out = f"Left out, with no tag: {model.untagged:,}. " if model.untagged else ""
    result = f"{left_out}Model with {len(model.tags)} tags: {output}"
    stopwatch.report("Trained on", model.tokens, result, skipped)
