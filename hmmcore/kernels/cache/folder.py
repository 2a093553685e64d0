"""A folder of entries. Each is one file, named for all that it was made from, so none is stale."""

import contextlib
import os
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path

from numba.core import config
from numba.misc.appdirs import user_cache_dir

from hmmcore.kernels.cache import trust

# Several times what all the kernels take, so that versions and machines can share a folder.
MOST_BYTES = 64 << 20
_ROOM = 1 << 20
_SUFFIX = ".kernel"


def choices(module: str) -> Iterator[Path]:
    """The folders for a module's kernels, best first."""
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR, "tagbeam-kernels").absolute()
    if top := getattr(sys.modules[module.partition(".")[0]], "__file__", None):
        yield Path(top).absolute().with_name("__pycache__") / "kernels"
    if (home := Path(user_cache_dir("tagbeam", appauthor=False))).is_absolute():
        yield home / "kernels"


def read(folder: Path, name: str) -> bytes:
    """Raises OSError unless the entry is there, whole, and safe from other users."""
    trust.check_folder(folder)
    path = folder / (name + _SUFFIX)
    trust.check(path, path.lstat())
    if path.is_symlink():
        raise OSError(f"{path} is a link")
    stored = path.read_bytes()
    if stored[:4] != _checksum(name, content := stored[4:]):
        raise OSError(f"{path} is damaged")
    return content


def prepare(folder: Path) -> None:
    """Raises OSError unless the folder is safe and has room for an entry."""
    trust.check_folder(folder, create=True)
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(_ROOM))


def write(folder: Path, name: str, content: bytes) -> None:
    trust.check_folder(folder, create=True)
    draft = folder / (uuid.uuid4().hex + _SUFFIX)
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o644)) as file:
            file.write(_checksum(name, content) + content)
        draft.replace(folder / (name + _SUFFIX))
    finally:
        draft.unlink(missing_ok=True)
    _prune(folder)


def _checksum(name: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4)


def _prune(folder: Path) -> None:
    """Delete what was used longest ago, which in time takes the drafts of killed runs too."""
    files = []
    for path in folder.glob("*" + _SUFFIX):
        with contextlib.suppress(OSError):  # Another process may be pruning.
            status = path.lstat()
            files.append((max(status.st_atime, status.st_mtime), status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > MOST_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()
