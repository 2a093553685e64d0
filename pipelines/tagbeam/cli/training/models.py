import json

import click

from tagbeam.cli.beam_flags import InputlessBeamCommand, runner_for
from tagbeam.cli.terminal import printable

registry_option = click.option(
    "--registry", required=True, metavar="DIR", help="The folder or URL of the models."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


@click.group(epilog="Example: tagbeam models list --registry models")
def models() -> None:
    """List a registry's versions, or go back to an earlier one."""


@models.command("list", cls=InputlessBeamCommand)
@click.argument("inputs", nargs=-1, metavar="")
@registry_option
@json_option
def list_versions(inputs: list[str], registry: str, as_json: bool, flags: list[str]) -> None:
    """Show the versions and the files in quarantine."""
    if inputs:
        raise click.UsageError(f"{inputs[0]} belongs to no option.")
    from tagbeam.registry.store import Registry

    if flags:
        runner_for(flags)
    opened = Registry(registry)
    ledger = opened.ledger
    versions = [version for _, version in sorted(ledger.versions.items())]
    quarantine = [*ledger.quarantine.items(), *ledger.feed_quarantine.items()]
    if as_json:
        shown = ("time", "accuracy", "words", "untagged_words", "files", "parent", "checksum")
        rows = [
            {"version": version.number, "model": opened.path(version.model)}
            | {name: getattr(version, name) for name in shown}
            for version in versions
        ]
        held = [{"path": path, "reason": each.reason} for path, each in quarantine]
        state = {"current": ledger.current, "best": ledger.best}
        click.echo(json.dumps(state | {"versions": rows, "quarantine": held}))
        return
    click.echo(
        f"{'Version':>7}  {'Time':25}{'Accuracy':>10}{'Files':>9}{'Words':>16}{'Untagged':>16}"
    )
    for v in versions:
        mark = "  current" if v.number == ledger.current else ""
        sizes = f"{v.files:>9,}{v.words:>16,}{v.untagged_words:>16,}"
        click.echo(f"{v.number:>7}  {v.time}{v.accuracy:>10.2%}{sizes}{mark}")
    for path, each in quarantine:
        click.echo(f"In quarantine: {printable(path)} ({printable(each.reason)})")


@models.command(cls=InputlessBeamCommand)
@click.argument("inputs", nargs=-1, metavar="[VERSION]")
@registry_option
@json_option
def rollback(inputs: list[str], registry: str, as_json: bool, flags: list[str]) -> None:
    """Make VERSION current: by default, the one that the current one replaced.

    The changes to the corpus that this undoes are put in quarantine.
    """
    if len(inputs) > 1 or not all(word.isdecimal() for word in inputs):
        raise click.UsageError("VERSION is one number, as tagbeam models list shows it.")
    from tagbeam.registry.history import roll_back
    from tagbeam.registry.store import writing

    if flags:
        runner_for(flags)
    with writing(registry) as writer:
        previous = writer.ledger.current
        held = roll_back(writer, int(inputs[0]) if inputs else None)
        writer.commit()
    current = writer.ledger.current
    for path in held:
        click.echo(f"In quarantine: {printable(path)}", err=True)
    click.echo(f"Version {current} is current{' already' * (current == previous)}.", err=True)
    if as_json:
        click.echo(
            json.dumps({"version": current, "previous_version": previous, "quarantined": held})
        )
