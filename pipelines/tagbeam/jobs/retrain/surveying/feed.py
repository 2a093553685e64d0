"""Which untagged text a candidate is made of: all that was taken in, and tonight's files."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hmmcore.counts.untagged.language import Language
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.matching import InputFile, NoMatchError, match_inputs
from tagbeam.jobs.retrain.surveying.survey import Rejection
from tagbeam.registry.ledger import Feed, Held, digest_of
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
    """Lists the files once, since a rolling feed may change while the night runs.

    Args:
        may_be_empty: whether a folder may have no match. That may be a lost mount, so no file
            then counts as gone.
    """

    def __init__(
        self,
        registry: Writer,
        inputs: Sequence[str],
        options: ReadOptions,
        runner: Runner,
        may_be_empty: bool,
    ) -> None:
        self._registry, self._options, self._runner = registry, options, runner
        files, self._is_whole = dict[str, InputFile](), True
        for pattern in inputs:
            try:
                files |= {file.path: file for file in match_inputs(pattern)}
            except NoMatchError:
                if not may_be_empty or storage.folder_is_missing(_folder_of(pattern)):
                    raise
                _log.warning("%s: no file matches. The text that was taken in is kept.", pattern)
                self._is_whole = False
        stamps = storage.stamps([path for path in files if not registry.holds(path)])
        # A file that is read in another way holds other text.
        way = digest_of(options.format, options.encoding, options.field, options.separator)[:8]
        self._stamps = {path: f"{stamp} {way}" for path, stamp in stamps.items()}
        self._files = {files[path]: stamp for path, stamp in self._stamps.items()}

    def _is_as(self, path: str, stamp: str | None) -> bool:
        return self._stamps.get(path, None if self._is_whole else stamp) == stamp

    def noticed(self) -> Feed:
        """The registry's feed, without the stamps of files that are no longer as they were read."""
        feed = self._registry.ledger.feed
        same = {path: stamp for path, stamp in feed.stamps.items() if self._is_as(path, stamp)}
        return replace(feed, stamps=same, gone=feed.gone + len(feed.stamps) - len(same))

    def remaining(self) -> Feed:
        """The registry's feed anew, from the files that are still as they were read."""
        same = self.noticed().stamps
        files = {file: stamp for file, stamp in self._files.items() if file.path in same}
        return self._read(Intake(Feed()), files, None).feed

    def intake(self, language: Language, *, force: bool) -> Intake:
        ledger = self._registry.ledger
        held = {p: it for p, it in ledger.feed_quarantine.items() if self._is_as(p, it.stamp)}
        found, wanted = Intake(ledger.feed, quarantine={} if force else held), {}
        for file, stamp in self._files.items():
            if found.feed.stamps.get(file.path) == stamp:
                found.reused.append(file.path)
            elif file.path not in found.quarantine:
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
        known = {name.rpartition("-")[2] for name in found.feed.counts}
        shards = [shard for shard in shards if not known.issuperset(shard.digests)]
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


def _folder_of(pattern: str) -> str:
    return storage.split_pattern(pattern)[0] or os.curdir
