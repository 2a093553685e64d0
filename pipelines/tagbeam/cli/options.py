"""Options that several commands share."""

import dataclasses
import functools
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tagbeam.work.rejects import RejectsFile

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

#: Where rejects go when a command has no output of its own to put them beside.
REJECTS_HERE = "tagbeam-rejects.jsonl"


def _show_library_logs(_context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        logging.getLogger().setLevel(logging.INFO)


model_option = click.option(
    "-m", "--model", required=True, metavar="MODEL", help="A file from train, or a registry."
)
lexicon_option = click.option(
    "--lexicon", metavar="FILE", help="Words, each with the only tags that it may take."
)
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


def _gathered(name: str, *options: Decorator, **readers: Callable[[Any], Any]) -> Decorator:
    """Add options, and pass those that were given as one mapping. `readers` names them all."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_mapping(**rest: Any) -> None:
            values = {option: rest.pop(option) for option in readers}
            given = {key: readers[key](each) for key, each in values.items() if each is not None}
            command(**{name: given}, **rest)

        decorated: Command = with_mapping
        for add_option in reversed(options):
            decorated = add_option(decorated)
        return decorated

    return decorate


def number_or_name(value: str) -> Any:
    """For options such as `N|all`. The settings that take the value check it."""
    return int(value) if value.isdecimal() else value.lower() or None


def _unless_empty(value: str) -> str | None:
    return value or None


#: Passes `reading`, the fields of `ReadOptions` that were given.
given_reading_options = _gathered(
    "reading",
    click.option(
        "--format",
        metavar="NAME",
        help="conllu, columns, wordtag, jsonl, tokens or text.  [default: by extension]",
    ),
    click.option("--encoding", metavar="NAME", help="Of the inputs.  [default: utf-8]"),
    click.option("--tag-column", metavar="upos|xpos|N", help="Where tags are. N counts from 1."),
    click.option("--separator", help="As in word/TAG.  [default: /]"),
    click.option("--field", metavar="KEY", help="JSON's words or text.  [default: tokens, text]"),
    click.option("--tags-field", metavar="KEY", help="JSON's tags.  [default: tags]"),
    format=_unless_empty,
    encoding=str,
    tag_column=number_or_name,
    separator=str,
    field=_unless_empty,
    tags_field=str,
)
#: Passes `settings`, the fields of `Settings` that were given.
given_settings_options = _gathered(
    "settings",
    click.option("--preset", metavar="default|paper", help="The kind of model."),
    click.option("--whole-words", metavar="N|all", help="How many words keep counts of their own."),
    click.option("--ending-length", type=int, metavar="L", help="Letters per ending (paper only)."),
    click.option("--strategy", metavar="A|B|C|D", help="Which tags a word may take (paper only)."),
    preset=str,
    whole_words=number_or_name,
    ending_length=int,
    strategy=str.upper,
)


def reading_options(command: Command) -> Command:
    """Add the options of every reader, and pass them to the command as `options`."""

    @functools.wraps(command)
    def with_options(reading: dict[str, Any], **rest: Any) -> None:
        from hmmcore.formats.options import ReadOptions

        names = [field.name for field in dataclasses.fields(ReadOptions) if field.name in rest]
        writing = {name: rest.pop(name) for name in names}
        command(options=ReadOptions(**reading, **writing), **rest)

    return given_reading_options(with_options)


def settings_options(command: Command) -> Command:
    """Add the options that shape a model, and pass them to the command as `settings`."""

    @functools.wraps(command)
    def with_settings(settings: dict[str, Any], **rest: Any) -> None:
        from hmmcore.settings import Settings

        command(settings=Settings(**settings), **rest)

    return given_settings_options(with_settings)


def error_options(command: Command) -> Command:
    """Add `on_error` and `rejects`, which `rejects_file` takes."""
    on_error = click.option(
        "--on-error",
        type=click.Choice(["stop", "skip"]),
        default="stop",
        show_default=True,
        help="What to do at a bad record.",
    )
    rejects = click.option("--rejects", metavar="FILE", help="Where skipped records are listed.")
    return on_error(rejects(command))


def rejects_file(on_error: str, path: str | None, default: str) -> "RejectsFile | None":
    if on_error == "stop":
        if path is not None:
            raise click.UsageError("--rejects lists skipped records. Pass --on-error skip too.")
        return None
    from tagbeam.work.rejects import RejectsFile

    return RejectsFile(default if path is None else path)
