"""One writer at a time, and the replacing of the pointer."""

import contextlib
from collections.abc import Iterator

from tagbeam import storage
from tagbeam.registry.pointer import POINTER, RegistryError
from tagbeam.storage import LOCK, Lock

__all__ = ["LOCK", "Lock", "locked"]


@contextlib.contextmanager
def locked(registry: str) -> Iterator[Lock]:
    """Be the registry's only writer, or fail at once."""
    try:
        with storage.locked(registry, noun="registry", guarding=POINTER) as lock:
            yield lock
    except storage.LockError as error:
        raise RegistryError(str(error)) from error
