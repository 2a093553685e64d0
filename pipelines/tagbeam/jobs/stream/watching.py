"""Noticing the files of a glob that are new or have changed, once they have come to rest."""

import logging
import os
import time
from typing import NamedTuple

from tagbeam import storage
from tagbeam.inputs.earlier_outputs import EarlierOutputs
from tagbeam.storage import StorageError

# Listing while no folder has changed may take this share of the time.
_IDLE_SHARE = 0.01

_log = logging.getLogger(__name__)


class Arrival(NamedTuple):
    """`name` is the path below the watched folder. `stamp` changes whenever the bytes do."""

    name: str
    path: str
    stamp: str


class Watcher:
    """Remembers only the files that are there now, so a folder that is emptied costs nothing.

    Attributes:
        faults: why the last listing left out some inner folders.
    """

    def __init__(self, pattern: str, settle: float, output: str) -> None:
        folder, self._glob = storage.split_pattern(pattern)
        self.folder = storage.absolute(folder or os.curdir)
        self.faults: list[StorageError] = []
        self._prefix = storage.join(self.folder, "")
        self._output = storage.absolute(output)
        self._settle = settle
        self._stamps: dict[str, str] = {}
        self._changed_at: dict[str, float] = {}
        self._folders = {self.folder: ""}
        self._seen: storage.Seen = {}
        self._next_listing = 0.0
        self._earlier = EarlierOutputs()
        self._passed_over: set[str] = set()

    def poll(self) -> list[Arrival]:
        """The files that have now been still for long enough. Each state of one is given once."""
        if storage.folder_is_missing(self.folder):
            self._folders, self._next_listing = {self.folder: ""}, 0.0
            raise StorageError(f"{self.folder}: the watched folder is gone.")
        folders = storage.folder_stamps(self._folders)
        moved = any(self._folders[path] != stamp for path, stamp in folders.items())
        if time.monotonic() >= self._next_listing or (moved and not self._list_new(folders)):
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
            else:
                arrivals.append(Arrival(path.removeprefix(self._prefix), path, stamps[path]))
        return self._not_outputs(arrivals)

    def forget(self, path: str) -> None:
        """Take the file as new at the next poll."""
        self._stamps.pop(path, None)
        self._changed_at.pop(path, None)
        self._next_listing = 0.0

    def _not_outputs(self, arrivals: list[Arrival]) -> list[Arrival]:
        """Other jobs' outputs are looked for as files arrive, so that idling costs no more."""
        self._earlier.look_again()
        try:
            folders = [self._earlier.folder_of(self.folder, each.name) for each in arrivals]
        except StorageError:
            for arrival in arrivals:
                self.forget(arrival.path)
            raise
        for folder in sorted(set(filter(None, folders)) - self._passed_over):
            self._passed_over.add(folder)
            _log.warning("Passing over the outputs in %s. To tag those, watch that folder.", folder)
        return [each for each, folder in zip(arrivals, folders, strict=True) if folder is None]

    def _list_new(self, folders: dict[str, str]) -> bool:
        """Look at new names alone, which is quick among many old ones. Returns whether that did.

        It does not if no new file explains why a folder changed, or if a link may repeat a file.
        """
        names = sum(map(len, self._seen.values()))
        listing = storage.find(self.folder, self._glob, outside=self._output, seen=self._seen)
        has_grown = sum(map(len, self._seen.values())) > names
        real, now = storage.join(storage.identity(self.folder), ""), time.monotonic()
        new = [entry for entry in listing.files if entry.stamp != self._stamps.get(entry.path)]
        are_plain = all(it.is_regular and it.identity == real + it.name for it in new)
        if not (new or has_grown) or not are_plain:
            return False
        self._stamps |= {entry.path: entry.stamp for entry in new}
        self._changed_at |= {entry.path: now for entry in new}
        self._folders |= {entry.path.rpartition("/")[0]: "" for entry in new} | folders
        return True

    def _list(self, folders: dict[str, str]) -> None:
        started, self._seen = time.process_time(), {}
        listing = storage.find(self.folder, self._glob, outside=self._output, seen=self._seen)
        # A pipe would block its reader.
        stamps = {entry.path: entry.stamp for entry in listing.files if entry.is_regular}
        now = time.monotonic()
        self._changed_at = {
            path: self._changed_at.get(path, now) if stamp == self._stamps.get(path) else now
            for path, stamp in stamps.items()
            if path in self._changed_at or stamp != self._stamps.get(path)
        }
        self._stamps, self.faults = stamps, listing.faults
        # Stamps from before the listing, so that a file which came during it brings another.
        parents = {self.folder, *(path.rpartition("/")[0] for path in stamps)}
        self._folders = {path: folders.get(path, "") for path in parents}
        self._next_listing = now + (time.process_time() - started) / _IDLE_SHARE
