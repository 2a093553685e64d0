"""The counts file: `Counts` that can be merged with those of later text."""

import dataclasses
from typing import Any

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.table import CONTEXTS, COUNTED, Table
from hmmcore.files.container import Container
from hmmcore.kernels.vocabulary import END

# Raise the version whenever counting or partitioning changes. Registries then count again.
FORMAT = Container("counts", 1, "Count its text again.")
_SHAPES = {shape.name: shape for shape in COUNTED}


def pack_counts(counts: Counts) -> bytes:
    """Equal bytes for counts that were gathered in the same way from the same text."""
    fields = {field.name: getattr(counts, field.name) for field in dataclasses.fields(counts)}
    del fields["sources"]
    fields["words"] = np.frombuffer(counts.words, np.uint8)
    fields["tables"] = {s.name: _pack_table(table) for s, table in sorted(counts.tables.items())}
    return FORMAT.pack(fields)


def unpack_counts(data: bytes, name: str) -> Counts:
    fields = FORMAT.unpack(data, name)
    try:
        fields["words"] = fields["words"].tobytes()
        fields["tags"] = tuple(fields["tags"])
        fields["tables"] = {
            _SHAPES[n]: _unpack_table(*each) for n, each in fields["tables"].items()
        }
        counts = Counts(**fields)
        _check(counts)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise FORMAT.inconsistent(name, error) from None
    return counts


def _pack_table(table: Table) -> list[Any]:
    """Steps between sorted keys, and narrow values, compress to less and do it sooner."""
    fits = not len(table.values) or table.values.max() < 2**31
    return [np.diff(table.keys, prepend=0), table.values.astype(np.int32) if fits else table.values]


def _unpack_table(steps: Any, values: Any) -> Table:
    if steps.dtype != np.int64 or values.dtype.kind != "i" or {steps.ndim, values.ndim} != {1}:
        raise ValueError("a table is not two lists of integers")
    if len(steps) != len(values) or steps[1:].min(initial=1) < 1 or values.min(initial=1) < 1:
        raise ValueError("a table is not positive counts in the order of their keys")
    return Table(np.cumsum(steps, out=steps), values.astype(np.int64))


def _check(counts: Counts) -> None:
    if counts.words and counts.words[-1] != END:
        raise ValueError("the last word is cut off")
    if not all(isinstance(tag, str) for tag in counts.tags):
        raise ValueError("a tag is not a name")
    sizes = (counts.sentences, counts.untagged, *counts.columns.values())
    if any(type(size) is not int or size < 0 for size in sizes):
        raise ValueError("the corpus is not described")
    contexts = counts.table(CONTEXTS)
    if len(contexts.keys):
        first, last = contexts.where(np.array([0, -1])).row
        if first < 0 or last >= counts.word_count or contexts.tag.max() >= len(counts.tags):
            raise ValueError("a word or a tag is out of range")
