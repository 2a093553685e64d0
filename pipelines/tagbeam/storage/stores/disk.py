"""Local paths. They do not go through Beam, whose import is slower than most small jobs."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import BinaryIO

from hmmcore.files import temporary
from hmmcore.files.atomic import replacing
from tagbeam.storage.stores.base import (
    LOCK,
    Entry,
    Lock,
    NoLocksError,
    Selection,
    StorageError,
    Store,
    busy,
    join,
)

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


class Disk(Store):
    is_local = True
    has_folders = True
    poll_seconds = 0.2
    failures = OSError

    def absolute(self, path: str) -> str:
        # abspath would drop "link/..", which is not where the operating system goes.
        return os.path.realpath(path) if os.pardir in path.split(os.sep) else os.path.abspath(path)

    def identity(self, path: str) -> str:
        return os.path.realpath(path)

    def parent(self, path: str) -> str:
        return os.path.dirname(os.path.realpath(path))

    def size(self, path: str) -> int | None:
        status = _file_status(path)
        return status.st_size if status else None

    def mode(self, path: str) -> int | None:
        status = _file_status(path)
        return status.st_mode & 0o777 if status else None

    def stamps(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            with self.reporting("read", path), contextlib.suppress(FileNotFoundError):
                yield path, _stamp(os.stat(path))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def is_taken(self, path: str) -> bool:
        nearest = path = self.absolute(path)
        while not os.path.lexists(nearest):
            nearest = os.path.dirname(nearest)
        return nearest == path or not os.path.isdir(nearest)

    def can_be_file(self, path: str) -> bool:
        return os.path.isfile(path) or not os.path.exists(path)

    def walk(self, folder: str, selection: Selection) -> Iterator[Entry]:
        if os.path.isdir(folder or os.curdir):
            prefix = folder and join(folder, "")
            yield from self._walk(prefix, "", [join(self.identity(folder), "")], selection)

    def _walk(
        self, prefix: str, below: str, trail: list[str], selection: Selection
    ) -> Iterator[Entry]:
        """`trail` has the real path of each folder on the way here, with a slash at its end."""
        folder = prefix + below or os.curdir
        found: list[os.DirEntry[str]] = []
        with self.reporting("list", folder), contextlib.suppress(FileNotFoundError):
            found = selection.unseen(folder, list(os.scandir(folder)))
        for each in found:
            name, is_link = below + each.name, each.is_symlink()
            real = self.identity(each.path) if is_link else trail[-1] + each.name
            if not (os.path.isdir(real) if is_link else each.is_dir()):
                if selection.takes(name) and (status := _status(each)):
                    is_regular = stat.S_ISREG(status.st_mode)
                    size = status.st_size if is_regular else 0
                    yield Entry(name, prefix + name, size, _stamp(status), real, is_regular)
                continue
            real = join(real, "")
            leads_back = is_link and any(earlier.startswith(real) for earlier in trail)
            if selection.enters(name) and not leads_back and not selection.is_barred(real):
                try:
                    yield from self._walk(prefix, name + "/", [*trail, real], selection)
                except StorageError as error:
                    selection.cannot_list(error)

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def create(
        self, path: str, mode: int | None, durable: bool
    ) -> AbstractContextManager[BinaryIO]:
        return replacing(path, mode=mode, durable=durable)

    def create_draft(self, path: str, mode: int) -> BinaryIO:
        return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o666), "wb")

    def prepare(self, path: str) -> None:
        super().prepare(path)
        self.make_folder(folder := self.parent(path))
        if not os.access(folder, os.W_OK):
            raise StorageError(f"{path}: its folder is read-only. Choose another.")

    def make_folder(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)

    def sync_folder(self, folder: str) -> None:
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def move(self, renames: Sequence[tuple[str, str]]) -> None:
        for folder in {target.rpartition("/")[0] for _, target in renames}:
            self.make_folder(folder)
        for source, target in renames:
            os.replace(source, target)

    def delete(self, folder: str, names: Sequence[str]) -> None:
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                os.remove(join(folder, name))
            with contextlib.suppress(OSError):
                while name := os.path.dirname(name):
                    os.rmdir(join(folder, name))

    def scratch_folder(self, within: str, prefix: str, mode: int) -> AbstractContextManager[str]:
        return temporary.temporary_folder(within, prefix, mode)

    @contextlib.contextmanager
    def lock(self, folder: str, noun: str, guarding: str | None) -> Iterator[Lock]:
        """The operating system lets go of it when the process ends, however that happens."""
        path = join(folder, LOCK)
        with open(path, "ab") as file:
            try:
                temporary.lock(file.fileno())
            except BlockingIOError:
                raise busy(folder, noun) from None
            except OSError as error:
                if error.errno not in _NO_LOCKS:
                    raise
                raise NoLocksError(
                    f"{folder}: this file system has no locks. Keep the {noun} on another."
                ) from error
            if not _is_at(path, file):  # The last holder deleted it after we had opened it.
                raise busy(folder, noun)
            try:
                yield Lock(self, folder, guarding, can_lapse=False)
            finally:
                if not guarding and _is_at(path, file):
                    with contextlib.suppress(OSError):
                        os.remove(path)


def _is_at(path: str, file: BinaryIO) -> bool:
    status = _file_status(path)
    return status is not None and os.path.samestat(status, os.fstat(file.fileno()))


def _stamp(status: os.stat_result) -> str:
    # Copying tools put the time of modification back. They cannot set that of change.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _file_status(path: str) -> os.stat_result | None:
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    return None if stat.S_ISDIR(status.st_mode) else status


def _status(entry: os.DirEntry[str]) -> os.stat_result | None:
    """None if the file has gone. A broken link has its own, so that reading it fails aloud."""
    try:
        return entry.stat(follow_symlinks=not entry.is_symlink() or os.path.exists(entry.path))
    except FileNotFoundError:
        return None
