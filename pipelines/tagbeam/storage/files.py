"""Reading, writing and arranging files. Every failure is a `StorageError` that names the path."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from hmmcore.files.temporary import FOLDER_PREFIX
from tagbeam.storage.stores.base import Selection, Store, join
from tagbeam.storage.stores.choosing import store_of


def reporting(action: str, path: str) -> contextlib.AbstractContextManager[Store]:
    """Turn a failure of the disk or the store into an error that names the file."""
    return store_of(path).reporting(action, path)


def file_size(path: str) -> int | None:
    """The size of the file with exactly this name. None for a folder, or if there is nothing."""
    with reporting("read", path) as store:
        return store.size(path)


def file_mode(path: str) -> int | None:
    """A file's permission bits. None if there is no such file, or its store has no modes."""
    with reporting("read", path) as store:
        return store.mode(path)


def stamps(paths: Iterable[str]) -> dict[str, str]:
    """For each file that exists, a mark that changes whenever its bytes do."""
    by_store = defaultdict(list)
    for path in paths:
        by_store[store_of(path)].append(path)
    return {path: stamp for store, own in by_store.items() for path, stamp in store.stamps(own)}


def folder_stamps(folders: Iterable[str]) -> dict[str, str]:
    """Marks that change when a name in a folder comes or goes. Only a disk's folders have one."""
    return stamps(folder for folder in folders if store_of(folder).has_folders)


def folder_is_missing(folder: str) -> bool:
    """Whether a folder must be made before it takes a file. In a bucket none has to be."""
    with reporting("read", folder) as store:
        return store.has_folders and not store.is_folder(folder)


def is_taken(path: str) -> bool:
    """Whether anything has this name, or stands where one of its folders would have to be."""
    with reporting("read", path) as store:
        return store.is_taken(path)


def files_below(folder: str) -> Iterator[tuple[str, int]]:
    """The relative name and the size of every file at any depth. A missing folder has none."""
    with reporting("list", folder) as store:
        entries = list(store.walk(folder, Selection()))
    return ((entry.name, entry.size) for entry in entries)


def open_file(path: str) -> BinaryIO:
    """Open a file to read its bytes as they are stored."""
    with reporting("read", path) as store:
        return store.open(path)


def read(path: str) -> bytes:
    with reporting("read", path) as store:
        return store.read(path)


@contextlib.contextmanager
def create(path: str, *, mode: int | None = None, durable: bool = False) -> Iterator[BinaryIO]:
    """Open a file to write, in a folder that exists. It appears only if the block succeeds.

    Args:
        mode: the widest permissions that it may have, where the store has any. A file that is
            replaced also keeps within its own.
        durable: whether its bytes must outlast a power cut.
    """
    with reporting("write", path) as store, store.create(path, mode, durable) as file:
        yield file


@contextlib.contextmanager
def create_draft(path: str, mode: int) -> Iterator[BinaryIO]:
    """As `create`, but quicker, for a new name in a scratch folder. It may be left half written."""
    with reporting("write", path) as store, store.create_draft(path, mode) as file:
        yield file


def write(path: str, data: bytes, *, mode: int | None = None) -> None:
    """`create` a durable file that holds these bytes."""
    with reporting("write", path) as store:
        store.write(path, data, mode)


def prepare_file(path: str) -> None:
    """Make a file's folder, and fail now if the path is plainly no place to write a file."""
    with reporting("write", path) as store:
        store.prepare(path)


def make_folder(folder: str) -> None:
    with reporting("make the folder", folder) as store:
        store.make_folder(folder)


def sync_folder(folder: str) -> None:
    """Make the names in a folder outlast a power cut, where the file system can."""
    store_of(folder).sync_folder(folder)


def move(folder: str, renames: Sequence[tuple[str, str]]) -> None:
    """Rename files within a folder, given pairs of relative names."""
    with reporting("write", folder) as store:
        store.move([(join(folder, source), join(folder, target)) for source, target in renames])


def delete(folder: str, names: Sequence[str]) -> None:
    """Delete those of these files that exist, and the inner folders that this leaves empty."""
    with reporting("delete from", folder) as store:
        store.delete(folder, names)


@contextlib.contextmanager
def scratch_folder(within: str | None = None, prefix: str = FOLDER_PREFIX) -> Iterator[str]:
    """A new folder that is removed afterwards. Those that killed runs left beside it go first.

    Args:
        within: where to make it. By default that is this machine's temporary folder, and there it
            is closed to other users.
        prefix: how its name starts. Any other than the default must extend that.
    """
    mode = 0o700 if within is None else 0o777
    within = tempfile.gettempdir() if within is None else within
    make_folder(within)
    with contextlib.ExitStack() as stack:
        with reporting("make a folder in it", within) as store:
            folder = stack.enter_context(store.scratch_folder(within, prefix, mode))
        yield folder
