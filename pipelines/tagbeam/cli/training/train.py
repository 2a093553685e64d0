from dataclasses import replace
from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import BeamCommand, runner_for
from tagbeam.cli.options import (
    learned_layers_option,
    settings_options,
    source_options,
    untagged_options,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch, hints_line

if TYPE_CHECKING:
    from hmmcore.settings import Settings
    from tagbeam.work.sources import Sources, UntaggedSources


@click.command(cls=BeamCommand, epilog="Example: tagbeam train en_ewt-ud-train.conllu -o en.hmm")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to write the model.")
@untagged_options
@learned_layers_option
@click.option("--hide-addresses", is_flag=True, help="Keep addresses and long numbers out of it.")
@settings_options
@source_options("{}.rejects.jsonl")
@verbose_option
def train(
    sources: Sources,
    untagged: UntaggedSources,
    output: str,
    layers: str | None,
    hide_addresses: bool,
    settings: Settings,
    flags: list[str],
) -> None:
    """Train a model on tagged files, folders, globs or URLs."""
    stopwatch = Stopwatch()
    from tagbeam.jobs import train as job

    if layers is not None:
        sources = replace(sources, options=replace(sources.options, layers=layers))
    model = job.train(sources, untagged, output, settings, runner_for(flags), hide=hide_addresses)
    if untagged.inputs:
        click.echo(hints_line(model.hint_count), err=True)
    left_out = f"Left out, with no tag: {model.untagged:,}. " if model.untagged else ""
    others = "".join(f", {layer}" for layer in model.layers_among("all"))
    result = f"{left_out}Model with {len(model.tags)} tags{others}: {output}"
    stopwatch.report("Trained on", model.tokens, result, sources.rejects)
