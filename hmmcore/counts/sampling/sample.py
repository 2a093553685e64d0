"""The sentences with the smallest hashes. Such samples merge in any order, as counts do."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.counts.sampling.analyses import NO_KEY
from hmmcore.counts.sampling.records import check_records, records_of
from hmmcore.kernels.compiled import I32, I64
from hmmcore.kernels.vocabulary import END, select
from hmmcore.text.batch import Batch

#: A sample ends with the sentence that brings its text to this many bytes. Loose sentences have as
#: many again, so that they cannot crowd out what teaches splitting.
MOST_BYTES = 1_500_000
_ANY_HASH = 2**63 - 1


class Sample(NamedTuple):
    """Different sentences, by rising hash.

    Attributes:
        records: packed.
        sizes: what each counts towards MOST_BYTES.
    """

    records: bytes = b""
    hashes: I64 = np.empty(0, np.int64)
    sizes: I32 = np.empty(0, np.int32)

    @classmethod
    def merged(cls, parts: Iterable[Sample]) -> Sample:
        """The parts may be in any order inside, and of any size."""
        some = [part for part in parts if part.records]
        if not some:
            return cls()
        hashes, order = np.unique(np.concatenate([p.hashes for p in some]), return_index=True)
        sizes = np.concatenate([part.sizes for part in some])[order]
        kept = np.concatenate(
            [np.cumsum(each) - each < MOST_BYTES for each in _halves(hashes, sizes)]
        )
        records = b"".join(part.records for part in some)
        if not np.array_equal(order[kept], np.arange(records.count(END))):
            (records,) = select(records, [order[kept]])
        return cls(records, hashes[kept], sizes[kept])

    def check(self) -> None:
        check_records(self.records)
        shapes = {self.hashes.shape, self.sizes.shape}
        if shapes != {(self.records.count(END),)} or self.hashes.dtype != np.int64:
            raise ValueError("its sentences and their hashes disagree")


def _halves(hashes: I64, values: NDArray[Any]) -> list[NDArray[Any]]:
    """Those of loose sentences, which have the hashes below 0, and those of running text."""
    return np.split(values, [hashes.searchsorted(0)])


class Sampler:
    """Samples batches. Once it is full, most sentences cost only their hash."""

    def __init__(self) -> None:
        self._sample, self._most_hashes = Sample(), np.full(2, _ANY_HASH)
        self._pending: list[Sample] = []
        self._pending_size = 0

    def add(self, batch: Batch, keys: I64) -> None:
        """Text adds nothing unless it shows how its words were written, or has their `keys`."""
        if batch.heads is None and not (batch.layers and (keys != NO_KEY).any()):
            return
        found = Sample(*records_of(batch, keys, self._most_hashes))
        have = self._sample.hashes
        if (have.searchsorted(found.hashes) == have.searchsorted(found.hashes, "right")).any():
            self._pending.append(found)
            self._pending_size += len(found.records)
        if self._pending_size > MOST_BYTES:
            self.sample()

    def sample(self) -> Sample:
        self._sample = Sample.merged([self._sample, *self._pending])
        self._pending, self._pending_size = [], 0
        _, hashes, sizes = self._sample
        for half, (own, its_sizes) in enumerate(
            zip(_halves(hashes, hashes), _halves(hashes, sizes), strict=True)
        ):
            if its_sizes.sum() >= MOST_BYTES:
                self._most_hashes[half] = own[-1]
        return self._sample
