"""The files of `Counts` that can be merged with those of later text. Each holds some fields."""

from typing import Any

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.sampling.analyses import Analyses
from hmmcore.counts.sampling.sample import Sample
from hmmcore.counts.sampling.surroundings import Surroundings
from hmmcore.counts.table import CONTEXTS, COUNTED, Table
from hmmcore.files.container import Container
from hmmcore.files.schema import (
    ARRAY,
    COMPRESSED,
    INT,
    RISING,
    TEXT,
    Kind,
    map_of,
    record,
    tuple_of,
)
from hmmcore.kernels.vocabulary import END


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


_SHAPES = {shape.name: shape for shape in COUNTED}
_COUNTS = record(
    Counts,
    words=COMPRESSED,
    tags=tuple_of(TEXT),
    tables=Kind(
        lambda tables: {shape.name: _pack_table(table) for shape, table in sorted(tables.items())},
        lambda tables: {_SHAPES[name]: _unpack_table(*each) for name, each in tables.items()},
    ),
    sentences=INT,
    untagged=INT,
    columns=map_of(INT),
)
# A change to counting or partitioning needs a new version. Registries then count again.
FORMAT = Container("counts", "Count its text again.", _COUNTS, migrations=())
SAMPLE_FORMAT = Container(
    "sample",
    "Read its text again.",
    record(
        Counts,
        sample=record(Sample, records=COMPRESSED, hashes=ARRAY, sizes=ARRAY),
        analyses=record(Analyses, records=COMPRESSED, counts=ARRAY),
    ),
)
# The text may be gone, so these are never counted again.
UNTAGGED_FORMAT = Container(
    "surroundings",
    "Restore it from a backup, or start afresh: run once with --forget-deleted and no --untagged.",
    record(Counts, surroundings=record(Surroundings, words=COMPRESSED, keys=RISING)),
)


def pack_counts(counts: Counts) -> bytes:
    """Equal bytes for counts that were gathered in the same way from the same text."""
    return FORMAT.write(counts)


def unpack_counts(data: bytes, name: str) -> Counts:
    return FORMAT.read(data, name, _checked)


def unpack_sample(data: bytes, name: str) -> Counts:
    """Counts that have only their sample and their analyses."""
    return SAMPLE_FORMAT.read(data, name, _checked_sample)


def pack_untagged(counts: Counts) -> bytes:
    return UNTAGGED_FORMAT.write(counts)


def unpack_untagged(data: bytes, name: str) -> Counts:
    """Counts that have only their surroundings."""
    return UNTAGGED_FORMAT.read(data, name, _checked_untagged)


def _checked_untagged(counts: Counts) -> Counts:
    counts.surroundings.check()
    return counts


def _checked_sample(counts: Counts) -> Counts:
    counts.sample.check()
    counts.analyses.check()
    return counts


def _checked(counts: Counts) -> Counts:
    if counts.words and counts.words[-1] != END:
        raise ValueError("the last word is cut off")
    if min(counts.sentences, counts.untagged, *counts.columns.values()) < 0:
        raise ValueError("the corpus is not described")
    contexts = counts.table(CONTEXTS)
    if len(contexts.keys):
        first, last = contexts.where(np.array([0, -1])).row
        if first < 0 or last >= counts.word_count or contexts.tag.max() >= len(counts.tags):
            raise ValueError("a word or a tag is out of range")
    return counts
