import itertools
import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from tagbeam.cli.beam_flags import BeamCommand, runner_for
from tagbeam.cli.options import (
    Command,
    number_or_name,
    source_options,
    verbose_option,
)
from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import aligned, printable
from tagbeam.report.figures import caution

if TYPE_CHECKING:
    from hmmcore.evaluation.sweep import Cell, Findings
    from tagbeam.work.sources import Sources


class _SweepCommand(BeamCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse a test glob that the shell expanded, or most of it would be trained on."""
        rest = super().parse_args(ctx, list(args))
        inputs = ctx.params["inputs"]
        for flag, _, following in zip(args, args[1:], args[2:], strict=False):
            if flag == "--test" and following in inputs and len(inputs) > 1:
                ctx.fail(
                    f"{following} could be training or test text. Put a glob for --test in "
                    "quotes, or repeat --test, and name the training files first."
                )
        return rest


def _axis(
    flag: str, metavar: str, default: str, read: Callable[[str], Any]
) -> Callable[[Command], Command]:
    """An option that lists one dimension of the grid."""

    def split(_context: click.Context, _option: click.Parameter, lists: list[str]) -> list[Any]:
        values = [value.strip() for value in ",".join(lists).split(",")]
        if any(value.startswith("0") and value != "0" for value in values):
            raise click.BadParameter("commas separate values here. Write 5,000 as 5000.")
        return list(map(read, values))

    return click.option(
        flag, multiple=True, default=[default], show_default=True, metavar=metavar, callback=split
    )


@click.command(cls=_SweepCommand, epilog="Example: tagbeam sweep train.pos --test dev.pos")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--test", required=True, multiple=True, metavar="GOLD", help="The text to score on.")
@_axis("--strategy", "S,...", "A,B,C,D", str.upper)
@_axis("--ending-length", "L,...", "2,3", number_or_name)
@_axis("--whole-words", "N,...", "0,1000,5000,20000,30000,all", number_or_name)
@click.option("--parameters", is_flag=True, help="Also print each cell's parameter count.")
@click.option("--json", "as_json", is_flag=True, help="Print the cells as JSON.")
@click.option("--plot", metavar="FILE", help="Draw accuracy against N, as .png, .svg or .pdf.")
@source_options()
@verbose_option
def sweep(
    sources: Sources,
    test: tuple[str, ...],
    strategy: list[str],
    ending_length: list[Any],
    whole_words: list[Any],
    parameters: bool,
    as_json: bool,
    plot: str | None,
    flags: list[str],
) -> None:
    """Score the paper's tagger over a grid of settings."""
    stopwatch = Stopwatch()
    from hmmcore.evaluation.sweep import grid_of
    from tagbeam.jobs import sweep as job
    from tagbeam.report.plot import Plot

    grid, runner = grid_of(strategy, ending_length, whole_words), runner_for(flags)
    figure = None if plot is None else Plot(plot)
    findings = job.sweep(sources, test, grid, runner)
    if as_json:
        click.echo(json.dumps(list(map(_fields, findings.cells))))
    else:
        click.echo(_table("Accuracy, %", findings.cells, lambda cell: f"{100 * cell.accuracy:.2f}"))
        if parameters:
            click.echo(_table("Parameters", findings.cells, lambda cell: f"{cell.parameters:,}"))
    click.echo("\n".join(_conclusions(findings)), err=as_json)
    if figure:
        figure.draw(findings)
    stopwatch.report("Swept", findings.tokens, f"Plot: {plot}" if plot else "", sources.rejects)


def _fields(cell: Cell) -> dict[str, Any]:
    names = ("strategy", "ending_length", "whole_words")
    settings = {name: getattr(cell.settings, name) for name in names}
    return settings | {"accuracy": cell.accuracy, "parameters": cell.parameters}


def _count(cell: Cell) -> str:
    count = cell.settings.whole_words
    return f"{count:,}" if isinstance(count, int) else "all"


def _name(cell: Cell) -> str:
    return f"{cell.settings.strategy}, L={cell.settings.ending_length}, N={_count(cell)}"


def _table(title: str, cells: list[Cell], show: Callable[[Cell], str]) -> str:
    counts = list(dict.fromkeys(map(_count, cells)))
    rows = [[title, f"N={counts[0]}", *counts[1:]]]
    for length, block in itertools.groupby(cells, lambda cell: cell.settings.ending_length):
        rows.append([f"L={length}", *[""] * len(counts)])
        for strategy, row in itertools.groupby(block, lambda cell: cell.settings.strategy):
            rows.append([f"  {strategy}", *map(show, row)])
    return aligned(rows) + "\n"


def _conclusions(findings: Findings) -> Iterator[str]:
    from hmmcore.evaluation.bootstrap import CONFIDENCE

    best, default = findings.best, findings.default
    yield f"Best: {_name(best)}, at {best.accuracy:.2%} with {best.parameters:,} parameters."
    for rival, (gain, low, high) in findings.gains:
        yield (
            f"  Against {_name(rival)} ({rival.accuracy:.2%}): {100 * gain:+.2f} points, "
            f"{CONFIDENCE:.0%} interval {100 * low:+.2f} to {100 * high:+.2f}."
        )
    yield f"Default model: {default.accuracy:.2%}."
    yield (
        f"Training: {findings.tokens:,} words, {findings.words:,} different, "
        f"{findings.seen_once / findings.words:.1%} of those seen once."
    )
    unseen = f"{default.unknown:,} ({default.unknown / default.tokens:.1%})"
    yield f"Test: {default.tokens:,} words, {unseen} unseen."
    if warning := caution(default):
        yield printable(warning)
