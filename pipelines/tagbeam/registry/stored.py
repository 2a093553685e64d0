"""A registry's files as JSON, and the migrations from their earlier formats."""

import json
from typing import Any, TypeVar

import msgspec

from hmmcore.errors import TaggerError

FORMAT = 2

_Stored = TypeVar("_Stored")
_Fields = dict[str, Any]


class RegistryError(TaggerError):
    """A registry is busy or damaged, or does not hold what was asked for."""


def to_json(value: object, indent: int | None = None) -> bytes:
    # Python's json can escape a path that is not UTF-8, and msgspec's cannot.
    fields = msgspec.to_builtins(value, str_keys=True, order="deterministic")
    return json.dumps({"format": FORMAT, **fields}, indent=indent).encode() + b"\n"


def from_json(data: bytes, kind: type[_Stored], name: str) -> _Stored:
    try:
        fields = json.loads(data)
        version = fields.pop("format", 1)
        if version <= FORMAT:
            for migrate in _MIGRATIONS[version - 1 :]:
                migrate(fields)
            return msgspec.convert(fields, kind, str_keys=True)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise RegistryError(f"{name}: is damaged. Restore it from a backup.") from None
    raise RegistryError(f"{name}: written by a newer tagbeam. Upgrade tagbeam.")


def _from_format_1(fields: _Fields) -> None:
    """A ledger's records were lists. Each file had a `recipe`, a digest of the reading options."""

    def name(record: list[Any], names: str) -> _Fields:
        return dict(zip(names.split(), record, strict=True))

    for key, names in {
        "versions": "number folder checksum time accuracy words files parent",
        "accepted": "stamp recipe release digest words counts",
        "quarantine": "stamp digest reason",
    }.items():
        for each, record in fields.get(key, {}).items():
            fields[key][each] = name(record, names)
    if fields.get("totals"):
        fields["totals"] = name(fields["totals"], "recipe partitions counts")
    options = fields.get("made_with", fields).get("reading_options", {})
    for key in ("output_format", "confidence", "n_best"):  # These were never set in a registry.
        options.pop(key, None)
    column = options.get("tag_column")
    for counted in (fields.get("accepted", {}) | fields.get("inputs", {})).values():
        counted["counts_format"] = 1
        if column not in (None, "upos", "xpos", 4, 5):
            counted["release"] = ""  # These counts do not name their column, so read them again.


#: Item n turns the fields of any file of format n + 1 into those of the next.
_MIGRATIONS = [_from_format_1]
