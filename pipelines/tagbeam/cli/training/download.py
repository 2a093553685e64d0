import shlex
from typing import TYPE_CHECKING

import click

from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import printable, program

if TYPE_CHECKING:
    from tagbeam.jobs.download import Treebank


@click.command(epilog="Example: tagbeam download English-EWT")
@click.argument("name", metavar="TREEBANK")
@click.option("-o", "--output", default=".", metavar="DIR", help="Where to make its folder.")
@click.option("--release", default="2.17", show_default=True, metavar="N", help="The UD release.")
@click.option(
    "--base-url",
    default="https://github.com/UniversalDependencies",
    show_default=True,
    metavar="URL",
    help="Where the repositories are.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long the server may stay silent.",
)
def download(name: str, output: str, release: str, base_url: str, timeout: float) -> None:
    """Get a Universal Dependencies treebank to train on."""
    stopwatch = Stopwatch()
    from tagbeam.jobs import download as job

    treebank = job.download(name, output, base_url=base_url, release=release, timeout=timeout)
    size = sum(file.stat().st_size for file in treebank.files)
    result = f"Downloaded {size / 1e6:,.1f} MB in {stopwatch.seconds:.1f} s."
    click.echo(f"{result} Treebank: {treebank.folder}", err=True)
    click.echo(f"Licence: {printable(treebank.licence or 'not named. See its LICENSE file.')}")
    click.echo(_next_steps(treebank))


def _next_steps(treebank: Treebank) -> str:
    if not treebank.has_text:
        return "This treebank comes without its words. Its repository says how to add them."
    train, test = (
        any(f"-ud-{part}" in file.name for file in treebank.files) for part in ("train", "test")
    )
    if not train:
        return "This treebank has no training set. Use it with tagbeam evaluate."
    model = treebank.files[0].name.partition("-")[0] + ".hmm"
    folder = str(treebank.folder)
    if folder.startswith("-"):  # It would be read as an option.
        folder = f"./{folder}"
    commands = [["train", folder, "-o", model]]
    if test:
        commands.append(["evaluate", folder, "-m", model])
    return "\n  ".join(["Next:", *(f"{program()} {shlex.join(words)}" for words in commands)])
