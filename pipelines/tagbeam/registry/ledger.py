"""What a registry remembers between runs."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


def digest_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Counted:
    """One state of one corpus file, read with the registry's options.

    Attributes:
        stamp: the store's mark of that state, from `storage.stamps`.
        release: the version of tagbeam that read it.
        digest: of its counts. This is what a file is known by, wherever it is moved.
        counts: the files that hold them.
        counts_format: the version of those.
        holdout: the digest of the holdout's sentences that were last looked for in it.
        shared: the numbers of those that it has.
        samples, spacing: the files that hold its sampled sentences, and their digest. That is None
            if it was read before samples were taken.
    """

    stamp: str
    release: str
    digest: str
    words: int
    counts: list[str]
    counts_format: int
    holdout: str = ""
    shared: list[int] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    spacing: str | None = None


@dataclass(frozen=True)
class Held:
    """A change in quarantine. One with no stamp and no digest is a deletion."""

    stamp: str | None
    digest: str | None
    reason: str
    spacing: str | None = None

    @staticmethod
    def of(counted: Counted | None, reason: str) -> Held:
        if counted is None:
            return Held(None, None, reason)
        return Held(counted.stamp, counted.digest, reason, counted.spacing)


def same_text(one: Counted | Held, other: Counted | Held) -> bool:
    """Whether two states would teach a model the same, as far as both were read."""
    spacings = {one.spacing, other.spacing} - {None}
    return one.digest == other.digest and len(spacings) < 2


@dataclass(frozen=True)
class Version:
    """A promoted model.

    Attributes:
        accuracy: on the holdout of its own day.
        parent: the version that it replaced.
        column: the model's, which later nights must keep. None if it was not recorded.
    """

    number: int
    folder: str
    checksum: str
    time: str
    accuracy: float
    words: int
    files: int
    parent: int | None
    column: str | None = None
    untagged_words: int = 0

    @property
    def model(self) -> str:
        return f"{self.folder}/model.hmm"

    @property
    def manifest(self) -> str:
        return f"{self.folder}/manifest.json"


@dataclass(frozen=True)
class Totals:
    """The sum of the `counts` by partition, and the `sample` of the `samples`, to save time."""

    partitions: list[str]
    counts: list[str]
    sample: str | None = None
    samples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Feed:
    """The untagged text that was taken in. It adds up, and outlasts its files.

    Attributes:
        stamps: by path, the state in which each file that is still there was read.
        counts: the files that hold it all.
        gone: how many files have since been deleted or have changed.
    """

    stamps: dict[str, str] = field(default_factory=dict)
    counts: list[str] = field(default_factory=list)
    words: int = 0
    gone: int = 0


@dataclass(frozen=True)
class MadeWith:
    """The release, and the fields of `Settings` and `ReadOptions` that it had."""

    tagbeam: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    reading_options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin(MadeWith):
    """What a rollback reads from a version's manifest."""

    inputs: dict[str, Counted] = field(default_factory=dict)
    feed: Feed = field(default_factory=Feed)


@dataclass
class Ledger:
    """The state of a registry.

    Attributes:
        last_number: the highest version number given out. None is used twice.
        made_with: what is behind the current version. Later nights use the same options.
        accepted: by path, the files that the current version is made of.
        feed, feed_quarantine, feed_totals: like `accepted` and the next two, for untagged text.
        retired: counts files that only other versions use, kept for a rollback.
        rivals: the versions that a candidate must match, with their accuracy where it is known.
        measures: for those, the score of each other layer and each step of splitting, if known.
        holdout: a digest of what those accuracies were measured on.
    """

    current: int | None = None
    last_number: int = 0
    versions: dict[int, Version] = field(default_factory=dict)
    made_with: MadeWith = field(default_factory=MadeWith)
    accepted: dict[str, Counted] = field(default_factory=dict)
    quarantine: dict[str, Held] = field(default_factory=dict)
    totals: Totals | None = None
    feed: Feed = field(default_factory=Feed)
    feed_quarantine: dict[str, Held] = field(default_factory=dict)
    feed_totals: Totals | None = None
    retired: list[str] = field(default_factory=list)
    rivals: dict[int, float | None] = field(default_factory=dict)
    measures: dict[int, dict[str, float]] = field(default_factory=dict)
    holdout: str = ""

    @property
    def best(self) -> int | None:
        """The rival with the highest accuracy, and the latest of equals."""
        return max(self.rivals, key=lambda n: (self.rivals[n] or 0, n), default=None)

    def accept(self, files: dict[str, Counted], feed: Feed) -> None:
        before = {*self.retired, *stored_of(self.accepted), *self.feed.counts}
        self.accepted, self.feed = files, feed
        self.retired = sorted(before.difference(stored_of(files), feed.counts))

    def files_in_use(self) -> set[str]:
        names = {*self.retired, *stored_of(self.accepted), *self.feed.counts}
        for version in self.versions.values():
            names |= {version.model, version.manifest}
        for totals in filter(None, [self.totals, self.feed_totals]):
            names.update(totals.partitions, totals.counts, totals.samples)
            names.update(filter(None, [totals.sample]))
        return names


def counts_of(files: dict[str, Counted]) -> list[str]:
    return [name for counted in files.values() for name in counted.counts]


def samples_of(files: dict[str, Counted]) -> list[str]:
    return [name for counted in files.values() for name in counted.samples]


def stored_of(files: dict[str, Counted]) -> list[str]:
    return counts_of(files) + samples_of(files)


def contents(*files: Mapping[str, Counted | Held]) -> Iterator[tuple[str, str | None]]:
    """Each path with its digest, for `moves`."""
    return ((path, each.digest) for some in files for path, each in some.items())


def differing(old: dict[str, Counted], new: dict[str, Counted]) -> list[str]:
    """The paths that were added, edited or deleted. A file that was only read anew is not."""
    return sorted(
        path
        for path in old.keys() | new.keys()
        if path not in old
        or path not in new
        or (not same_text(old[path], new[path]) and old[path].stamp != new[path].stamp)
    )
