"""Temporary files and folders on a disk, which a later run removes if their own was killed.

A run holds a lock on `_TOKEN.tmp` for as long as it needs that file, or a folder beside it whose
name ends in the token. The system lets go when the process ends, however that happens.
"""

import contextlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from typing import NamedTuple

FOLDER_PREFIX = "_tagbeam-"
_NAME = re.compile(r"_([0-9a-f]{16})\.tmp")
# Looking for leftovers may take this share of the time, however many files a folder is given.
_SWEEP_SHARE = 0.01
_FOLDERS_REMEMBERED = 1000

_next_sweep: dict[str, float] = {}


class Temporary(NamedTuple):
    path: str
    descriptor: int
    token: str


@contextlib.contextmanager
def temporary_file(folder: str, mode: int) -> Iterator[Temporary]:
    """A new file that is open for writing. It is removed afterwards, unless it was renamed."""
    _sweep(folder)
    while True:
        token = secrets.token_hex(8)
        path = os.path.join(folder, f"_{token}.tmp")
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            # Where nothing can be locked, no other run can take the file for a leftover either.
            with contextlib.suppress(OSError):
                lock(descriptor, wait=True)
            if os.path.exists(path):  # Another run may have swept just before the lock was taken.
                yield Temporary(path, descriptor, token)
                return
        finally:
            with contextlib.suppress(OSError):
                os.remove(path)
            os.close(descriptor)


@contextlib.contextmanager
def temporary_folder(within: str, prefix: str, mode: int) -> Iterator[str]:
    """A new folder that is removed afterwards. `prefix` starts with `FOLDER_PREFIX`."""
    with temporary_file(within, 0o600) as claim:
        folder = os.path.join(within, prefix + claim.token)
        os.mkdir(folder, mode)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def lock(descriptor: int, *, wait: bool = False, shared: bool = False) -> None:
    """Lock an open file until it is closed. A BlockingIOError says that another holds it."""
    import fcntl

    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)


def _sweep(folder: str) -> None:
    if time.monotonic() < _next_sweep.get(folder, 0):
        return
    started = time.thread_time()
    try:
        names = [name for name in os.listdir(folder) if name.startswith("_")]
    except OSError:  # A folder may take files and yet not show them.
        return
    if len(_next_sweep) >= _FOLDERS_REMEMBERED:
        _next_sweep.clear()
    _next_sweep[folder] = time.monotonic() + (time.thread_time() - started) / _SWEEP_SHARE
    for found in filter(None, map(_NAME.fullmatch, names)):
        claimed = [n for n in names if n.startswith(FOLDER_PREFIX) and n.endswith(found[1])]
        with contextlib.suppress(OSError):
            _remove_if_abandoned(folder, found[0], claimed)


def _remove_if_abandoned(folder: str, name: str, claimed: list[str]) -> None:
    path = os.path.join(folder, name)
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        if os.fstat(descriptor).st_uid == os.geteuid():
            lock(descriptor, shared=True)
            for each in claimed:
                shutil.rmtree(os.path.join(folder, each))
            os.remove(path)
    finally:
        os.close(descriptor)
