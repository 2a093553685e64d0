"""Which untagged text a candidate is made of: all that was taken in, and tonight's files."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hmmcore.counts.untagged.language import Language
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.matching import InputFile, NoMatchError, match_inputs
from tagbeam.jobs.retrain.surveying.survey import Rejection
from tagbeam.registry.ledger import Feed, Held
from tagbeam.registry.store import Writer
from tagbeam.runner.runner import Runner
from tagbeam.transforms.steps.store_untagged import ShardCounts, StoreUntagged
from tagbeam.work.shards import plan_shards

_FOREIGN = "few of its words are the holdout's, so it seems to be in another language"

_log = logging.getLogger(__name__)


@dataclass
class Intake:
    """What a night found of the feed.

    Attributes:
        feed: the candidate's.
        taken: by path, the stamps of tonight's files in that.
        quarantine: what remains of the registry's, and what was held back tonight.
        left_out: files that every night will look at again.
    """

    feed: Feed
    taken: dict[str, str] = field(default_factory=dict)
    quarantine: dict[str, Held] = field(default_factory=dict)
    left_out: list[Rejection] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)


class FeedReader:
    """Lists the files once, since a rolling feed may change while the night runs."""

    def __init__(
        self, registry: Writer, inputs: Sequence[str], options: ReadOptions, runner: Runner
    ) -> None:
        self._registry, self._options, self._runner = registry, options, runner
        files = {file.path: file for each in inputs for file in self._matching(each)}
        stamps = storage.stamps([path for path in files if not registry.holds(path)])
        self._files = {file: stamps[path] for path, file in files.items() if path in stamps}
        self._stamps = stamps

    def _matching(self, pattern: str) -> list[InputFile]:
        try:
            return match_inputs(pattern)
        except NoMatchError:
            if not self._registry.ledger.feed.counts:
                raise
            _log.warning("%s: no file matches. The text that was taken in is kept.", pattern)
            return []

    def noticed(self) -> Feed:
        """The registry's feed, without the stamps of files that are no longer as they were read."""
        feed = self._registry.ledger.feed
        same = {
            path: stamp for path, stamp in feed.stamps.items() if self._stamps.get(path) == stamp
        }
        return replace(feed, stamps=same, gone=feed.gone + len(feed.stamps) - len(same))

    def remaining(self) -> Feed:
        """The registry's feed anew, from the files that are still as they were read."""
        same = self.noticed().stamps
        files = {file: stamp for file, stamp in self._files.items() if file.path in same}
        return self._read(Intake(Feed()), files, None).feed

    def intake(self, language: Language, *, force: bool) -> Intake:
        found, wanted = Intake(self._registry.ledger.feed), {}
        for file, stamp in self._files.items():
            held = self._registry.ledger.feed_quarantine.get(file.path)
            if found.feed.stamps.get(file.path) == stamp:
                found.reused.append(file.path)
            elif held and held.stamp == stamp and not force:
                found.quarantine[file.path] = held
            else:
                wanted[file] = stamp
        return self._read(found, wanted, None if force else language)

    def _read(
        self, found: Intake, files: dict[InputFile, str], language: Language | None
    ) -> Intake:
        """A file that fails has no counts in a shard of others, and its own shards are dropped."""
        prefix, stamps = f"counts/{self._registry.run}-", self._stamps
        shards, problems = self._count(list(files), prefix, language)
        foreign = {path for shard in shards for path in shard.foreign} - problems.keys()
        found.quarantine |= {path: Held(stamps[path], None, _FOREIGN) for path in sorted(foreign)}
        there = storage.stamps(list(problems))  # The others have rolled out of the feed.
        found.left_out = [Rejection(path, "unreadable", problems[path]) for path in there]
        failed = foreign | problems.keys()
        shards = [shard for shard in shards if failed.isdisjoint(shard.words)]
        found.taken = dict(sorted((path, stamps[path]) for shard in shards for path in shard.words))
        counts = {prefix + digest for shard in shards for digest in shard.digests}
        found.feed = Feed(
            found.feed.stamps | found.taken,
            sorted(counts.union(found.feed.counts)),
            found.feed.words + sum(sum(shard.words.values()) for shard in shards),
            found.feed.gone,
        )
        return found

    def _count(
        self, files: list[InputFile], prefix: str, language: Language | None
    ) -> tuple[list[ShardCounts], dict[str, str]]:
        """The shards, and by path why some files cannot be read."""
        if not files:
            return [], {}
        registry, shards = self._registry, plan_shards(files, self._options, None, WriteOptions())
        registry.make_folders("counts")
        step = StoreUntagged(shards, self._options, registry.path(prefix), language)
        found = self._runner.collect(lambda p: p | step, ShardCounts, registry.path("scratch"))
        return found, {path: why for each in found for path, why in each.problems.items()}
