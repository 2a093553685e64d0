"""The command line."""

from tagbeam.cli.group import main

__all__ = ["main"]
