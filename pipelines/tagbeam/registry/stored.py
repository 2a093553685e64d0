"""A registry's files as JSON, and the migrations from their earlier formats."""

import re
from typing import Any

from hmmcore.errors import TaggerError
from tagbeam.storage.versioned import JsonFormat

_Fields = dict[str, Any]
_PLAIN = re.compile(r"(?i)\.pos(\.gz|\.bz2|\.zst)?$")


class RegistryError(TaggerError):
    """A registry is busy or damaged, or does not hold what was asked for."""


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
    for path, counted in (fields.get("accepted", {}) | fields.get("inputs", {})).items():
        counted["counts_format"] = 1
        if column not in (None, "upos", "xpos", 4, 5):
            counted["release"] = ""  # These counts do not name their column, so read them again.
        if options.get("format") != "wordtag" and (
            options.get("format") or not _PLAIN.search(path)
        ):
            counted["release"] = ""  # Its sentences were not sampled, nor its layers counted.


FORMAT = JsonFormat(RegistryError, "Restore it from a backup.", (_from_format_1,))
