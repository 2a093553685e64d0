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
from dataclasses import replace

from hmmcore.corpus.reading import output_name
from hmmcore.errors import InputError, SettingsError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.earlier_outputs import LONGEST_NAME, RECORDS, note_name
from tagbeam.jobs.stream.records import FORMAT, Record, read_record, times_of
from tagbeam.jobs.stream.watching import Arrival
from tagbeam.models import Served
from tagbeam.storage import StorageError
from tagbeam.transforms.steps.tag_arrivals import Outcome, file_digest, text_digest

REJECTS, _WORK = "_rejects", "_work"
_EMPTY = hashlib.sha256().hexdigest()


class StreamFolder:
    def __init__(self, path: str, options: ReadOptions, writing: WriteOptions) -> None:
        self.path = storage.absolute(path)
        self.work = storage.join(self.path, _WORK)
        self._options, self._writing = options, writing
        self._holding = contextlib.ExitStack()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Be the folder's only writer, and take up what a killed one left."""
        with self._holding:
            self._take()
            yield
            self.clear_work()

    def take_again(self) -> bool:
        """Whether the folder was deleted, lock and all, and has now been made anew."""
        if not storage.folder_is_missing(self.work):
            return False
        self._holding.close()
        self._take()
        return True

    def output_for(self, arrival: Arrival) -> str | None:
        """Its output's name, or None if that is up to date. An InputError if it can have none."""
        name = self._name(arrival)
        if storage.is_hidden(name) or len(os.fsencode(name.rpartition("/")[2])) > LONGEST_NAME:
            raise InputError(f"{arrival.path}: an output cannot be called {name}. Rename it.")
        record = self._record(name)
        if record and record.input != arrival.path:
            raise InputError(
                f"{arrival.path}: {name} is already the output of {record.input}. Rename it."
            )
        if record and self._is_current(record, arrival.stamp):
            return None
        self._to_replace(arrival, name, record)
        return name

    def publish(self, arrival: Arrival, name: str, outcome: Outcome, served: Served) -> None:
        """An InputError if a file of the user's has come to be in the way."""
        record = Record(
            input=arrival.path,
            output=name,
            version=served.version,
            checksum=served.model.checksum,
            words=outcome.tally.words,
            stamp=arrival.stamp,
            draft=f"{_WORK}/{outcome.draft}",
            input_digest=outcome.read,
            output_digest=outcome.written,
            replaces=self._to_replace(arrival, name, self._record(name)),
        )
        self._remove(note_name(REJECTS, arrival.name))
        self._keep(record)
        storage.move(self.path, [(record.draft, name)])

    def reject(self, arrival: Arrival, reason: str, mode: int) -> None:
        """Say why, and withdraw the output of an earlier state, which may be of half the file."""
        text = json.dumps({"file": arrival.path, "reason": reason}, ensure_ascii=False) + "\n"
        self._write(note_name(REJECTS, arrival.name), text.encode(errors="backslashreplace"), mode)
        with contextlib.suppress(InputError):
            name = self._name(arrival)
            record = self._record(name)
            if record and record.input == arrival.path:
                self._to_replace(arrival, name, record)
                self._remove(name)
                self._remove(note_name(RECORDS, name))

    def clear_work(self, keep: str | None = None) -> None:
        names = [name for name, _ in storage.files_below(self.work)]
        storage.delete(self.work, [name for name in names if storage.join(self.work, name) != keep])

    def _take(self) -> None:
        if storage.file_size(self.path) is not None:
            raise StorageError(f"{self.path}: is a file. Give a folder for the output.")
        storage.make_folder(self.path)
        self._holding.enter_context(storage.locked(self.path))
        self._recover()

    def _recover(self) -> None:
        if drafts := {f"{_WORK}/{name}" for name, _ in storage.files_below(self.work)}:
            for name, _ in storage.files_below(storage.join(self.path, RECORDS)):
                note = f"{RECORDS}/{name}"
                record = read_record(self._at(note)) if name.endswith(".json") else None
                if record and record.draft in drafts and _is_note_of(record, note):
                    self._finish(record)
            self.clear_work()
        storage.make_folder(self.work)

    def _finish(self, record: Record) -> None:
        if not self._is_taken(record.output) or self._holds(record.output, record.replaces):
            storage.move(self.path, [(record.draft, record.output)])
        else:  # With no stamp the input counts as changed, and is rejected with the reason.
            self._keep(replace(record, stamp=""))

    def _is_current(self, record: Record, stamp: str) -> bool:
        """Whether the input is as it was tagged. Where times leave a doubt, its text decides."""
        then, now = times_of(record.stamp), times_of(stamp)
        if not then or not now or (then.size, then.modified) != (now.size, now.modified):
            return record.stamp == stamp
        if then == now and record.input_digest:
            return True
        try:
            digest = text_digest(record.input, self._options)
        except StorageError:
            return True  # It was closed to us, which is no reason to withdraw its output.
        except InputError, SettingsError:
            return then == now
        if record.input_digest not in (None, digest):
            return False
        written = self._written(record)
        self._keep(replace(record, stamp=stamp, input_digest=digest, output_digest=written))
        return True

    def _to_replace(self, arrival: Arrival, name: str, record: Record | None) -> str | None:
        """The digest of our own output at that name, if any. An InputError for anything else."""
        if not self._is_taken(name):
            return None
        if record and self._holds(name, written := self._written(record)):
            return written
        raise InputError(
            f"{arrival.path}: {self._at(name)} is in the way, and may have been written or edited "
            "by someone else. Move that away and touch the input, or rename the input."
        )

    def _written(self, record: Record) -> str | None:
        """The digest of what the stream wrote, if that can be known."""
        if record.input_digest:
            return record.output_digest
        # With no digests to go by, an untouched output dates from between its input and its record.
        output, note = self._at(record.output), self._at(note_name(RECORDS, record.output))
        stamps = storage.stamps([output, note])
        read = times_of(record.stamp)
        made, noted = (times_of(stamps.get(path, "")) for path in (output, note))
        if read and made and noted and read.changed <= made.modified <= noted.modified:
            return self._digest(record.output)
        return None

    def _holds(self, name: str, digest: str | None) -> bool:
        return digest is not None and self._digest(name) == digest

    def _digest(self, name: str) -> str | None:
        """None for all but a plain file that can be read, since the stream writes nothing else."""
        path = self._at(name)
        size = storage.file_size(path)
        if size is None or os.path.islink(path):
            return None
        try:
            # A pipe has no size, and would block its reader.
            return file_digest(path) if size else _EMPTY
        except StorageError:
            return None

    def _name(self, arrival: Arrival) -> str:
        # A key in an object store may hold "..", which on a disk would lead out of the folder.
        if ".." in arrival.name.split("/"):
            raise InputError(f"{arrival.path}: its name leads out of the folder. Rename it.")
        return output_name(
            lambda: storage.open_file(arrival.path), arrival.name, self._options, self._writing
        )

    def _is_taken(self, name: str) -> bool:
        return storage.is_taken(self._at(name))

    def _at(self, name: str) -> str:
        return storage.join(self.path, name)

    def _record(self, name: str) -> Record | None:
        record = read_record(self._at(note_name(RECORDS, name)))
        return record and replace(record, output=name)

    def _keep(self, record: Record) -> None:
        self._write(note_name(RECORDS, record.output), FORMAT.write(record))

    def _write(self, name: str, data: bytes, mode: int | None = None) -> None:
        path = storage.join(self.path, name)
        storage.make_folder(storage.parent(path))
        storage.write(path, data, mode=mode)

    def _remove(self, name: str) -> None:
        if storage.file_size(storage.join(self.path, name)) is not None:
            storage.delete(self.path, [name])


def _is_note_of(record: Record, note: str) -> bool:
    """Others may be able to write records, and one must not send a draft out of the folder."""
    return ".." not in record.output.split("/") and note_name(RECORDS, record.output) == note
