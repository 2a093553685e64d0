"""Dataclasses as JSON files that later releases must still read."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from hmmcore.errors import TaggerError


class JsonFormat(NamedTuple):
    """A file with no `format` member is of format 1.

    Attributes:
        remedy: what a user does about a damaged file.
        migrations: item n turns the fields of format n + 1 into those of the next, in place.
    """

    error: type[TaggerError]
    remedy: str
    migrations: Sequence[Callable[[dict[str, Any]], None]] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, value: object, indent: int | None = None) -> bytes:
        # Python's json can escape a path that is not UTF-8, and msgspec's cannot.
        fields = msgspec.to_builtins(value, str_keys=True, order="deterministic")
        return json.dumps({"format": self.version, **fields}, indent=indent).encode() + b"\n"

    def read[Stored](self, data: bytes, kind: type[Stored], name: str) -> Stored:
        try:
            fields = json.loads(data)
            version = fields.pop("format", 1)
            if version <= self.version:
                for migrate in self.migrations[version - 1 :]:
                    migrate(fields)
                return msgspec.convert(fields, kind, str_keys=True)
        except ValueError, TypeError, KeyError, AttributeError:
            raise self.error(f"{name}: is damaged. {self.remedy}") from None
        raise self.error(f"{name}: written by a newer tagbeam. Upgrade tagbeam.")
