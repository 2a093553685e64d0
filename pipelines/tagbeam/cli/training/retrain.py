import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from hmmcore.errors import TaggerError
from tagbeam.cli.beam_flags import InputlessBeamCommand, runner_for
from tagbeam.cli.options import (
    given_reading_options,
    given_settings_options,
    learned_layers_option,
    untagged_options,
    verbose_option,
)
from tagbeam.cli.summary import hints_line
from tagbeam.cli.terminal import printable
from tagbeam.cli.training.models import json_option, registry_option
from tagbeam.wording import as_flags

if TYPE_CHECKING:
    from tagbeam.jobs.retrain.report import Report
    from tagbeam.work.sources import UntaggedSources

_NEEDS_ATTENTION = 3
_TAGS_SHOWN = 30


@click.command(
    cls=InputlessBeamCommand,
    epilog="Example: tagbeam retrain --corpus 'corpus/*.conllu' --holdout gold.conllu "
    "--registry models",
)
@click.argument("inputs", nargs=-1, metavar="")
@click.option("--corpus", required=True, multiple=True, metavar="GLOB", help="All the tagged text.")
@click.option("--holdout", required=True, multiple=True, metavar="GOLD", help="The gate's text.")
@untagged_options
@click.option("--forget-deleted", is_flag=True, help="Drop the untagged text whose files are gone.")
@registry_option
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 100),
    default=0.1,
    show_default=True,
    metavar="POINTS",
    help="How far below the best version a candidate may score.",
)
@click.option(
    "--force", is_flag=True, help="Take in quarantined files and new options, and skip the gate."
)
@click.option("--keep", type=click.IntRange(min=1), metavar="N", help="Prune older versions.")
@json_option
@learned_layers_option
@given_settings_options
@given_reading_options
@verbose_option
def retrain(
    inputs: list[str],
    corpus: tuple[str, ...],
    holdout: tuple[str, ...],
    untagged: UntaggedSources,
    forget_deleted: bool,
    registry: str,
    tolerance: float,
    force: bool,
    keep: int | None,
    as_json: bool,
    layers: str | None,
    settings: dict[str, Any],
    reading: dict[str, Any],
    flags: list[str],
) -> None:
    """Update a registry's model from new and changed files.

    A worse candidate is refused. Exits 3 when a candidate was refused or a file was left out.
    Model and reading options that are left out are those that the registry remembers.
    """
    if inputs:
        raise click.UsageError(f"{inputs[0]} belongs to no option. Put a glob in quotes.")
    if math.isnan(tolerance):
        raise click.UsageError("--tolerance takes a number of points, such as 0.1.")
    from tagbeam.jobs.retrain import retrain as job
    from tagbeam.work import progress

    runner = runner_for(flags)
    try:
        # How much there is to read is not known until the registry has been surveyed.
        with progress.showing(runner.label("Retraining"), None):
            report = job.retrain(
                corpus,
                holdout,
                registry,
                reading=reading if layers is None else reading | {"layers": layers},
                settings=settings,
                runner=runner,
                tolerance=tolerance,
                untagged=untagged,
                force=force,
                forget=forget_deleted,
                keep=keep,
            )
    except TaggerError as error:
        if as_json:
            click.echo(json.dumps({"outcome": "failed", "reason": as_flags(str(error))}))
        raise
    for line in _summary(report):
        click.echo(printable(line), err=True)
    if as_json:
        tags = [loss._asdict() for loss in report.tags]
        rejected = [rejection._asdict() for rejection in report.rejected]
        click.echo(json.dumps(vars(report) | {"tags": tags, "rejected": rejected}))
    if report.needs_attention:
        click.get_current_context().exit(_NEEDS_ATTENTION)


def _summary(report: Report) -> Iterator[str]:
    yield (
        f"Files: {len(report.read):,} read, {len(report.reused):,} reused, "
        f"{len(report.removed):,} removed, {len(report.rejected):,} rejected."
    )
    for path in report.emptied:
        yield f"Empty now, and so taken as deleted: {path}"
    for path, kind, reason in report.rejected:
        if kind == "quarantined":
            yield f"In quarantine: {path} ({reason})"
        else:
            names_it = path.endswith(reason.partition(":")[0].removeprefix("./"))
            yield (
                f"Left out: {reason}"
                if names_it or reason.startswith(path)
                else f"Left out {path}: {reason}"
            )
    if report.forgotten:
        yield f"Forgot the untagged text of {report.forgotten:,} deleted or changed files."
    if report.untagged_total:
        new, total = report.untagged_words, report.untagged_total
        yield f"Untagged words: {new:,} taken in, {total:,} in all."
    if report.hints is not None and report.untagged_total:
        yield hints_line(report.hints)
    if report.candidate_accuracy is not None:
        versions = {
            report.previous_version: report.current_accuracy,
            report.best_version: report.best_accuracy,
        }
        others = [f", version {n} {share:.2%}" for n, share in versions.items() if share]
        yield f"Holdout: candidate {report.candidate_accuracy:.2%}{''.join(others)}."
    if (unknown := report.candidate_unknown_accuracy) is not None:
        before = report.current_unknown_accuracy
        change = "" if before is None else f", {100 * (unknown - before):+.2f} points"
        yield f"Its unknown words: {unknown:.2%}{change}."
    if report.layers:
        scores = ", ".join(f"{name} {share:.2%}" for name, share in report.layers.items())
        yield f"Its other layers: {scores}."
    if report.splitting:
        scores = ", ".join(f"{name} {f1:.2%}" for name, f1 in report.splitting.items())
        yield f"From its raw text, F1: {scores}."
    for tag, words, before, after in report.tags:
        yield f"  {tag} fell from {before / words:.1%} to {after / words:.1%} of {words:,} words."
    if report.new_tags:
        more = " …" * (len(report.new_tags) > _TAGS_SHOWN)
        yield f"New tags: {' '.join(report.new_tags[:_TAGS_SHOWN])}{more}"
    stays = f"Version {report.version} stays current." if report.version else "No version yet."
    if report.outcome == "promoted":
        forced = f" by force, {report.reason}" if report.reason else ""
        yield f"Promoted version {report.version}{forced}."
    elif report.outcome == "refused":
        yield f"Refused: {report.reason}. {stays}"
    else:
        yield f"Nothing new. {stays}"
    if any(rejection.kind == "quarantined" for rejection in report.rejected):
        yield "Correct, remove or restore what is in quarantine, or pass --force to take it in."
