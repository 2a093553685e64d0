"""Options that several commands share."""

import functools
import logging
from collections.abc import Callable
from typing import Any

import click

from tagbeam.wording import flag

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _show_library_logs(_context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        logging.getLogger().setLevel(logging.INFO)


class _ModelName(click.types.StringParamType):
    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str:
        return "For English, pass -m builtin:en."


model_option = click.option(
    "-m",
    "--model",
    type=_ModelName(),
    required=True,
    metavar="MODEL",
    help="A file from train, a registry, or builtin:en.",
)
lexicon_option = click.option(
    "--lexicon", metavar="FILE", help="Words, each with the only tags that it may take."
)
written_layers_option = click.option(
    "--layers",
    metavar="L,...",
    help="Of upos, xpos, feats and lemma, or all.  [default: all in CoNLL-U or vertical from text]",
)
output_format_option = click.option(
    "--output-format", metavar="NAME", help="conllu, columns, wordtag, jsonl, parquet or vertical."
)
learned_layers_option = click.option(
    "--layers", metavar="L,...", help="Of upos, xpos, feats and lemma.  [default: all]"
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
        help="conllu, columns, wordtag, jsonl, parquet, tokens, text, csv, tsv or xml.  "
        "[default: by extension]",
    ),
    click.option("--encoding", metavar="NAME", help="Of the inputs.  [default: utf-8]"),
    click.option("--tag-column", metavar="upos|xpos|N", help="Where tags are. N counts from 1."),
    click.option("--separator", help="As in word/TAG.  [default: /]"),
    click.option(
        "--field", metavar="KEY", help="The words or the text of a record.  [default: tokens, text]"
    ),
    click.option("--tags-field", metavar="KEY", help="The tags of a record.  [default: tags]"),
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


def untagged_options(command: Command) -> Command:
    """Add the untagged text and its options, and pass them to the command as `untagged`."""

    @click.option(
        "--untagged", multiple=True, metavar="INPUT", help="Raw text to learn rare words from."
    )
    @_gathered(
        "given",
        click.option("--untagged-format", metavar="NAME", help="[default: by extension]"),
        click.option("--untagged-encoding", metavar="NAME", help="[default: --encoding]"),
        click.option("--untagged-field", metavar="KEY", help="[default: --field]"),
        untagged_format=_unless_empty,
        untagged_encoding=str,
        untagged_field=_unless_empty,
    )
    @functools.wraps(command)
    def with_untagged(untagged: tuple[str, ...], given: dict[str, Any], **rest: Any) -> None:
        from tagbeam.work.sources import UntaggedSources

        if given and not untagged:
            raise click.UsageError(f"{flag(min(given), True)} describes --untagged. Pass that too.")
        own = {name.removeprefix("untagged_"): value for name, value in given.items()}
        command(untagged=UntaggedSources(list(filter(None, untagged)), own), **rest)

    return with_untagged


def reading_options(command: Command) -> Command:
    """Add the options of every reader, and pass them to the command as `options`."""

    @functools.wraps(command)
    def with_options(reading: dict[str, Any], **rest: Any) -> None:
        from hmmcore.formats.options import ReadOptions

        per_line = rest.pop("sentence_per_line", False)
        command(options=ReadOptions(**reading, sentence_per_line=per_line), **rest)

    return given_reading_options(with_options)


def settings_options(command: Command) -> Command:
    """Add the options that shape a model, and pass them to the command as `settings`."""

    @functools.wraps(command)
    def with_settings(settings: dict[str, Any], **rest: Any) -> None:
        from hmmcore.settings import Settings

        command(settings=Settings(**settings), **rest)

    return given_settings_options(with_settings)


def source_options(beside: str = "") -> Decorator:
    """Add all that says how to read the command's `inputs`, and pass them together as `sources`.

    `beside` is where rejects go, with `{}` for the command's `output`.
    """

    def decorate(command: Command) -> Command:
        @reading_options
        @click.option(
            "--on-error",
            type=click.Choice(["stop", "skip"]),
            default="stop",
            show_default=True,
            help="What to do at a bad record.",
        )
        @click.option("--rejects", metavar="FILE", help="Where skipped records are listed.")
        @click.option(
            "--shard-size",
            type=click.IntRange(min=1),
            metavar="BYTES",
            help="Input per unit of work.  [default: 8 to 128 MiB, by the inputs' size]",
        )
        @functools.wraps(command)
        def with_sources(on_error: str, rejects: str | None, **rest: Any) -> None:
            from tagbeam.work.rejects import RejectsFile
            from tagbeam.work.sources import Sources

            if on_error == "stop" and rejects is not None:
                raise click.UsageError("--rejects lists skipped records. Pass --on-error skip too.")
            if rejects is None:
                output = rest.get("output")
                rejects = beside.format(output.rstrip("/")) if output else "tagbeam-rejects.jsonl"
            inputs, options, size = map(rest.pop, ("inputs", "options", "shard_size"))
            skipped = RejectsFile(rejects) if on_error == "skip" else None
            command(sources=Sources(inputs, options, size, skipped), **rest)

        return with_sources

    return decorate
