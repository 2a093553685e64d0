"""Which files a candidate is made of: what is reused, what is read, and what is left out."""

import collections
import dataclasses
import hashlib
from dataclasses import dataclass, field
from importlib import metadata
from typing import Literal, NamedTuple

import hmmcore.stored_counts
from hmmcore.errors import ArtifactError
from hmmcore.formats import ReadOptions
from tagbeam import storage
from tagbeam.inputs import InputFile
from tagbeam.jobs.runner import Runner
from tagbeam.registry.ledger import Counted, Held
from tagbeam.registry.store import Writer
from tagbeam.shards import plan_shards
from tagbeam.transforms.recount import PieceCounts, StoreCounts, load_counts

RELEASE = next((each.version for each in metadata.distributions(name="tagbeam")), "not installed")
# Fixed, so that a file is always cut alike and the same text has the same digest.
SHARD_SIZE = 32 << 20


class Rejection(NamedTuple):
    path: str
    kind: Literal["unreadable", "quarantined"]
    reason: str


@dataclass
class Survey:
    """`files` are the candidate's. `quarantine` is what remains of the registry's."""

    recipe: str
    files: dict[str, Counted] = field(default_factory=dict)
    quarantine: dict[str, Held] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)


def digest_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def take_survey(
    registry: Writer,
    corpus: list[InputFile],
    options: ReadOptions,
    runner: Runner,
    *,
    force: bool,
    verify: bool,
) -> Survey:
    """Count what is new. With `verify`, stored counts are reused only if they load."""
    found = Survey(digest_of(dataclasses.asdict(options), hmmcore.stored_counts.FORMAT.version))
    usable = {
        path: counted
        for path, counted in registry.ledger.accepted.items()
        if counted.recipe == found.recipe and (not verify or _loads(registry, counted))
    }
    quarantine = {} if force else registry.ledger.quarantine
    matched = {file.path for file in corpus}
    stamps = storage.stamps([file.path for file in corpus])

    wanted = []
    for file in corpus:
        stamp, old, held = stamps.get(file.path), usable.get(file.path), quarantine.get(file.path)
        if stamp is None:
            found.unreadable[file.path] = f"{file.name}: is gone, or is a broken link."
        elif held and held.stamp == stamp:
            found.quarantine[file.path] = held
        elif old and (old.stamp, old.release) == (stamp, RELEASE):
            found.files[file.path] = old
            found.reused.append(file.path)
        else:
            wanted.append(file)

    for path, counted in _count(registry, wanted, stamps, options, runner, found).items():
        old, held = usable.get(path), quarantine.get(path)
        if held and held.digest == counted.digest:
            found.quarantine[path] = held._replace(stamp=counted.stamp)
        elif old and old.digest == counted.digest:
            found.files[path] = counted._replace(counts=old.counts)
        else:
            found.files[path] = counted

    for path, held in quarantine.items():
        is_deletion = held.stamp is None and path not in matched and path in usable
        if is_deletion or (held.stamp and path in found.unreadable):
            found.quarantine[path] = held
    for path in (*found.quarantine, *found.unreadable):
        if path in usable:
            found.files[path] = usable[path]
    return found


def _loads(registry: Writer, counted: Counted) -> bool:
    try:
        for name in counted.counts:
            load_counts(registry.path(name))
    except ArtifactError:
        return False
    return True


def _count(
    registry: Writer,
    files: list[InputFile],
    stamps: dict[str, str],
    options: ReadOptions,
    runner: Runner,
    found: Survey,
) -> dict[str, Counted]:
    """The files that could be read whole. All are noted in `found`."""
    if not files:
        return {}
    prefix = f"counts/{registry.run}-"
    registry.make_folders("counts")
    store = StoreCounts(plan_shards(files, options, SHARD_SIZE), options, registry.path(prefix))
    pieces: dict[str, list[PieceCounts]] = collections.defaultdict(list)
    for piece in sorted(runner.collect(lambda p: p | store, PieceCounts, registry.path("scratch"))):
        pieces[piece.path].append(piece)

    counted = {}
    stamps_now = storage.stamps(list(pieces))
    for path, parts in pieces.items():
        problem = next((part.problem for part in parts if part.problem), None)
        if stamps_now.get(path) != stamps[path]:
            problem = f"{path}: changed while it was read. The next run will read it again."
        if problem:
            found.unreadable[path] = problem
            continue
        found.read.append(path)
        digests = [digest for part in parts for digest in part.digests]
        counted[path] = Counted(
            stamps[path],
            found.recipe,
            RELEASE,
            digest_of(digests),
            sum(part.words for part in parts),
            [prefix + digest for digest in digests],
        )
    return counted
