"""Files by local path or by URL.

URLs go through Beam's file systems. Local paths do not: importing Beam is slower than most small
jobs, and its local `delete` reads brackets in a name as a pattern.
"""

import contextlib
import glob
import importlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, cast

from hmmcore.artifact import write_atomically
from hmmcore.errors import TaggerError
from tagbeam.buckets import S3, Bucket, CloudStorage

_URL = re.compile(r"([a-zA-Z][-a-zA-Z0-9+.]*)://")
# The extra that a scheme needs, and a module that it brings.
_EXTRAS = {"s3": ("aws", "boto3"), "gs": ("gcp", "google.cloud.storage")}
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
        if path.count("/") < 3 or path.endswith("/"):
            return None
        if s3 := _s3(path):
            return s3.size(path)
        return int(store.size(path)) if store.exists(path) else None


def stamps(paths: Sequence[str]) -> dict[str, str]:
    """For each file that exists, a mark that changes whenever its bytes do."""
    found: dict[str, str] = {}
    listed = set()
    for path in paths:
        with reporting("read", path), contextlib.suppress(FileNotFoundError):
            if not is_url(path):
                # Copying tools put the time of modification back. They cannot set that of change.
                status = os.stat(path)
                found[path] = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
            elif parent(path) not in listed:
                if store := bucket(path):
                    listed.add(parent(path))
                    found.update(store.stamps(parent(path)))
                else:
                    details = _store(path).metadata(path)
                    found[path] = f"{details.size_in_bytes}:{details.last_updated_in_seconds}"
    return {path: found[path] for path in paths if path in found}


def files_below(folder: str) -> Iterator[tuple[str, int]]:
    """The relative name and the size of every file at any depth. A missing folder has none."""
    prefix = join(folder, "")
    if is_url(folder):
        found = matching(glob.escape(prefix) + "**")
        yield from ((path.removeprefix(prefix), size or 0) for path, size in found)
    elif os.path.isdir(folder):
        yield from _walk(folder, ())


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """Links to folders are followed, unless they lead back to one that is being listed."""
    if (real := identity(folder)) in above:
        return
    with reporting("list", folder):
        entries = [(entry, entry.is_dir()) for entry in os.scandir(folder)]
    for entry, is_folder in entries:
        if is_folder:
            below = _walk(entry.path, (*above, real))
            yield from ((f"{entry.name}/{name}", size) for name, size in below)
        else:
            # A broken link is listed, so that reading it fails aloud.
            yield entry.name, file_size(entry.path) or 0


def matching(pattern: str) -> list[tuple[str, int | None]]:
    """The paths that fit a glob, each with its size, or None for a folder."""
    if not is_url(pattern):
        return [(path, file_size(path)) for path in glob.glob(pattern, recursive=True)]
    with reporting("list", pattern):
        if s3 := _s3(pattern):
            fits = re.compile(_store(pattern).translate_pattern(pattern)).match
            found = [each for each in s3.sizes(re.split(r"[\[*?]", pattern)[0]) if fits(each[0])]
        else:
            (result,) = _store(pattern).match([pattern])
            found = [(each.path, each.size_in_bytes) for each in result.metadata_list]
    # Consoles of object stores make an empty key that ends in a slash for each folder.
    return [(path, size) for path, size in found if not path.endswith("/")]


def open_file(path: str) -> BinaryIO:
    """Open a file to read its bytes as they are stored."""
    with reporting("read", path):
        if s3 := _s3(path):
            return s3.open(path, "rb")
        if is_url(path):
            return cast(BinaryIO, _store(path).open(path, compression_type=_RAW))
        return open(path, "rb")


@contextlib.contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """Open a file to write. Its folder must exist."""
    with reporting("write", path), _created(path) as f:
        yield f
        if path.startswith("s3://") and not f.tell():
            # Beam would finish an upload of no parts, which S3 refuses. One empty part is valid.
            cast(Any, f).raw._uploader._write_to_s3(b"")


def _created(path: str) -> BinaryIO:
    if s3 := _s3(path):
        return s3.open(path, "wb")
    if is_url(path):
        return cast(BinaryIO, _store(path).create(path, compression_type=_RAW))
    return open(path, "wb")


def read(path: str) -> bytes:
    with reporting("read", path):
        if s3 := _s3(path):
            return s3.read(path)
        with open_file(path) as file:
            return file.read()


def write(path: str, data: bytes) -> None:
    """Write a file so that readers find the old one or the whole new one."""
    with reporting("write", path):
        if s3 := _s3(path):
            s3.write(path, data)
        elif is_url(path):
            with create(path) as file:
                file.write(data)
        else:
            write_atomically(path, data)


def sync_folder(folder: str) -> None:
    """Make the names in a folder outlast a power cut, where the file system can."""
    if not is_url(folder):
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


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
            (_s3(folder) or _store(folder)).delete([join(folder, name) for name in names])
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


def bucket(path: str) -> Bucket | None:
    """The store's own client, if the path is on a store with conditional writes."""
    if path.startswith("gs://"):
        _store(path)
        return CloudStorage(_beam_options())
    return _s3(path)


def _s3(path: str) -> S3 | None:
    if not path.startswith("s3://"):
        return None
    _store(path)
    return S3.shared(_beam_options())


def _beam_options() -> Any:
    """The options that Beam's file systems were given, on the driver or on a worker."""
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.value_provider import RuntimeValueProvider

    return FileSystems._pipeline_options or RuntimeValueProvider.runtime_options


def _store(url: str) -> Any:
    scheme = url.partition("://")[0]
    if scheme in _EXTRAS:
        extra, module = _EXTRAS[scheme]
        try:
            importlib.import_module(module)
        except ImportError:
            raise StorageError(
                f"{url}: {scheme}:// needs the {extra} extra. Run pip install 'tagbeam[{extra}]'."
            ) from None
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions

    if _beam_options() is None:  # Outside a pipeline. Beam's S3 file system cannot do without.
        FileSystems.set_options(PipelineOptions([]))
    try:
        return FileSystems.get_filesystem(url)
    except ValueError:
        raise StorageError(
            f"{url}: Beam has no file system for {scheme}://. Copy it to a disk or a bucket."
        ) from None
