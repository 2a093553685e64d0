"""Any other scheme, through the file system that Beam has for it."""

import contextlib
import glob
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, cast

from tagbeam.storage.stores.base import StorageError, join
from tagbeam.storage.stores.remote import Object, Remote

# Beam would otherwise decompress by name, and it takes a cut-off gzip file for a whole one.
_RAW = "uncompressed"


class BeamFiles(Remote):
    def look_up(self, url: str) -> Object | None:
        system = _file_system(url)
        return _object(system.metadata(url)) if system.exists(url) else None

    def starting_with(self, prefix: str) -> Iterator[Object]:
        (result,) = _file_system(prefix).match([glob.escape(prefix) + "**"])
        return map(_object, result.metadata_list)

    def stamps(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            with self.reporting("read", path):
                if found := self.look_up(path):
                    yield path, found.stamp

    def open(self, path: str) -> BinaryIO:
        return cast(BinaryIO, _file_system(path).open(path, compression_type=_RAW))

    @contextlib.contextmanager
    def create(self, path: str, mode: int | None, durable: bool) -> Iterator[BinaryIO]:
        """Beam cannot call off an upload, so none begins until all the bytes are there."""
        system = _file_system(path)
        with tempfile.TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            upload = system.create(path, compression_type=_RAW)
            try:
                with upload:
                    shutil.copyfileobj(draft, upload)
            except BaseException:
                with contextlib.suppress(Exception):
                    system.delete([path])
                raise

    def move(self, renames: Sequence[tuple[str, str]]) -> None:
        if renames:
            sources, targets = map(list, zip(*renames, strict=True))
            _file_system(sources[0]).rename(sources, targets)

    def delete(self, folder: str, names: Sequence[str]) -> None:
        system = _file_system(folder)
        if urls := list(filter(system.exists, (join(folder, name) for name in names))):
            system.delete(urls)


def _object(details: Any) -> Object:
    size = details.size_in_bytes
    return Object(details.path, size, f"{size}:{details.last_updated_in_seconds}")


def _file_system(url: str) -> Any:
    from apache_beam.io.filesystems import FileSystems

    from tagbeam.storage.stores.buckets.beam_options import beam_options

    beam_options()  # Some file systems cannot do without.
    try:
        return FileSystems.get_filesystem(url)
    except ValueError:
        raise StorageError(
            f"{url}: Beam has no file system for {FileSystems.get_scheme(url)}://. "
            "Copy it to a disk or a bucket."
        ) from None
