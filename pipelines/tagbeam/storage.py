"""Files by local path or by URL.

URLs go through Beam's file systems. Local paths do not: importing Beam is slower than most small
jobs, and its local `delete` reads brackets in a name as a pattern.
"""

import contextlib
import glob
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, cast

from hmmcore.artifact import write_atomically
from hmmcore.errors import TaggerError

_URL = re.compile(r"([a-zA-Z][-a-zA-Z0-9+.]*)://")
_EXTRAS = {"s3": "aws", "gs": "gcp"}
# Beam would otherwise decompress by name, and it takes a cut-off gzip file for a whole one.
_RAW = "uncompressed"


class StorageError(TaggerError):
    """A file or folder cannot be read or written."""


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def absolute(path: str) -> str:
    """The path as a worker with another working folder needs it."""
    if is_url(path):
        return path
    # abspath would drop "link/..", which is not where the operating system goes.
    return os.path.realpath(path) if os.pardir in path.split(os.sep) else os.path.abspath(path)


def identity(path: str) -> str:
    """One spelling for all the paths that lead to a file."""
    return path if is_url(path) else os.path.realpath(path)


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] if is_url(path) else os.path.dirname(os.path.realpath(path))


@contextlib.contextmanager
def reporting(action: str, path: str) -> Iterator[None]:
    """Turn a failure of the disk or the store into an error that names the file."""
    try:
        yield
    except TaggerError:
        raise
    except Exception as error:
        # Each store's client has exceptions of its own, with no common base.
        if not isinstance(error, OSError) and not is_url(path):
            raise
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"{path}: cannot {action}: {cause}.") from error


def file_size(path: str) -> int | None:
    """The size of the file with exactly this name. None for a folder, or if there is nothing."""
    with reporting("read", path):
        if not is_url(path):
            found = os.path.exists(path) and not os.path.isdir(path)
            return os.path.getsize(path) if found else None
        store = _store(path)
        is_key = path.count("/") > 2 and not path.endswith("/")
        return int(store.size(path)) if is_key and store.exists(path) else None


def files_below(folder: str) -> Iterator[tuple[str, int]]:
    """The relative name and the size of every file at any depth. A missing folder has none."""
    prefix = join(folder, "")
    if is_url(folder):
        found = matching(glob.escape(prefix) + "**")
        yield from ((path.removeprefix(prefix), size or 0) for path, size in found)
    elif os.path.isdir(folder):
        with reporting("list", folder):
            entries = [(entry, entry.is_dir()) for entry in os.scandir(folder)]
        for entry, is_folder in entries:
            if is_folder:
                yield from ((f"{entry.name}/{n}", size) for n, size in files_below(entry.path))
            else:
                # A broken link is listed, so that reading it fails aloud.
                yield entry.name, file_size(entry.path) or 0


def matching(pattern: str) -> list[tuple[str, int | None]]:
    """The paths that fit a glob, each with its size, or None for a folder."""
    if not is_url(pattern):
        return [(path, file_size(path)) for path in glob.glob(pattern, recursive=True)]
    with reporting("list", pattern):
        (result,) = _store(pattern).match([pattern])
    # Consoles of object stores make an empty key that ends in a slash for each folder.
    return [(f.path, f.size_in_bytes) for f in result.metadata_list if not f.path.endswith("/")]


def open_file(path: str) -> BinaryIO:
    """Open a file to read its bytes as they are stored."""
    with reporting("read", path):
        if is_url(path):
            return cast(BinaryIO, _store(path).open(path, compression_type=_RAW))
        return open(path, "rb")


@contextlib.contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """Open a file to write. Its folder must exist."""
    with (
        reporting("write", path),
        _store(path).create(path, compression_type=_RAW) if is_url(path) else open(path, "wb") as f,
    ):
        yield cast(BinaryIO, f)
        if path.startswith("s3://") and not f.tell():
            # Beam would finish an upload of no parts, which S3 refuses. One empty part is valid.
            cast(Any, f).raw._uploader._write_to_s3(b"")


def read(path: str) -> bytes:
    with reporting("read", path), open_file(path) as file:
        return file.read()


def write(path: str, data: bytes) -> None:
    """Write a file so that readers find the old one or the whole new one."""
    if is_url(path):
        with create(path) as file:
            file.write(data)
    else:
        with reporting("write", path):
            write_atomically(path, data)


def make_folder(folder: str) -> None:
    if not is_url(folder):
        with reporting("make the folder", folder):
            os.makedirs(folder, exist_ok=True)


def move(folder: str, renames: Sequence[tuple[str, str]]) -> None:
    """Rename files within a folder, given pairs of relative names."""
    sources = [join(folder, source) for source, _ in renames]
    targets = [join(folder, target) for _, target in renames]
    with reporting("write", folder):
        if is_url(folder):
            _store(folder).rename(sources, targets)
            return
        for source, target in zip(sources, targets, strict=True):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(source, target)


def delete(folder: str, names: Sequence[str]) -> None:
    """Delete files from a folder, and the folders inside it that this leaves empty."""
    with reporting("delete from", folder):
        if is_url(folder):
            _store(folder).delete([join(folder, name) for name in names])
            return
        for name in names:
            os.remove(join(folder, name))
            with contextlib.suppress(OSError):
                while name := os.path.dirname(name):
                    os.rmdir(join(folder, name))


@contextlib.contextmanager
def scratch_folder(within: str, prefix: str) -> Iterator[str]:
    """A new folder that is removed afterwards, if it can be, with all that it holds."""
    folder = join(within, prefix + uuid.uuid4().hex)
    make_folder(folder)
    try:
        yield folder
    finally:
        if is_url(folder):
            with contextlib.suppress(StorageError):
                delete(folder, [name for name, _ in files_below(folder)])
        else:
            shutil.rmtree(folder, ignore_errors=True)


def _store(url: str) -> Any:
    from apache_beam.io.filesystems import FileSystems

    try:
        return FileSystems.get_filesystem(url)
    except ValueError:
        scheme = url.partition("://")[0]
        extra = _EXTRAS.get(scheme)
        remedy = f"Run pip install 'tagbeam[{extra}]'" if extra else "Copy it to a disk or a bucket"
        raise StorageError(f"{url}: Beam has no file system for {scheme}://. {remedy}.") from None
