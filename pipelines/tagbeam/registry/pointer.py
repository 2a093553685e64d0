"""The small file that names a registry's current version."""

from dataclasses import dataclass

from tagbeam import storage
from tagbeam.registry.stored import FORMAT

POINTER = "current.json"


@dataclass(frozen=True)
class Pointer:
    """Paths are relative to the registry. A new registry's fields are all None."""

    version: int | None
    model: str | None
    checksum: str | None = None
    ledger: str | None = None

    def to_bytes(self) -> bytes:
        return FORMAT.write(self, indent=1)


def read_pointer(registry: str) -> Pointer | None:
    """Which version is current, for one small read and no lock. None if this is no registry."""
    path = storage.join(registry, POINTER)
    if storage.file_size(path) is None:
        return None
    return FORMAT.read(storage.read(path), Pointer, path)
