"""A lock that expires unless a thread renews it.

Clocks decide only how long a dead run is waited for. What keeps a folder whole is that its guarded
file is replaced on condition that it is still the one that this run started from.
"""

import contextlib
import json
import os
import secrets
import socket
import threading
import time
from abc import abstractmethod
from collections.abc import Iterator

from tagbeam.storage.stores.base import (
    LOCK,
    Lock,
    LockError,
    NoLocksError,
    StorageError,
    busy,
    join,
)
from tagbeam.storage.stores.remote import Remote, repeating

LEASE_SECONDS = 60.0
_RENEWALS_PER_LEASE = 4


class ConditionalStore(Remote):
    @abstractmethod
    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        """An object's bytes with their stamp, or None if there is no such object."""

    @abstractmethod
    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        """Write only over that stamp (None: over nothing). The new stamp, or None if refused."""


@contextlib.contextmanager
def leased(store: ConditionalStore, folder: str, noun: str, guarding: str | None) -> Iterator[Lock]:
    lease = Lease(store, folder, noun, guarding)
    lease.take()
    try:
        with repeating(lambda: lease.renew(LEASE_SECONDS), LEASE_SECONDS / _RENEWALS_PER_LEASE):
            yield lease
    finally:
        with contextlib.suppress(StorageError):
            lease.renew(0)


class Lease(Lock):
    _store: ConditionalStore

    def __init__(
        self, store: ConditionalStore, folder: str, noun: str, guarding: str | None
    ) -> None:
        super().__init__(store, folder, guarding, can_lapse=True)
        self._noun = noun
        self._path = join(folder, LOCK)
        self._stamp: str | None = None
        self._guarded_stamp: str | None = None
        self._token = secrets.token_hex(8)
        self._renewing = threading.Lock()

    def take(self) -> None:
        if found := self._store.read_stamped(self._path):
            lease, self._stamp = json.loads(found[0]), found[1]
            if (left := lease["expires"] - time.time()) > 0:
                detail = f" ({lease['holder']}; if it was killed, its lease ends in {left:.0f} s)"
                raise busy(self._folder, self._noun, detail)
        if not self.renew(LEASE_SECONDS):
            raise busy(self._folder, self._noun)
        # Some S3-compatible servers ignore conditions. Neither of these can hold.
        for stamp in (None, "1"):
            if self._store.write_if(self._path, self._lease(0), stamp):
                raise NoLocksError(
                    f"{self._folder}: this server ignores conditional writes, so two runs could "
                    f"damage the {self._noun}. Upgrade the server, or keep the {self._noun} "
                    "on a disk."
                )
        if self._guarding and (found := self._store.read_stamped(self._guarded)):
            self._guarded_stamp = found[1]

    def renew(self, seconds: float) -> bool:
        """Whether the lease is ours."""
        with self._renewing, self._store.reporting("write", self._path):
            if stamp := self._store.write_if(self._path, self._lease(seconds), self._stamp):
                self._stamp = stamp
                return True
            found = self._store.read_stamped(self._path)
            if found and json.loads(found[0])["token"] == self._token:  # An answer was lost.
                self._stamp = found[1]
                return True
            return False

    def confirm(self) -> None:
        if not self.renew(LEASE_SECONDS):
            raise self._lost()

    def publish(self, data: bytes) -> None:
        self.confirm()
        with self._store.reporting("write", self._guarded):
            stamp = self._store.write_if(self._guarded, data, self._guarded_stamp)
            # The client repeats a write whose answer was lost, and then that one is refused.
            found = (data, stamp) if stamp else self._store.read_stamped(self._guarded)
        if not found or found[0] != data:
            raise self._lost()
        self._guarded_stamp = found[1]

    def _lost(self) -> LockError:
        return LockError(
            f"{self._folder}: this run stalled, and another took over the {self._noun}. "
            "Nothing was published. Try again when that one has ended."
        )

    def _lease(self, seconds: float) -> bytes:
        holder = f"process {os.getpid()} on {socket.gethostname()}"
        fields = {"holder": holder, "token": self._token, "expires": time.time() + seconds}
        return json.dumps(fields).encode()
