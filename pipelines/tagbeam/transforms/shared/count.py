"""Counting a corpus, with memory that follows its vocabulary.

The counts of each word's neighbours are the large ones. They are merged in partitions by word, and
come together only after each partition has dropped those that the model cannot keep.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from hmmcore.counts.condensing import condense
from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import BUCKETS, Counts
from hmmcore.counts.foreign_tags import check_one_tag_set
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.errors import SettingsError
from hmmcore.splitting.rough import rough_batches, size_of
from hmmcore.text.batch import Batch
from hmmcore.text.lists import tagged_batch_of
from tagbeam.transforms.shared import metrics

PARTITIONS = 8
FLUSH_ENTRIES = 4_000_000
_BATCH_SIZE = 100_000


class MergeCounts(beam.CombineFn):
    """Add up `Counts`, of tagged or untagged text.

    An accumulator is a running total followed by the parts that are waiting. They are merged in
    once they are as large as the total, so that many small parts do not each copy it.
    """

    def create_accumulator(self) -> list[Counts]:
        return []

    def add_input(self, parts: list[Counts], counts: Counts) -> list[Counts]:
        parts.append(counts)
        waiting = sum(part.entries for part in parts[1:])
        return self.compact(parts) if waiting >= parts[0].entries else parts

    def merge_accumulators(self, accumulators: Iterable[list[Counts]]) -> list[Counts]:
        merged: list[Counts] = []
        for parts in accumulators:
            for counts in parts:
                merged = self.add_input(merged, counts)
        return merged

    def compact(self, parts: list[Counts]) -> list[Counts]:
        return parts if len(parts) == 1 else [Counts.merge(parts)]

    def extract_output(self, parts: list[Counts]) -> Counts:
        return self.compact(parts)[0]


class BoundedCounter:
    """Gives up its counts whenever they have grown large."""

    def __init__(self, untagged: bool = False, most_entries: int = FLUSH_ENTRIES) -> None:
        self._kind = UntaggedCounter if untagged else Counter
        # A frame is small, and a counter that has met more of them passes more over.
        self._counter, self._most_entries = self._kind(), most_entries * (4 if untagged else 1)

    def add(self, batch: Batch) -> list[Counts]:
        full = [self.take()] if self._counter.entries >= self._most_entries else []
        self._counter.add(batch)
        if self._kind is Counter:
            metrics.WORDS.inc(batch.word_count)
            metrics.SENTENCES.inc(batch.sentence_count)
        return full

    def take(self) -> Counts:
        counts, self._counter = self._counter.counts(), self._kind()
        return counts


class _Count(beam.DoFn):
    """One counter for a whole bundle."""

    def __init__(self, partitions: int, flush_entries: int, untagged: bool) -> None:
        self._partitions, self._flush_entries, self._untagged = partitions, flush_entries, untagged

    def start_bundle(self) -> None:
        self._counter = BoundedCounter(self._untagged, self._flush_entries)
        self._waiting: list[Any] = []
        self._size = 0

    def process(self, element: Any) -> Iterable[tuple[int, Counts]]:
        if isinstance(element, Batch):
            return self._parted(self._counter.add(element))
        self._waiting.append(element)
        self._size += size_of(element)
        return self._parted(self._add_waiting()) if self._size >= _BATCH_SIZE else ()

    def finish_bundle(self) -> Iterator[Any]:
        rest = [*self._add_waiting(), self._counter.take()]
        return map(GlobalWindows.windowed_value, self._parted(rest))

    def _add_waiting(self) -> list[Counts]:
        waiting, self._waiting, self._size = self._waiting, [], 0
        if not waiting:
            return []
        batches = rough_batches(waiting) if self._untagged else [tagged_batch_of(waiting)]
        return [counts for batch in batches for counts in self._counter.add(batch)]

    def _parted(self, full: list[Counts]) -> Iterator[tuple[int, Counts]]:
        return (part for counts in full for part in enumerate(counts.partition(self._partitions)))


@dataclass(eq=False)
class CountPartitions(beam.PTransform):
    """From `Batch` elements, or sentences of (word, tag), to (number, `Counts`) per partition.

    Nothing has been dropped yet, so these can still be merged with the counts of other text.

    Attributes:
        untagged: whether the elements are untagged instead: batches, texts or lists of words.
    """

    partitions: int = PARTITIONS
    flush_entries: int = FLUSH_ENTRIES
    untagged: bool = False

    def __post_init__(self) -> None:
        if self.partitions < 1:
            raise SettingsError(f"there are {self.partitions} partitions. Ask for at least 1.")

    def expand(self, corpus: beam.PCollection) -> beam.PCollection:
        if not corpus.windowing.is_default():
            corpus |= "OneWindow" >> beam.WindowInto(GlobalWindows())
        count = _Count(min(self.partitions, BUCKETS), self.flush_entries, self.untagged)
        return corpus | "Count" >> beam.ParDo(count) | "Merge" >> beam.CombinePerKey(MergeCounts())


class GatherCounts(beam.PTransform):
    """From fully merged partitions to the one `Counts` that estimation needs."""

    def expand(self, partitions: beam.PCollection) -> beam.PCollection:
        return (
            partitions
            | beam.Values()
            | "Condense" >> beam.Map(condense)
            # The parts share no words, so merging some of them first would only repeat work.
            | beam.combiners.ToList()
            | "Merge" >> beam.Map(_merge_corpus)
        )


def _merge_corpus(parts: list[Counts]) -> Counts:
    counts = Counts.merge(parts)
    check_one_tag_set(counts.sources)
    return counts
