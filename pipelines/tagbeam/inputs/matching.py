"""From what a user names (files, folders, globs, URLs) to a list of files."""

import os
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from hmmcore.errors import InputError, SettingsError
from tagbeam import storage

STANDARD_INPUT = "-"

Path = str | os.PathLike[str]
Inputs = Path | Iterable[Path]


class NoMatchError(InputError):
    """An input stands for no file."""


class InputFile(NamedTuple):
    """`name` is the user's spelling, for messages. `path` holds in any working folder."""

    name: str
    path: str
    size: int
    #: What starts its new sentence IDs, if that is not its name alone.
    label: str | None = None

    def open(self) -> BinaryIO:
        return storage.open_file(self.path)


def match_inputs(inputs: Inputs) -> list[InputFile]:
    """The files in the order given, those of a folder or a glob by name, and each only once."""
    patterns = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files: dict[str, InputFile] = {}
    for pattern in [os.fspath(path) for path in patterns]:
        if pattern == STANDARD_INPUT:
            raise SettingsError("a pipeline cannot read standard input. Save the text to a file.")
        found = _expand(pattern) if pattern else []
        if not found:
            raise NoMatchError(f"{pattern}: no file matches. Check the path.")
        for name, size, identity in found:
            files.setdefault(identity, InputFile(name, storage.absolute(name), size))
    return list(files.values())


def _expand(pattern: str) -> list[tuple[str, int, str]]:
    # A file that is named outright needs no leave to list its folder.
    if (size := storage.file_size(pattern)) is not None:
        return [(pattern, size, storage.identity(pattern))]
    listing = storage.find(*storage.split_pattern(pattern))
    if listing.faults:
        raise listing.faults[0]
    return [(entry.path, entry.size, entry.identity) for entry in listing.files]
