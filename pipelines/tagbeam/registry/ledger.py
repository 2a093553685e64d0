"""What a registry remembers between runs."""

import dataclasses
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Counted(NamedTuple):
    """One state of one corpus file.

    Attributes:
        stamp: the store's mark of that state, from `storage.stamps`.
        recipe: a digest of the reading options and the counts' format. Only equal ones add up.
        release: the version of tagbeam that read it.
        digest: of its counts, which tells a real change from a new copy of the same text.
        counts: the files that hold them.
    """

    stamp: str
    recipe: str
    release: str
    digest: str
    words: int
    counts: list[str]


class Held(NamedTuple):
    """A change in quarantine. One with no stamp and no digest is a deletion."""

    stamp: str | None
    digest: str | None
    reason: str

    @staticmethod
    def of(counted: Counted | None, reason: str) -> "Held":
        return Held(counted.stamp, counted.digest, reason) if counted else Held(None, None, reason)


class Version(NamedTuple):
    """`accuracy` is on the holdout of its own day. `parent` is the version that it replaced."""

    number: int
    folder: str
    checksum: str
    time: str
    accuracy: float
    words: int
    files: int
    parent: int | None

    @property
    def model(self) -> str:
        return f"{self.folder}/model.hmm"

    @property
    def manifest(self) -> str:
        return f"{self.folder}/manifest.json"


class Totals(NamedTuple):
    """A file for each partition of the sum of the `counts` files. It only saves time."""

    recipe: str
    partitions: list[str]
    counts: list[str]


@dataclass
class Ledger:
    """The state of a registry.

    Attributes:
        last_number: the highest version number given out. None is used twice.
        made_with: the settings, reading options and release behind the current version.
        accepted: by path, the files that the current version is made of.
        retired: counts files that only other versions use, kept for a rollback.
        rivals: the versions that a candidate must match, with their accuracy where it is known.
        holdout: a digest of what those accuracies were measured on.
    """

    current: int | None = None
    last_number: int = 0
    versions: dict[int, Version] = field(default_factory=dict)
    made_with: dict[str, Any] = field(default_factory=dict)
    accepted: dict[str, Counted] = field(default_factory=dict)
    quarantine: dict[str, Held] = field(default_factory=dict)
    totals: Totals | None = None
    retired: list[str] = field(default_factory=list)
    rivals: dict[int, float | None] = field(default_factory=dict)
    holdout: str = ""

    @property
    def best(self) -> int | None:
        """The rival with the highest accuracy, and the latest of equals."""
        return max(self.rivals, key=lambda n: (self.rivals[n] or 0, n), default=None)

    def accept(self, files: dict[str, Counted]) -> None:
        before = {*self.retired, *counts_of(self.accepted)}
        self.accepted, self.retired = files, sorted(before.difference(counts_of(files)))

    def files_in_use(self) -> set[str]:
        names = {*self.retired, *counts_of(self.accepted)}
        for version in self.versions.values():
            names |= {version.model, version.manifest}
        if self.totals:
            names.update(self.totals.partitions, self.totals.counts)
        return names

    def to_bytes(self) -> bytes:
        fields = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        return json.dumps(fields, sort_keys=True).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Ledger":
        ledger = cls(**json.loads(data))
        ledger.versions = {int(n): Version(*each) for n, each in ledger.versions.items()}
        ledger.accepted = {path: Counted(*each) for path, each in ledger.accepted.items()}
        ledger.quarantine = {path: Held(*each) for path, each in ledger.quarantine.items()}
        ledger.totals = Totals(*ledger.totals) if ledger.totals else None
        ledger.rivals = {int(n): accuracy for n, accuracy in ledger.rivals.items()}
        return ledger


def counts_of(files: dict[str, Counted]) -> list[str]:
    return [name for counted in files.values() for name in counted.counts]


def differing(old: dict[str, Counted], new: dict[str, Counted]) -> list[str]:
    """The paths that were added, edited or deleted. A file that was only read anew is not."""
    return sorted(
        path
        for path in old.keys() | new.keys()
        if path not in old
        or path not in new
        or (old[path].digest != new[path].digest and old[path].stamp != new[path].stamp)
    )
