"""Options that several commands share."""

import functools
import logging
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]


def _show_library_logs(_context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        logging.getLogger().setLevel(logging.INFO)


model_option = click.option("-m", "--model", required=True, metavar="MODEL", help="The model.")
shard_size_option = click.option(
    "--shard-size",
    type=click.IntRange(min=1),
    metavar="BYTES",
    help="Input per unit of work.  [default: 8 to 128 MiB, by the inputs' size]",
)
verbose_option = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_show_library_logs,
    help="Show Beam's log.",
)


def reading_options(command: Command) -> Command:
    """Add the options of every reader, and pass them to the command as `options`."""

    @click.option("--format", metavar="NAME", help="The inputs' format.  [default: by extension]")
    @click.option("--encoding", default="utf-8", show_default=True, metavar="NAME")
    @click.option("--tag-column", metavar="upos|xpos|N", help="Where tags are. N counts from 1.")
    @click.option("--separator", default="/", show_default=True, help="As in word/TAG.")
    @functools.wraps(command)
    def with_options(
        format: str | None, encoding: str, tag_column: str | None, separator: str, **rest: Any
    ) -> None:
        from hmmcore.formats import ReadOptions

        column = number_or_name(tag_column)
        options = ReadOptions(
            format=format, encoding=encoding, tag_column=column, separator=separator
        )
        command(options=options, **rest)

    return with_options


def number_or_name(value: str | None) -> Any:
    """For options such as `N|all`. The settings that take the value check it."""
    if value is None:
        return None
    return int(value) if value.isdecimal() else value.lower()
