import argparse
import shutil
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from tagbeam.cli.beam_flags import BeamCommand, runner_for
from tagbeam.cli.options import (
    lexicon_option,
    model_option,
    output_format_option,
    source_options,
    verbose_option,
    written_layers_option,
)
from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import interlinear, printable_lines

if TYPE_CHECKING:
    from hmmcore.text.results import Tally
    from tagbeam.work.sources import Sources
    from tagbeam.work.tag_loop import Tagging


@click.command(cls=BeamCommand, epilog="Example: tagbeam tag 'news/*.txt' -m en.hmm -o tagged")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@model_option
@click.option("-o", "--output", metavar="DIR", help="Tag in parallel into this folder.")
@click.option("--overwrite", is_flag=True, help="Replace a finished output folder.")
@output_format_option
@click.option("--sentence-per-line", is_flag=True, help="Take each line of raw text as a sentence.")
@click.option(
    "--confidence", is_flag=True, help="Add each tag's probability, and mark unknown words."
)
@click.option("--n-best", type=int, metavar="K", help="Add each sentence's K best tag sequences.")
@written_layers_option
@lexicon_option
@source_options("{}/_rejects.jsonl")
@verbose_option
def tag(
    sources: Sources,
    model: str,
    output: str | None,
    overwrite: bool,
    lexicon: str | None,
    flags: list[str],
    **writing: Any,
) -> None:
    """Tag files, folders, globs or URLs.

    Without -o, the result goes to standard output, and - names standard input. A terminal
    shows words above their tags, unless a format or more than the tags is asked for.
    """
    stopwatch = Stopwatch()
    if output is None and (overwrite or sources.shard_size):
        raise click.UsageError("--overwrite and --shard-size need an output folder. Pass -o.")
    if output in ("", "-"):
        raise click.UsageError("-o takes a folder. Leave it out to write to standard output.")
    from hmmcore.formats.options import WriteOptions
    from tagbeam.work.tag_loop import Tagging, tagging_threads
    from tagbeam.work.taggers import load_lexicon

    # With no pipeline to run, the flags may still say how to reach a store.
    if output is None and flags and not runner_for(flags).is_local:
        raise click.UsageError("A cluster cannot write to standard output. Pass -o.")
    runner = runner_for(flags) if output else None
    words = load_lexicon(lexicon, sources.options.encoding)
    how = Tagging(WriteOptions(**writing), words, tagging_threads(_cores(flags)))
    if output and runner:
        from tagbeam.jobs.tag import to_folder

        tally = to_folder.tag(sources, model, output, runner, how, overwrite=overwrite)
    else:
        tally = _to_standard_output(sources, model, how)
    place = f"Output folder: {output}" if output else ""
    stopwatch.report("Tagged", tally.words, place, sources.rejects)


def _to_standard_output(sources: Sources, model: str, how: Tagging) -> Tally:
    from tagbeam.jobs.tag.in_order import file_behind, tag_in_order

    run = partial(tag_in_order, sources, model, how, destination=file_behind(sys.stdout))
    if not sys.stdout.isatty():
        # A pipe's reader, such as a pager, may be drawing on the terminal where the bar would be.
        return run(_write, label="Tagging" if sys.stdout.seekable() else None)
    if how.writing.output_format or how.writing.extras or how.writing.layers:
        return run(_write_for_terminal)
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


def _write_for_terminal(data: bytes) -> None:
    if data == b"PAR1":
        raise click.UsageError("A terminal cannot show Parquet. Pass -o, or --output-format jsonl.")
    _write(printable_lines(data.decode()).encode())


def _for_reading(sentences: list[list[tuple[str, str]]]) -> bytes:
    width = shutil.get_terminal_size().columns
    return "".join(interlinear(sentence, width) for sentence in sentences).encode()
