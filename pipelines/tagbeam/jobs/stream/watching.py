"""Noticing the files of a glob that are new or have changed, once they have come to rest."""

import glob
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from tagbeam import storage
from tagbeam.inputs import is_hidden, split_glob

# Listing while no folder has changed may take this share of the time.
_IDLE_SHARE = 0.01


class Arrival(NamedTuple):
    """`name` is the path below the watched folder. `stamp` changes whenever the bytes do."""

    name: str
    path: str
    stamp: str


class Watcher:
    """Remembers only the files that are there now, so a folder that is emptied costs nothing."""

    def __init__(self, pattern: str, settle: float, output: str) -> None:
        folder, self._wild = split_glob(pattern)
        is_plain = glob.escape(self._wild) == self._wild and storage.file_size(pattern) is None
        if os.path.isdir(pattern) or (is_plain and not os.path.splitext(self._wild)[1]):
            folder, self._wild = pattern, "**"
        self.folder = storage.absolute(folder or os.curdir)
        self._prefix = storage.join(self.folder, "")
        self._output = storage.join(storage.identity(output), "")
        self._settle = settle
        self._stamps: dict[str, str] = {}
        self._changed_at: dict[str, float] = {}
        self._folders = {self.folder: ""}
        self._next_listing = 0.0

    def poll(self) -> list[Arrival]:
        """The files that have now been still for long enough. Each state of one is given once."""
        folders = {} if storage.is_url(self.folder) else storage.stamps(list(self._folders))
        moved = any(self._folders[path] != stamp for path, stamp in folders.items())
        if moved or time.monotonic() >= self._next_listing:
            self._list(folders)
        now = time.monotonic()
        due = [path for path, since in self._changed_at.items() if now - since >= self._settle]
        stamps = storage.stamps(due)
        arrivals = []
        for path in due:
            del self._changed_at[path]
            if path not in stamps:
                del self._stamps[path]
            elif stamps[path] != self._stamps[path]:
                self._stamps[path], self._changed_at[path] = stamps[path], now
            elif not storage.identity(path).startswith(self._output):
                arrivals.append(Arrival(path.removeprefix(self._prefix), path, stamps[path]))
        return arrivals

    def forget(self, path: str) -> None:
        """Take the file as new at the next poll."""
        self._stamps.pop(path, None)
        self._changed_at.pop(path, None)
        self._next_listing = 0.0

    def _list(self, folders: dict[str, str]) -> None:
        started = time.process_time()
        stamps = storage.stamps(list(self._paths()))
        now = time.monotonic()
        self._changed_at = {
            path: self._changed_at.get(path, now) if stamp == self._stamps.get(path) else now
            for path, stamp in stamps.items()
            if path in self._changed_at or stamp != self._stamps.get(path)
        }
        self._stamps = stamps
        # Stamps from before the listing, so that a file which came during it brings another.
        parents = {self.folder, *(path.rpartition("/")[0] for path in stamps)}
        self._folders = {path: folders.get(path, "") for path in parents}
        self._next_listing = now + (time.process_time() - started) / _IDLE_SHARE

    def _paths(self) -> Iterator[str]:
        pattern = glob.escape(self._prefix) + self._wild
        if storage.is_url(pattern):
            found = [path for path, _ in storage.matching(pattern)]
        else:
            # A pipe would block its reader, and a link that leads nowhere cannot be stamped.
            found = list(filter(os.path.isfile, glob.iglob(pattern, recursive=True)))
        shows_hidden = is_hidden(self._wild)
        for path in found:
            name = "/" + path.removeprefix(self._prefix)
            hidden = ("/_" in name or "/." in name) and not shows_hidden
            if not hidden and not path.startswith(self._output):
                yield path
