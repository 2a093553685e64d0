import contextlib
import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import InputlessBeamCommand, runner_for
from tagbeam.cli.options import (
    model_option,
    output_format_option,
    reading_options,
    verbose_option,
    written_layers_option,
)

if TYPE_CHECKING:
    from hmmcore.formats.options import ReadOptions


@click.command(
    cls=InputlessBeamCommand,
    epilog="Example: tagbeam stream --watch 'inbox/*.txt' -m en.hmm -o outbox",
)
@click.argument("inputs", nargs=-1, metavar="")
@click.option("--watch", required=True, metavar="GLOB", help="The files, or a folder of them.")
@model_option
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to fill.")
@click.option(
    "--settle",
    type=click.FloatRange(min=0),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="How long a file must stay unchanged before it is tagged.",
)
@output_format_option
@click.option("--sentence-per-line", is_flag=True, help="Take each line of raw text as a sentence.")
@written_layers_option
@reading_options
@verbose_option
def stream(
    inputs: list[str],
    watch: str,
    model: str,
    output: str,
    settle: float,
    output_format: str | None,
    layers: str | None,
    options: ReadOptions,
    flags: list[str],
) -> None:
    """Tag files as they arrive, until stopped.

    If the model is a registry, each file is tagged by the version that is current.
    """
    if inputs:
        raise click.UsageError(f"{inputs[0]} belongs to no option. Put the glob in quotes.")
    if not watch or output in ("", "-"):
        raise click.UsageError("--watch takes a glob or a folder, and -o a folder.")
    say = partial(click.echo, err=True)
    with _stop_requests() as stopped:
        from hmmcore.formats.options import WriteOptions
        from tagbeam.jobs.stream.stream import Stream

        job = Stream(
            watch,
            model,
            output,
            options=options,
            writing=WriteOptions(output_format, layers=layers),
            runner=runner_for(flags),
            settle=settle,
            say=say,
        )
        job.run(stopped)
    say(f"Stopped. Files: {job.tagged:,} tagged, {job.rejected:,} rejected.")


@contextlib.contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """The first SIGTERM or Ctrl-C asks for a stop. A second one ends the process at once."""
    numbers = (signal.SIGTERM, signal.SIGINT)
    asked = False

    def ask(*_: object) -> None:
        nonlocal asked
        asked = True
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

    earlier = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield lambda: asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
