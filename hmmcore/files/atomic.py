"""Replacing a file on a disk in one step."""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

from hmmcore.files.temporary import temporary_file


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str], *, mode: int | None = None, durable: bool = False
) -> Iterator[BinaryIO]:
    """A file whose bytes take the place of `path` if the block succeeds.

    A link stays a link, and the file that it leads to keeps its permissions and owner.

    Args:
        mode: the widest permissions that the file may have.
        durable: whether the bytes must outlast a power cut.
    """
    try:
        earlier = os.stat(path)
    except FileNotFoundError:
        earlier = None
    if earlier and not stat.S_ISREG(earlier.st_mode):  # A rename would destroy a device or a pipe.
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)
    widest = 0o777 if mode is None else mode
    at_first = 0o600 if earlier else 0o666 & widest
    with temporary_file(os.path.dirname(target) or os.curdir, at_first) as temporary:
        if earlier:
            _inherit(temporary.descriptor, earlier, widest)
        # Closing a copy reports a network disk's late errors, while the lock is still held.
        with open(os.dup(temporary.descriptor), "wb") as file:
            yield file
        if durable:
            os.fsync(temporary.descriptor)
        os.replace(temporary.path, target)


def _inherit(descriptor: int, earlier: os.stat_result, widest: int) -> None:
    mode = earlier.st_mode & widest
    try:
        os.fchown(descriptor, -1, earlier.st_gid)
    except OSError:  # Our own group must not gain what the earlier one was allowed.
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    # Some file systems have no permissions, and only root may give a file away.
    with contextlib.suppress(OSError):
        os.fchmod(descriptor, mode)
        os.fchown(descriptor, earlier.st_uid, -1)
