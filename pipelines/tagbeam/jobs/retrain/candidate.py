"""The pipeline from stored counts to a model: changes + old totals -> new totals -> artifact."""

import collections

import apache_beam as beam

from hmmcore.counts.counts import BUCKETS
from hmmcore.estimation.estimate import estimate
from hmmcore.settings import Settings
from tagbeam.models import save_model
from tagbeam.registry.ledger import Counted, Feed, Totals, counts_of, samples_of
from tagbeam.registry.store import Writer
from tagbeam.runner.runner import Runner
from tagbeam.transforms.shared.count import GatherCounts
from tagbeam.transforms.steps.recount import UpdateSample, UpdateTotals

# Distinct events grow about as the root of the text, and so does the number of partitions.
_WORDS_IN_ONE_PARTITION = 500_000


def build_candidate(
    registry: Writer,
    files: dict[str, Counted],
    feed: Feed,
    settings: Settings,
    runner: Runner,
    to: str,
) -> tuple[Totals, Totals | None]:
    """Write the model of these files and the feed as `to`, and return the totals of each."""
    counts, old = counts_of(files), registry.ledger.totals
    partitions = _partitions(sum(counted.words for counted in files.values()))
    if old is None or set(old.counts).isdisjoint(counts) or len(old.partitions) < partitions:
        old = Totals([], [])
    stem = registry.new_stem("totals")
    names = [f"{stem}-{n}" for n in range(len(old.partitions) or partitions)]
    now, before = collections.Counter(counts), collections.Counter(old.counts)
    lists = old.partitions, names, (now - before).elements(), (before - now).elements()
    update = UpdateTotals(*([registry.path(name) for name in each] for each in lists))
    feed_totals, feed_update = _feed_update(registry, feed)
    registry.make_folders("totals", to.rpartition("/")[0])
    samples = sorted(samples_of(files))
    sample = f"{stem}-sample" if samples else None
    # Nothing can be taken out of a sample, so after a removal all the files' own are merged anew.
    sources, now, before = samples, collections.Counter(samples), collections.Counter(old.samples)
    if old.sample and before <= now:
        sources = [old.sample, *(now - before).elements()]

    def build(pipeline: beam.Pipeline) -> None:
        parts = [pipeline | update]
        if feed.counts:
            parts.append(pipeline | "Untagged" >> feed_update)
        if sample:
            paths = list(map(registry.path, sources))
            parts.append(pipeline | UpdateSample(paths, registry.path(sample)))
        counts = parts | beam.Flatten() | GatherCounts()
        model = counts | "Estimate" >> beam.Map(estimate, settings)
        _ = model | "Save" >> beam.Map(save_model, registry.path(to))

    runner.run(build)
    return Totals(names, counts, sample, samples), feed_totals if feed.counts else None


def _feed_update(registry: Writer, feed: Feed) -> tuple[Totals, UpdateTotals]:
    """Nothing can be taken out of these totals, so after a removal all is merged anew."""
    old = registry.ledger.feed_totals
    if old is None or not set(old.counts) <= set(feed.counts):
        old = Totals([], [])
    stem = registry.new_stem("totals")
    names = [f"{stem}-{n}" for n in range(_partitions(feed.words // 16))]
    kept, added = old.partitions, sorted(set(feed.counts) - set(old.counts))
    if len(kept) != len(names):
        kept, added = [], kept + added
    paths = ([registry.path(name) for name in each] for each in (kept, names, added))
    return Totals(names, feed.counts), UpdateTotals(*paths, removed=(), untagged=True)


def _partitions(words: int) -> int:
    """A power of two, so it seldom changes: that means summing every file's counts again."""
    count = 1
    while count < BUCKETS and words > _WORDS_IN_ONE_PARTITION * count * count:
        count *= 2
    return count
