"""The `tagbeam` command. Each subcommand imports its job only when it runs."""

import atexit
import gc
import logging
import os
from typing import Any

import click

from hmmcore.errors import SettingsError, TaggerError
from tagbeam.cli.scoring.evaluate import evaluate
from tagbeam.cli.scoring.inspect import inspect
from tagbeam.cli.scoring.sweep import sweep
from tagbeam.cli.tagging.stream import stream
from tagbeam.cli.tagging.tag import tag
from tagbeam.cli.terminal import printable_lines
from tagbeam.cli.training.demo import demo
from tagbeam.cli.training.download import download
from tagbeam.cli.training.models import models
from tagbeam.cli.training.retrain import retrain
from tagbeam.cli.training.train import train
from tagbeam.wording import as_flags

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 300_000


class _WrongUsage(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Reports what a user can act on in one line. Any other exception is a bug, and shows it."""

    def invoke(self, ctx: click.Context) -> Any:
        _show_only_our_logs()
        _collect_garbage_seldom()
        # Every command's `echo` inherits this.
        ctx.color = False if os.environ.get("NO_COLOR") else None
        try:
            return super().invoke(ctx)
        except SettingsError as error:
            raise _WrongUsage(printable_lines(as_flags(str(error)))) from error
        except TaggerError as error:
            raise click.ClickException(printable_lines(as_flags(str(error)))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)


def _collect_garbage_seldom() -> None:
    """Beam and numba make many lasting objects, which Python would search again and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _show_only_our_logs() -> None:
    """Beam warns of harmless things, and logs a traceback for every error that we then explain."""
    root = logging.getLogger()
    handler = logging.StreamHandler()
    handler.addFilter(
        lambda record: root.level <= logging.INFO or record.name.startswith(("hmmcore", "tagbeam"))
    )
    logging.basicConfig(handlers=[handler], format="%(message)s")
    logging.captureWarnings(True)
    logging.getLogger("hmmcore.compiled").setLevel(logging.INFO)  # It says why a first run is slow.


@click.group(
    cls=_Commands,
    commands=[demo, download, train, tag, evaluate, sweep, inspect, retrain, models, stream],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tagbeam")
def main() -> None:
    """Train a part-of-speech tagger and tag text, on one machine or a cluster."""
