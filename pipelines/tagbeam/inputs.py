"""From what a user names (files, folders, globs, URLs) to a list of files."""

import glob
import os
from collections.abc import Iterable
from typing import NamedTuple

from hmmcore.errors import InputError, SettingsError
from tagbeam import storage

STANDARD_INPUT = "-"

Path = str | os.PathLike[str]
Inputs = Path | Iterable[Path]


class InputFile(NamedTuple):
    """`name` is the user's spelling, for messages. `path` holds in any working folder."""

    name: str
    path: str
    size: int


def match_inputs(inputs: Inputs) -> list[InputFile]:
    """The files in the order given, those of a folder or a glob by name, and each only once."""
    patterns = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files: dict[str, InputFile] = {}
    for pattern in [os.fspath(path) for path in patterns]:
        if pattern == STANDARD_INPUT:
            raise SettingsError("a pipeline cannot read standard input. Save the text to a file.")
        found = _expand(pattern) if pattern else []
        if not found:
            raise InputError(f"{pattern}: no file matches. Check the path.")
        for name, size in sorted(found):
            files.setdefault(storage.identity(name), InputFile(name, storage.absolute(name), size))
    return list(files.values())


def is_hidden(relative_name: str) -> bool:
    """Whether a file in a folder is bookkeeping, such as `_SUCCESS` or anything in `.git`."""
    return any(part.startswith((".", "_")) for part in relative_name.split("/"))


def _expand(pattern: str) -> list[tuple[str, int]]:
    # A name that exists is never read as a glob, so "news [2024].pos" needs no escaping.
    if (size := storage.file_size(pattern)) is not None:
        return [(pattern, size)]
    if found := _folder(pattern):
        return found
    folder, wild = split_glob(pattern)
    for path, size in storage.matching(glob.escape(folder) + wild):
        if is_hidden(wild) or not is_hidden(path.removeprefix(folder)):
            found += _folder(path) if size is None else [(path, size)]
    return found


def split_glob(pattern: str) -> tuple[str, str]:
    """The leading folders, which are plain or exist as they are spelt, and the rest."""
    folder = ""
    for name in pattern.split("/")[:-1]:
        if glob.escape(name) != name and not os.path.isdir(folder + name):
            break
        folder += name + "/"
    return folder, pattern.removeprefix(folder)


def _folder(folder: str) -> list[tuple[str, int]]:
    below = storage.files_below(folder)
    return [(storage.join(folder, name), size) for name, size in below if not is_hidden(name)]
