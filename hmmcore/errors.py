"""Errors that a user can act on. Each message gives the place, the cause and the next step.

A message names an option as Python does, in backticks. The commands respell it as their flag.
"""

from collections.abc import Iterable


class TaggerError(ValueError):
    """Base of every error that is reported without a traceback."""


class InputError(TaggerError):
    """Text or a corpus cannot be used."""


class NoTextError(InputError):
    """There is nothing to learn from or to score."""


class ArtifactError(TaggerError):
    """A stored model or counts file cannot be used."""


class SettingsError(TaggerError):
    """Options are out of range or contradict each other."""


def one_of(values: Iterable[str]) -> str:
    return "|".join(map(repr, values))
