"""The small file that names a registry's current version."""

import json
from typing import NamedTuple

from hmmcore.errors import TaggerError
from tagbeam import storage

POINTER = "current.json"
_FORMAT = 1


class RegistryError(TaggerError):
    """A registry is busy or damaged, or does not hold what was asked for."""


class Pointer(NamedTuple):
    """Paths are relative to the registry. A new registry's fields are all None."""

    version: int | None = None
    model: str | None = None
    checksum: str | None = None
    ledger: str | None = None

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **self._asdict()}, indent=1).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Pointer":
        try:
            fields = json.loads(data)
            if fields.pop("format") == _FORMAT:
                return cls(*(fields[field] for field in cls._fields))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise RegistryError(f"{name}: is damaged. Restore it from a backup.") from None
        raise RegistryError(f"{name}: written by a newer tagbeam. Upgrade tagbeam.")


def read_pointer(registry: str) -> Pointer | None:
    """Which version is current, for one small read and no lock. None if this is no registry."""
    path = storage.join(registry, POINTER)
    if storage.file_size(path) is None:
        return None
    return Pointer.from_bytes(storage.read(path), path)
