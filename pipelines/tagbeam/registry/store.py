"""Reading a registry, and changing it in one step."""

import contextlib
import hashlib
import itertools
import logging
import re
import secrets
from collections.abc import Iterator
from typing import Any

from hmmcore.errors import ArtifactError, SettingsError
from tagbeam import storage
from tagbeam.registry.ledger import Ledger, Origin, Version
from tagbeam.registry.pointer import POINTER, Pointer, read_pointer
from tagbeam.registry.stored import FORMAT, RegistryError

FOLDERS = ("counts", "ledgers", "scratch", "totals", "versions")
# Nothing is deleted unless its name has a run's token, or is that of a temporary file.
_OURS = re.compile(r"\w+/(\d+-|_|_tagbeam-)?[0-9a-f]{16}|_[0-9a-f]{16}\.tmp$")

_log = logging.getLogger(__name__)


class Registry:
    """A registry as it was when it was opened."""

    def __init__(self, folder: str) -> None:
        self.name, self.folder = folder, storage.absolute(folder).rstrip("/")
        pointer = read_pointer(folder)
        if pointer is None:
            raise RegistryError(f"{folder}: is not a registry (no {POINTER}). Check the path.")
        self._pointer = pointer
        self.ledger = self._read_ledger(pointer.ledger) if pointer.ledger else Ledger()

    def path(self, name: str) -> str:
        return storage.join(self.folder, name)

    def holds(self, path: str) -> bool:
        """Whether an absolute path is one of the registry's own files."""
        name = path.removeprefix(self.path(""))
        return name in (POINTER, storage.LOCK) or (
            name.startswith(FOLDERS) and bool(_OURS.match(name))
        )

    def artifact(self, version: Version) -> bytes:
        path = self.path(version.model)
        data = storage.read(path) if storage.file_size(path) is not None else b""
        if hashlib.sha256(data).hexdigest() != version.checksum:
            raise ArtifactError(
                f"{path}: the model of version {version.number} is damaged or gone."
            )
        return data

    def origin(self, version: Version) -> Origin:
        path = self.path(version.manifest)
        return FORMAT.read(storage.read(path), Origin, path)

    def _read_ledger(self, name: str) -> Ledger:
        data = storage.read(self.path(name))
        if not name.endswith(_ledger_ending(data)):
            raise RegistryError(f"{self.path(name)}: is damaged. Restore it from a backup.")
        return FORMAT.read(data, Ledger, self.path(name))


def _ledger_ending(data: bytes) -> str:
    return f"-{hashlib.sha256(data).hexdigest()[:16]}.json"


class Writer(Registry):
    """A locked registry. Change `ledger`, write new files under `run`'s name, then `commit`."""

    def __init__(self, folder: str, lock: storage.Lock) -> None:
        super().__init__(folder)
        self.run = secrets.token_hex(8)
        self._lock, self._stems = lock, itertools.count()
        self._in_use = self._files_in_use()

    def new_stem(self, folder: str) -> str:
        """A start for names that no other has, since one run may make several candidates."""
        return f"{folder}/{self.run}-{next(self._stems)}"

    def make_folders(self, *names: str) -> None:
        for name in names:
            storage.make_folder(self.path(name))

    def write_manifest(self, version: Version, fields: dict[str, Any]) -> None:
        storage.write(self.path(version.manifest), FORMAT.write(fields, indent=1))
        storage.sync_folder(self.path(version.folder))

    def commit(self) -> None:
        """Publish the ledger, then delete what it does not use.

        Files are listed before the pointer is replaced. Any other run that wrote one of them began
        from an older pointer, and so can never publish it.
        """
        data = FORMAT.write(self.ledger)
        present = self._files()
        same = (self._pointer.ledger or "").endswith(_ledger_ending(data))
        if same and present <= self._in_use:
            return
        name = f"ledgers/{self.run}{_ledger_ending(data)}"
        self.make_folders("ledgers")
        storage.write(self.path(name), data)
        for folder in (*FOLDERS, ""):
            storage.sync_folder(self.path(folder))
        self._pointer = Pointer(None, None, None, name)
        if self.ledger.current is not None:
            version = self.ledger.versions[self.ledger.current]
            self._pointer = Pointer(version.number, version.model, version.checksum, name)
        self._lock.publish(self._pointer.to_bytes())
        self._delete(present - self._files_in_use())

    def discard(self) -> None:
        """After a failure, give back the room that this run took, unless it may be published."""
        with contextlib.suppress(storage.StorageError):
            if self.run not in (self._pointer.ledger or ""):
                self._delete({name for name in self._files() if self.run in name})

    def clear_leftovers(self) -> None:
        """Delete what killed runs left, first of all, since it may be what fills the disk."""
        # In a bucket a stalled run may still be alive, and only a commit shuts it out.
        if not self._lock.can_lapse:
            self._delete(self._files() - self._in_use)

    def _files_in_use(self) -> set[str]:
        return {*self.ledger.files_in_use(), self._pointer.ledger or ""}

    def _files(self) -> set[str]:
        return set(filter(_OURS.match, _files_of(self.folder)))

    def _delete(self, names: set[str]) -> None:
        try:
            if names:
                storage.delete(self.folder, sorted(names))
        except storage.StorageError as error:
            _log.warning("%s The next run will try again.", error)


def _files_of(registry: str) -> Iterator[str]:
    for folder in FOLDERS:
        below = storage.files_below(storage.join(registry, folder))
        yield from (f"{folder}/{name}" for name, _ in below)


@contextlib.contextmanager
def writing(folder: str, *, create: bool = False) -> Iterator[Writer]:
    """Lock a registry. With `create`, make it if there is none."""
    if not folder:
        raise SettingsError("--registry is empty. Give a folder or a URL.")
    if create:
        storage.make_folder(folder)
    else:
        Registry(folder)  # So that a wrong path is not given a lock file.
    with storage.locked(folder, noun="registry", guarding=POINTER) as lock:
        if read_pointer(folder) is None:
            if any(_files_of(folder)):
                raise RegistryError(
                    f"{folder}: has a registry's folders, but no {POINTER}. "
                    "Restore that from a backup, or give --registry a new folder."
                )
            lock.publish(Pointer(None, None).to_bytes())
        writer = Writer(folder, lock)
        writer.clear_leftovers()
        try:
            yield writer
        except Exception:
            writer.discard()
            raise
