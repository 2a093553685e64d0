from __future__ import annotations

import argparse
import contextlib
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import click

from tagbeam.cli.beam_flags import BeamCommand
from tagbeam.cli.options import (
    REJECTS_HERE,
    error_options,
    lexicon_option,
    model_option,
    reading_options,
    rejects_file,
    shard_size_option,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import interlinear, printable_lines

if TYPE_CHECKING:
    from hmmcore.formats.options import ReadOptions
    from tagbeam.work.rejects import RejectsFile
    from tagbeam.work.tag_loop import Tally

_BLAS = "scipy.linalg.cython_blas"


@click.command(cls=BeamCommand, epilog="Example: tagbeam tag 'news/*.txt' -m en.hmm -o tagged")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@model_option
@click.option("-o", "--output", metavar="DIR", help="Tag in parallel into this folder.")
@click.option("--overwrite", is_flag=True, help="Replace a finished output folder.")
@click.option("--output-format", metavar="NAME", help="conllu, columns, wordtag or jsonl.")
@click.option("--sentence-per-line", is_flag=True, help="Take each line of raw text as a sentence.")
@click.option(
    "--confidence", is_flag=True, help="Add each tag's probability, and mark unknown words."
)
@click.option("--n-best", type=int, metavar="K", help="Add each sentence's K best tag sequences.")
@lexicon_option
@reading_options
@error_options
@shard_size_option
@verbose_option
def tag(
    inputs: list[str],
    model: str,
    output: str | None,
    overwrite: bool,
    lexicon: str | None,
    options: ReadOptions,
    on_error: str,
    rejects: str | None,
    shard_size: int | None,
    flags: list[str],
) -> None:
    """Tag files, folders, globs or URLs.

    Without -o, the result goes to standard output, and - names standard input. A terminal
    shows words above their tags, unless --output-format, --confidence or --n-best is given.
    """
    stopwatch = Stopwatch()
    if output is None:
        if overwrite or shard_size:
            raise click.UsageError("--overwrite and --shard-size need an output folder. Pass -o.")
        skipped = rejects_file(on_error, rejects, REJECTS_HERE)
        tally = _to_standard_output(inputs, model, lexicon, options, flags, skipped)
        stopwatch.report("Tagged", tally.words, rejects=skipped)
        return
    if output in ("", "-"):
        raise click.UsageError("-o takes a folder. Leave it out to write to standard output.")
    from tagbeam.jobs.tag import to_folder as job
    from tagbeam.jobs.tag.output_folder import REJECTS
    from tagbeam.runner.runner import Runner
    from tagbeam.storage import join
    from tagbeam.work.taggers import load_lexicon

    runner = Runner(flags)
    skipped = rejects_file(on_error, rejects, join(output, REJECTS))
    tally = job.tag(
        inputs,
        model,
        output,
        options=options,
        runner=runner,
        overwrite=overwrite,
        shard_size=shard_size,
        rejects=skipped,
        cores=_cores(flags),
        lexicon=load_lexicon(lexicon, options.encoding),
    )
    stopwatch.report("Tagged", tally.words, f"Output folder: {output}", skipped)


@contextlib.contextmanager
def _without_blas() -> Iterator[None]:
    """Where SciPy is installed, numba loads its BLAS, unused here, for a fifth of the start-up."""
    sys.modules.setdefault(_BLAS, cast(Any, None))  # None makes the import fail.
    try:
        yield
    finally:
        if sys.modules[_BLAS] is None:
            del sys.modules[_BLAS]


@_without_blas()
def _to_standard_output(
    inputs: list[str],
    model: str,
    lexicon: str | None,
    options: ReadOptions,
    flags: list[str],
    rejects: RejectsFile | None,
) -> Tally:
    from tagbeam.jobs.tag.in_order import file_behind, tag_in_order
    from tagbeam.work.taggers import load_lexicon

    if flags:
        from tagbeam.runner.runner import Runner

        # No pipeline runs, but the flags may say how to reach a store.
        if not Runner(flags).is_local:
            raise click.UsageError("A cluster cannot write to standard output. Pass -o.")
    run = partial(
        tag_in_order,
        inputs,
        model,
        options=options,
        rejects=rejects,
        cores=_cores(flags),
        lexicon=load_lexicon(lexicon, options.encoding),
        destination=file_behind(sys.stdout),
    )
    if not sys.stdout.isatty():
        # A pipe's reader, such as a pager, may be drawing on the terminal where the bar would be.
        return run(_write, show_progress=sys.stdout.seekable())
    if options.output_format or options.has_extras:
        return run(lambda data: _write(printable_lines(data.decode()).encode()))
    return run(lambda data: click.echo(data.decode(), nl=False), display=_for_reading)


def _cores(flags: list[str]) -> int | None:
    """Beam's --direct_num_workers limits the threads that we start ourselves too."""
    if not flags:
        return None
    from tagbeam.runner.runner import option_parser

    unset = argparse.Namespace(direct_num_workers=None)
    cores: int | None = option_parser().parse_known_args(flags, unset)[0].direct_num_workers
    return cores


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _for_reading(sentences: list[list[tuple[str, str]]]) -> bytes:
    width = shutil.get_terminal_size().columns
    return "".join(interlinear(sentence, width) for sentence in sentences).encode()
