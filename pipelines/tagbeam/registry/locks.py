"""One writer at a time, and the replacing of the pointer."""

import contextlib
import json
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from typing import Protocol

from tagbeam import storage
from tagbeam.buckets import Bucket
from tagbeam.registry.pointer import POINTER, RegistryError

LOCK = "_lock"
LEASE_SECONDS = 60.0
_RENEWALS_PER_LEASE = 4


class Lock(Protocol):
    def publish(self, pointer: bytes) -> None:
        """Replace the pointer, unless another run has taken over."""


@contextlib.contextmanager
def locked(registry: str) -> Iterator[Lock]:
    """Be the registry's only writer, or fail at once."""
    path = storage.join(registry, LOCK)
    with storage.reporting("lock", registry):
        bucket = storage.bucket(registry)
    if bucket:
        with _Lease(bucket, registry) as lease:
            yield lease
    elif storage.is_url(registry):
        raise RegistryError(
            f"{registry}: this store cannot keep two runs apart. "
            "Keep the registry on a disk, on s3:// or on gs://."
        )
    else:
        with _flock(registry, path):
            yield _DiskLock(registry)


def _busy(registry: str, detail: str = "") -> RegistryError:
    return RegistryError(
        f"{registry}: another run is using this registry{detail}. Try again when it has ended."
    )


@contextlib.contextmanager
def _flock(registry: str, path: str) -> Iterator[None]:
    """The operating system lets go of it when the process ends, however that happens."""
    import fcntl

    with contextlib.ExitStack() as stack:
        with storage.reporting("lock", path):
            file = stack.enter_context(open(path, "ab"))
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise _busy(registry) from None
        yield


class _DiskLock:
    def __init__(self, registry: str) -> None:
        self._registry = registry

    def publish(self, pointer: bytes) -> None:
        storage.write(storage.join(self._registry, POINTER), pointer)
        storage.sync_folder(self._registry)


class _Lease:
    """A lock that expires unless a thread renews it.

    Clocks decide only how long a dead run is waited for. What keeps the registry whole is that the
    pointer is replaced on condition that it is still the one that this run started from.
    """

    def __init__(self, bucket: Bucket, registry: str) -> None:
        self._bucket, self._registry = bucket, registry
        self._path = storage.join(registry, LOCK)
        self._pointer = storage.join(registry, POINTER)
        self._stamp: str | None = None
        self._token = secrets.token_hex(8)
        self._renewing = threading.Lock()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> "_Lease":
        with storage.reporting("lock", self._registry):
            self._take()
            pointer = self._bucket.read_stamped(self._pointer)
        self._pointer_stamp = pointer[1] if pointer else None
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        with contextlib.suppress(storage.StorageError):
            self._renew(0)

    def publish(self, pointer: bytes) -> None:
        with storage.reporting("write", self._pointer):
            if self._renew(LEASE_SECONDS):
                stamp = self._bucket.write_if(self._pointer, pointer, self._pointer_stamp)
                # The client repeats a write whose answer was lost, and then that one is refused.
                found = (pointer, stamp) if stamp else self._bucket.read_stamped(self._pointer)
                if found and found[0] == pointer:
                    self._pointer_stamp = found[1]
                    return
        raise RegistryError(
            f"{self._registry}: this run stalled, and another took over the registry. "
            "Nothing was published. Try again when that one has ended."
        )

    def _take(self) -> None:
        if found := self._bucket.read_stamped(self._path):
            lease, self._stamp = json.loads(found[0]), found[1]
            if (left := lease["expires"] - time.time()) > 0:
                detail = f" ({lease['holder']}; if it was killed, its lease ends in {left:.0f} s)"
                raise _busy(self._registry, detail)
        if not self._renew(LEASE_SECONDS):
            raise _busy(self._registry)
        # Some S3-compatible servers ignore conditions. Neither of these can hold.
        for stamp in (None, "1"):
            if self._bucket.write_if(self._path, self._lease(0), stamp):
                raise RegistryError(
                    f"{self._registry}: this server ignores conditional writes, so two runs could "
                    "damage the registry. Upgrade the server, or keep the registry on a disk."
                )

    def _lease(self, seconds: float) -> bytes:
        holder = f"process {os.getpid()} on {socket.gethostname()}"
        fields = {"holder": holder, "token": self._token, "expires": time.time() + seconds}
        return json.dumps(fields).encode()

    def _renew(self, seconds: float) -> bool:
        """Whether the lease is ours."""
        with self._renewing, storage.reporting("write", self._path):
            if stamp := self._bucket.write_if(self._path, self._lease(seconds), self._stamp):
                self._stamp = stamp
                return True
            found = self._bucket.read_stamped(self._path)
            if found and json.loads(found[0])["token"] == self._token:  # An answer was lost.
                self._stamp = found[1]
                return True
            return False

    def _keep_renewing(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            with contextlib.suppress(storage.StorageError):
                self._renew(LEASE_SECONDS)
