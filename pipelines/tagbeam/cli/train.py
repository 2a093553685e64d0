from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import BeamCommand
from tagbeam.cli.options import (
    error_options,
    number_or_name,
    reading_options,
    rejects_file,
    shard_size_option,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch

if TYPE_CHECKING:
    from hmmcore.formats import ReadOptions


@click.command(cls=BeamCommand, epilog="Example: tagbeam train en_ewt-ud-train.conllu -o en.hmm")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to write the model.")
@click.option("--preset", default="default", metavar="NAME", help="The kind of model.")
@click.option("--whole-words", metavar="N|all", help="How many words keep counts of their own.")
@click.option("--ending-length", type=int, metavar="L", help="Letters per ending (paper preset).")
@click.option("--strategy", metavar="A|B|C|D", help="How endings are cut (paper preset).")
@reading_options
@error_options
@shard_size_option
@verbose_option
def train(
    inputs: list[str],
    output: str,
    preset: str,
    whole_words: str | None,
    ending_length: int | None,
    strategy: str | None,
    options: ReadOptions,
    on_error: str,
    rejects: str | None,
    shard_size: int | None,
    flags: list[str],
) -> None:
    """Train a model on tagged files, folders, globs or URLs."""
    stopwatch = Stopwatch()
    from hmmcore.settings import Settings
    from tagbeam.jobs import train as job
    from tagbeam.jobs.runner import Runner

    settings = Settings(preset, number_or_name(whole_words), ending_length, strategy)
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
