from __future__ import annotations

import sys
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
    from hmmcore.formats import ReadOptions
    from tagbeam.rejects import RejectsFile
    from tagbeam.tagging import Tally


@click.command(cls=BeamCommand, epilog="Example: tagbeam tag 'news/*.txt' -m en.hmm -o tagged")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@model_option
@click.option("-o", "--output", metavar="DIR", help="Tag in parallel into this folder.")
@click.option("--overwrite", is_flag=True, help="Replace a finished output folder.")
@click.option("--output-format", metavar="NAME", help="conllu, columns, wordtag or jsonl.")
@click.option("--sentence-per-line", is_flag=True, help="Take each line of raw text as a sentence.")
@reading_options
@error_options
@shard_size_option
@verbose_option
def tag(
    inputs: list[str],
    model: str,
    output: str | None,
    overwrite: bool,
    options: ReadOptions,
    on_error: str,
    rejects: str | None,
    shard_size: int | None,
    flags: list[str],
) -> None:
    """Tag files, folders, globs or URLs.

    Without -o, the result goes to standard output, and - names standard input.
    """
    stopwatch = Stopwatch()
    if output is None:
        if overwrite or shard_size:
            raise click.UsageError("--overwrite and --shard-size need an output folder. Pass -o.")
        skipped = rejects_file(on_error, rejects, REJECTS_HERE)
        tally = _to_standard_output(inputs, model, options, flags, skipped)
        stopwatch.report("Tagged", tally.words, rejects=skipped)
        return
    if output in ("", "-"):
        raise click.UsageError("-o takes a folder. Leave it out to write to standard output.")
    from tagbeam.jobs import tag as job
    from tagbeam.jobs.output_folder import REJECTS
    from tagbeam.jobs.runner import Runner
    from tagbeam.storage import join

    skipped = rejects_file(on_error, rejects, join(output, REJECTS))
    tally = job.tag(
        inputs,
        model,
        output,
        options=options,
        runner=Runner(flags),
        overwrite=overwrite,
        shard_size=shard_size,
        rejects=skipped,
    )
    stopwatch.report("Tagged", tally.words, f"Output: {output}", skipped)


def _to_standard_output(
    inputs: list[str],
    model: str,
    options: ReadOptions,
    flags: list[str],
    rejects: RejectsFile | None,
) -> Tally:
    from tagbeam.jobs.tag_in_order import tag_in_order

    if flags:
        from tagbeam.jobs.runner import Runner

        # No pipeline runs, but the flags may say how to reach a store.
        if not Runner(flags).is_local:
            raise click.UsageError("A cluster cannot write to standard output. Pass -o.")
    return tag_in_order(inputs, model, sys.stdout.buffer, options=options, rejects=rejects)
