"""Knowing what `tag -o` and `stream` wrote, by what they keep beside their outputs."""

import hashlib
import json
import os
from collections.abc import Container
from dataclasses import dataclass

from tagbeam import storage
from tagbeam.storage import StorageError

#: Lists the outputs of `tag -o`. It is written before them.
MANIFEST = "_tagbeam.json"
#: Holds a note for each output of a stream. Each is written before its output.
RECORDS = "_records"
LONGEST_NAME = 255


class DamagedManifestError(StorageError):
    """A folder's list of outputs is not as it was written."""


def listed_outputs(folder: str) -> set[str]:
    path = storage.join(folder, MANIFEST)
    if storage.file_size(path) is None:
        return set()
    data = storage.read(path)
    try:
        return set(json.loads(data)["outputs"])
    except ValueError, KeyError, TypeError:
        raise DamagedManifestError(f"{path}: is damaged. Give a new or empty folder.") from None


def note_name(kind: str, name: str) -> str:
    """Where a stream's record or reject of a name is. One that cannot be a path becomes a hash."""
    parts = name.split("/")
    if ".." in parts or len(os.fsencode(f"{parts[-1]}.json")) > LONGEST_NAME:
        name = hashlib.sha256(os.fsencode(name)).hexdigest()
    return f"{kind}/{name}.json"


class EarlierOutputs:
    """Looks at each folder once, until `look_again`."""

    def __init__(self) -> None:
        self._folders: dict[str, Container[str]] = {}

    def look_again(self) -> None:
        """Call this after each new listing. Records are read afresh anyway."""
        self._folders = {path: o for path, o in self._folders.items() if isinstance(o, _Recorded)}

    def folder_of(self, named: str, name: str) -> str | None:
        """The output folder that a file belongs to, given its name below the folder `named`.

        `named` itself does not count, because whoever names an output folder means its files.
        """
        folder = named
        while "/" in name:
            step, _, name = name.partition("/")
            folder = storage.join(folder, step) if folder else step
            if folder not in self._folders:
                self._folders[folder] = _outputs_in(folder)
            if name in self._folders[folder]:
                return folder
        return None


class _Everything:
    def __contains__(self, name: object) -> bool:
        return True


@dataclass(frozen=True)
class _Recorded:
    """The outputs of a stream, which may be adding more."""

    folder: str
    listed: Container[str]

    def __contains__(self, name: object) -> bool:
        record = storage.join(self.folder, note_name(RECORDS, str(name)))
        return name in self.listed or storage.file_size(record) is not None


def _outputs_in(folder: str) -> Container[str]:
    try:
        listed = listed_outputs(folder)
    except DamagedManifestError:  # It is an output folder, and no reason to stop another job.
        return _Everything()
    is_streamed = any(storage.files_below(storage.join(folder, RECORDS)))
    return _Recorded(folder, listed) if is_streamed else listed
