"""The folder that a stream fills, which is also all that it remembers.

    NAME                 an output
    _records/NAME.json   the input, its stamp and the model behind that output
    _rejects/INPUT.json  why an input has no output
    _work/               drafts, and the copy of the model that workers read

Writing a record commits an output. It names the draft, so a restart can finish the rename.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from typing import Any

from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from hmmcore.reading import output_name
from tagbeam import storage
from tagbeam.inputs import is_hidden
from tagbeam.jobs.stream.watching import Arrival
from tagbeam.models import Served
from tagbeam.registry.locks import locked
from tagbeam.registry.pointer import RegistryError
from tagbeam.storage import StorageError
from tagbeam.tagging import Tally

RECORDS, REJECTS, _WORK = "_records", "_rejects", "_work"
_LONGEST_NAME = 255


class StreamFolder:
    def __init__(self, path: str, options: ReadOptions) -> None:
        self.path = storage.absolute(path)
        self.work = storage.join(self.path, _WORK)
        self._options = options

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Be the folder's only stream, and take up what a killed one left."""
        if storage.file_size(self.path) is not None:
            raise StorageError(f"{self.path}: is a file. Give a folder for the output.")
        storage.make_folder(self.path)
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(locked(self.path))
            except RegistryError:
                raise StorageError(
                    f"{self.path}: cannot be locked. Stop the other stream that writes here, "
                    "or give another folder on a disk, on s3:// or on gs://."
                ) from None
            self._recover()
            yield
            self.clear_work()

    def output_for(self, arrival: Arrival) -> str | None:
        """Its output's name, or None if that is up to date. An InputError if it can have none."""
        name = self._name(arrival)
        if is_hidden(name) or len(os.fsencode(name.rpartition("/")[2])) > _LONGEST_NAME:
            raise InputError(f"{arrival.path}: an output cannot be called {name}. Rename it.")
        record = self._read(_note(RECORDS, name))
        if record is None:
            if self._is_taken(name):
                raise InputError(
                    f"{arrival.path}: something that this stream did not write is in the way of "
                    f"{storage.join(self.path, name)}. Move that, or rename the input."
                )
            return name
        if record["input"] != arrival.path:
            raise InputError(
                f"{arrival.path}: {name} is already the output of {record['input']}. Rename it."
            )
        return None if record["stamp"] == arrival.stamp else name

    def publish(
        self, arrival: Arrival, name: str, draft: str, served: Served, tally: Tally
    ) -> None:
        self._remove(_note(REJECTS, arrival.name))
        draft = draft.removeprefix(storage.join(self.path, ""))
        record = {
            "input": arrival.path,
            "output": name,
            "version": served.version,
            "checksum": served.model.checksum,
            "words": tally.words,
            "stamp": arrival.stamp,
            "draft": draft,
        }
        self._write(_note(RECORDS, name), record)
        storage.move(self.path, [(draft, name)])

    def reject(self, arrival: Arrival, reason: str) -> None:
        """Say why, and withdraw the output of an earlier state, which may be of half the file."""
        self._write(_note(REJECTS, arrival.name), {"file": arrival.path, "reason": reason})
        with contextlib.suppress(InputError):
            name = self._name(arrival)
            record = self._read(_note(RECORDS, name))
            if record and record["input"] == arrival.path:
                self._remove(name)
                self._remove(_note(RECORDS, name))

    def clear_work(self, keep: str | None = None) -> None:
        names = [name for name, _ in storage.files_below(self.work)]
        storage.delete(self.work, [name for name in names if storage.join(self.work, name) != keep])

    def _recover(self) -> None:
        if drafts := {f"{_WORK}/{name}" for name, _ in storage.files_below(self.work)}:
            for name, _ in storage.files_below(storage.join(self.path, RECORDS)):
                record = self._read(f"{RECORDS}/{name}") if name.endswith(".json") else None
                if record and record["draft"] in drafts:
                    storage.move(self.path, [(record["draft"], record["output"])])
            self.clear_work()
        storage.make_folder(self.work)

    def _name(self, arrival: Arrival) -> str:
        # A key in an object store may hold "..", which on a disk would lead out of the folder.
        if ".." in arrival.name.split("/"):
            raise InputError(f"{arrival.path}: its name leads out of the folder. Rename it.")
        return output_name(arrival.name, self._options)

    def _is_taken(self, name: str) -> bool:
        path = storage.join(self.path, name)
        if storage.is_url(path):
            return storage.file_size(path) is not None
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        return path == storage.join(self.path, name) or not os.path.isdir(path)

    def _read(self, name: str) -> dict[str, Any] | None:
        path = storage.join(self.path, name)
        if storage.file_size(path) is None:
            return None
        data = storage.read(path)
        try:
            record = json.loads(data)
            return {key: record[key] for key in ("input", "output", "stamp", "draft")}
        except (ValueError, KeyError, TypeError):
            raise StorageError(f"{path}: is damaged. Delete it and its output.") from None

    def _write(self, name: str, fields: dict[str, Any]) -> None:
        path = storage.join(self.path, name)
        storage.make_folder(storage.parent(path))
        text = json.dumps(fields, ensure_ascii=False) + "\n"
        storage.write(path, text.encode(errors="backslashreplace"))

    def _remove(self, name: str) -> None:
        if storage.file_size(storage.join(self.path, name)) is not None:
            storage.delete(self.path, [name])


def _note(kind: str, name: str) -> str:
    """Where the record or the reject of a name is. One that cannot be a path becomes a hash."""
    parts = name.split("/")
    if ".." in parts or len(os.fsencode(f"{parts[-1]}.json")) > _LONGEST_NAME:
        name = hashlib.sha256(os.fsencode(name)).hexdigest()
    return f"{kind}/{name}.json"
