"""What every store does. The functions of `tagbeam.storage` say what each method promises."""

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple

from hmmcore.errors import TaggerError

LOCK = "_lock"


class StorageError(TaggerError):
    """A file or folder cannot be read or written."""


class LockError(StorageError):
    """A folder's lock cannot be had, or was lost."""


class NoLocksError(LockError):
    """The store cannot keep two runs apart."""


def busy(folder: str, noun: str, detail: str = "") -> LockError:
    return LockError(
        f"{folder}: another run is using this {noun}{detail}. Try again when it has ended."
    )


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


class Entry(NamedTuple):
    """A file in a listing.

    Attributes:
        name: its path below the listed folder.
        stamp: a mark that changes whenever its bytes do.
        identity: one spelling for all the paths that lead to it.
        is_regular: False for a pipe, a device or a link that leads nowhere.
    """

    name: str
    path: str
    size: int
    stamp: str
    identity: str
    is_regular: bool = True


class Selection:
    """Which files a walk gives, by their relative names. This one takes them all.

    Attributes:
        start: every name that is taken starts so.
        outside: the identity of a folder that need not be listed, with a slash at its end.
    """

    start = ""
    outside: str | None = None

    def enters(self, folder: str) -> bool:
        return True

    def takes(self, name: str) -> bool:
        return True

    def unseen(self, folder: str, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
        """Those of a disk's folder that are worth a closer look."""
        return entries

    def is_barred(self, identity: str) -> bool:
        return self.outside is not None and identity.startswith(self.outside)

    def cannot_list(self, error: StorageError) -> None:
        raise error


class Lock:
    """A folder's lock, while it is held.

    Attributes:
        can_lapse: whether an earlier holder may still be running. If not, whatever it left
            unfinished can be deleted at once.
    """

    def __init__(self, store: Store, folder: str, guarding: str | None, *, can_lapse: bool) -> None:
        self._store, self._folder, self._guarding = store, folder, guarding
        self.can_lapse = can_lapse

    def confirm(self) -> None:
        """Raise a `LockError` if another run has taken over."""

    def publish(self, data: bytes) -> None:
        """Replace the guarded file, unless another run has taken over."""
        with self._store.reporting("write", self._guarded):
            self._store.write(self._guarded, data, None)
        self._store.sync_folder(self._folder)

    @property
    def _guarded(self) -> str:
        assert self._guarding, "the lock guards no file"
        return join(self._folder, self._guarding)


class Store(ABC):
    """A kind of place for files. Methods raise the store's own errors, for `reporting` to name.

    Attributes:
        has_folders: whether a folder exists apart from its files, and has a stamp.
        failures: the errors that are the store's fault, and no bug.
    """

    is_local: bool
    has_folders: bool
    poll_seconds: float
    failures: type[Exception]

    @contextlib.contextmanager
    def reporting(self, action: str, path: str) -> Iterator[Store]:
        try:
            yield self
        except TaggerError:
            raise
        except self.failures as error:
            cause = getattr(error, "strerror", None) or error
            raise StorageError(f"{path}: cannot {action}: {cause}.") from error

    @abstractmethod
    def absolute(self, path: str) -> str: ...

    @abstractmethod
    def identity(self, path: str) -> str: ...

    @abstractmethod
    def parent(self, path: str) -> str: ...

    @abstractmethod
    def size(self, path: str) -> int | None: ...

    @abstractmethod
    def mode(self, path: str) -> int | None: ...

    @abstractmethod
    def stamps(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each path that exists, with its stamp. It reports its own failures."""

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def is_taken(self, path: str) -> bool: ...

    @abstractmethod
    def walk(self, folder: str, selection: Selection) -> Iterator[Entry]:
        """The selected files at any depth, in any order. A missing folder has none."""

    @abstractmethod
    def open(self, path: str) -> BinaryIO: ...

    def read(self, path: str) -> bytes:
        with self.open(path) as file:
            return file.read()

    @abstractmethod
    def create(
        self, path: str, mode: int | None, durable: bool
    ) -> AbstractContextManager[BinaryIO]: ...

    def create_draft(self, path: str, mode: int) -> AbstractContextManager[BinaryIO]:
        return self.create(path, mode, False)

    def write(self, path: str, data: bytes, mode: int | None) -> None:
        with self.create(path, mode, True) as file:
            file.write(data)

    def prepare(self, path: str) -> None:
        if not path or path.endswith("/") or not self.can_be_file(path):
            raise StorageError(f"{path}: is not a file. Give a file's name.")

    @abstractmethod
    def can_be_file(self, path: str) -> bool: ...

    @abstractmethod
    def make_folder(self, folder: str) -> None: ...

    @abstractmethod
    def sync_folder(self, folder: str) -> None: ...

    @abstractmethod
    def move(self, renames: Sequence[tuple[str, str]]) -> None: ...

    @abstractmethod
    def delete(self, folder: str, names: Sequence[str]) -> None: ...

    @abstractmethod
    def scratch_folder(
        self, within: str, prefix: str, mode: int
    ) -> AbstractContextManager[str]: ...

    def lock(self, folder: str, noun: str, guarding: str | None) -> AbstractContextManager[Lock]:
        raise NoLocksError(
            f"{folder}: this store cannot keep two runs apart. "
            f"Keep the {noun} on a disk, on s3:// or on gs://."
        )
