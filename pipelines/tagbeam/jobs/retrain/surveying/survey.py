"""Which files a candidate is made of: what is reused, what is read, and what is left out."""

import collections
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import hmmcore.counts.stored
from hmmcore.counts.foreign_tags import TagCounts
from hmmcore.errors import ArtifactError
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.jobs.retrain.gate import Holdout
from tagbeam.jobs.retrain.options import RELEASE, Options
from tagbeam.jobs.retrain.surveying.reading import Reader, Reading, stored_counts
from tagbeam.jobs.retrain.surveying.screening import foreign_tags, leaks, was_copy
from tagbeam.registry.ledger import Counted, Held, contents, same_text
from tagbeam.registry.moves import moves, renamed
from tagbeam.transforms.steps.recount import load_sample


class Rejection(NamedTuple):
    path: str
    kind: Literal["unreadable", "holdout", "quarantined"]
    reason: str


@dataclass
class Survey:
    """What a night found, by path.

    Attributes:
        files: the candidate's.
        quarantine: what remains of the registry's, and what was held back tonight.
        left_out: files that every night will look at again.
        tainted: the current version's files that are copies from the holdout, gone or not.
        emptied: files that had words, and have none now.
    """

    files: dict[str, Counted] = field(default_factory=dict)
    quarantine: dict[str, Held] = field(default_factory=dict)
    left_out: dict[str, Rejection] = field(default_factory=dict)
    tainted: set[str] = field(default_factory=set)
    read: list[str] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)
    emptied: list[str] = field(default_factory=list)


class Surveyor:
    """Takes one survey. It changes the ledger only by following the files that have moved.

    Args:
        force: take in what is in quarantine, and hold nothing back for its tags.
        verify: reuse stored counts only if they load.
    """

    def __init__(self, reader: Reader, *, force: bool, verify: bool) -> None:
        self._reader, self._ledger, self._force = reader, reader.registry.ledger, force
        self._found = Survey()
        self._held = {} if force else self._ledger.quarantine
        self._usable = {}
        if Options.remembered(self._ledger.made_with).reading == reader.options:
            self._usable = {
                path: counted
                for path, counted in self._ledger.accepted.items()
                if counted.counts_format == hmmcore.counts.stored.FORMAT.version
                and (not verify or self._loads(counted))
            }

    def survey(self, corpus: list[InputFile], known: TagCounts, holdout: Holdout) -> Survey:
        """`known` has the tags of the current model, if there is one."""
        found, present = self._found, self._read(corpus)
        empty = {path for path, reading in present.items() if reading.is_empty}
        present = {path: reading for path, reading in present.items() if path not in empty}
        self._follow_moves(present)
        found.emptied = sorted(empty & self._ledger.accepted.keys())
        self._keep_held(present)
        self._leave_out_leaks(present, holdout)
        if not self._force:
            changed = {
                path: each for path, each in present.items() if self._has_changed(path, each)
            }
            for path, reason in foreign_tags(self._reader.registry, changed, known, holdout.tags):
                found.quarantine[path] = Held.of(present.pop(path).counted, reason)

        for path, reading in present.items():
            found.files[path] = reading.counted
            if path in self._usable and not self._has_changed(path, reading):
                old, new = self._usable[path], reading.counted
                samples = new.samples if old.spacing is None else old.samples
                found.files[path] = replace(new, counts=old.counts, samples=samples)
        for path in (*found.quarantine, *found.left_out):
            if path in self._usable and path not in found.tainted:
                found.files[path] = self._usable[path]
        return found

    def _read(self, corpus: list[InputFile]) -> dict[str, Reading]:
        """The files that can be read and are not in quarantine as they stand."""
        found, holdout = self._found, self._reader.holdout.digest
        stamps = storage.stamps([file.path for file in corpus])
        results: dict[str, Reading | str] = {}
        wanted, unchanged = {}, {}
        for file in corpus:
            path = file.path
            stamp, old, held = stamps.get(path), self._usable.get(path), self._held.get(path)
            if stamp is None:
                results[path] = f"{file.name}: is gone, or is a broken link."
            elif held and held.stamp == stamp:
                found.quarantine[path] = held
            elif not old or (old.stamp, old.release) != (stamp, RELEASE):
                wanted[file] = stamp
            else:
                unchanged[path], results[path] = old, Reading(old)
                if old.holdout != holdout:
                    wanted[file] = stamp
        searched = [file.path for file in wanted if file.path in unchanged]

        present = {}
        for path, result in (results | self._reader.read(wanted, searched)).items():
            if isinstance(result, str):
                found.left_out[path] = Rejection(path, "unreadable", result)
            elif old := unchanged.get(path):
                found.reused.append(path)
                counted = replace(old, holdout=holdout, shared=result.counted.shared)
                present[path] = replace(result, counted=counted)
            else:
                found.read.append(path)
                present[path] = result
        return present

    def _follow_moves(self, present: dict[str, Reading]) -> None:
        ledger, found = self._ledger, self._found
        counted = {path: reading.counted for path, reading in present.items()}
        now = [*contents(counted, found.quarantine), *dict.fromkeys(found.left_out).items()]
        moved = moves(contents(ledger.accepted, ledger.quarantine), now)
        ledger.accepted = renamed(ledger.accepted, moved)
        ledger.quarantine = renamed(ledger.quarantine, moved)
        self._usable, self._held = renamed(self._usable, moved), renamed(self._held, moved)

    def _keep_held(self, present: dict[str, Reading]) -> None:
        """A change stays in quarantine under any name, and a deletion until the file is back."""
        found = self._found
        by_content = collections.defaultdict(list)
        for held in self._held.values():
            by_content[held.digest].append(held)
        for path, held in self._held.items():
            is_gone = path not in present and path not in found.left_out and path in self._usable
            if (path in found.left_out) if held.stamp else is_gone:
                found.quarantine[path] = held
        for path, reading in list(present.items()):
            alike = by_content[reading.counted.digest]
            reasons = [held.reason for held in alike if same_text(held, reading.counted)]
            if reasons and self._has_changed(path, reading):
                found.quarantine[path] = Held.of(present.pop(path).counted, reasons[-1])

    def _leave_out_leaks(self, present: dict[str, Reading], holdout: Holdout) -> None:
        """Old counts that leak stay, unless they are a copy's: dropping others would do harm."""
        found, registry = self._found, self._reader.registry
        same = {path for path, each in present.items() if not self._has_changed(path, each)}
        unchecked = {p: c for p, c in self._usable.items() if c.holdout != holdout.sentences.digest}
        found.tainted = {
            path
            for path, old in unchecked.items()
            if (present[path].is_copy if path in same else was_copy(registry, old, holdout))
        }
        for path in found.tainted & found.quarantine.keys():
            if not found.quarantine[path].stamp:
                del found.quarantine[path]
        cleared = same.intersection(self._usable) - unchecked.keys()
        for path, reason in list(leaks(present, cleared, holdout.sentences, force=self._force)):
            found.left_out[path] = Rejection(path, "holdout", reason)
            del present[path]

    def _has_changed(self, path: str, reading: Reading) -> bool:
        old = self._ledger.accepted.get(path)
        return old is None or not same_text(old, reading.counted)

    def _loads(self, counted: Counted) -> bool:
        try:
            for _ in stored_counts(self._reader.registry, counted):
                pass
            for name in counted.samples:
                load_sample(self._reader.registry.path(name))
        except ArtifactError:
            return False
        return True
