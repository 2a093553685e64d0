"""One night: survey the corpus, build a candidate, put it to the gate, and commit."""

import dataclasses
import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from hmmcore.errors import ArtifactError, InputError
from hmmcore.evaluation import Score
from hmmcore.formats import ReadOptions
from hmmcore.model import Model
from hmmcore.settings import Settings
from tagbeam.inputs import InputFile, Inputs, match_inputs
from tagbeam.jobs.retrain.candidate import build_candidate
from tagbeam.jobs.retrain.gate import Holdout, Loss, losses, score_rivals
from tagbeam.jobs.retrain.survey import RELEASE, Rejection, Survey, take_survey
from tagbeam.jobs.runner import Runner
from tagbeam.models import load_model
from tagbeam.registry.history import prune
from tagbeam.registry.ledger import Held, Totals, Version, counts_of, differing
from tagbeam.registry.store import Writer, writing

# A loss of exactly the tolerance passes, whatever rounding makes of it.
_ROUNDING = 1e-9

_log = logging.getLogger(__name__)


@dataclass
class Report:
    """What a run did. docs/retraining.md describes the fields, which `--json` prints."""

    outcome: Literal["promoted", "unchanged", "refused"] = "unchanged"
    version: int | None = None
    previous_version: int | None = None
    best_version: int | None = None
    candidate_accuracy: float | None = None
    current_accuracy: float | None = None
    best_accuracy: float | None = None
    reason: str | None = None
    tags: list[Loss] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        return self.outcome == "refused" or bool(self.rejected)


def retrain(
    corpus: Inputs,
    holdout: Inputs,
    registry: str,
    *,
    options: ReadOptions,
    settings: Settings,
    runner: Runner,
    tolerance: float,
    force: bool = False,
    keep: int | None = None,
) -> Report:
    """Bring a registry up to date. `tolerance` is in points. A failure leaves it as it was."""
    files = match_inputs(corpus)
    gold = Holdout(match_inputs(holdout), files, options)
    with writing(registry, create=True) as writer:
        files = [file for file in files if not writer.holds(file.path)]
        if not files:
            raise InputError("the corpus matches only the registry's own files. Check the path.")
        report = _Night(writer, gold, options, settings, runner, tolerance, force).run(files)
        if keep:
            prune(writer, keep)
        writer.commit()
    return report


@dataclass
class _Night:
    """Changes the ledger in memory, and writes files that nothing names yet."""

    registry: Writer
    holdout: Holdout
    options: ReadOptions
    settings: Settings
    runner: Runner
    tolerance: float
    force: bool
    report: Report = field(default_factory=Report)

    def run(self, corpus: list[InputFile]) -> Report:
        ledger, report = self.registry.ledger, self.report
        score_rivals(self.registry, self.holdout, force=self.force)
        report.previous_version, report.best_version = ledger.current, ledger.best
        report.current_accuracy = ledger.rivals.get(ledger.current or 0)
        report.best_accuracy = ledger.rivals.get(ledger.best or 0)
        before = ledger.accepted
        try:
            found = self._attempt(corpus, verify=False)
        except ArtifactError as error:
            _log.warning("%s\nChecking all stored counts, and counting again where needed.", error)
            found = self._attempt(corpus, verify=True)

        ledger.quarantine = found.quarantine
        report.version, report.read, report.reused = ledger.current, found.read, found.reused
        report.removed = sorted(before.keys() - ledger.accepted.keys())
        rejected = {
            path: Rejection(path, "quarantined", held.reason if held.stamp else _deleted(held))
            for path, held in found.quarantine.items()
        }
        rejected |= {p: Rejection(p, "unreadable", why) for p, why in found.unreadable.items()}
        report.rejected = sorted(rejected.values())
        return report

    @property
    def _made_with(self) -> dict[str, Any]:
        return {
            "tagbeam": RELEASE,
            "settings": dataclasses.asdict(self.settings),
            "reading_options": dataclasses.asdict(self.options),
        }

    def _attempt(self, corpus: list[InputFile], *, verify: bool) -> Survey:
        registry, ledger = self.registry, self.registry.ledger
        found = take_survey(
            registry, corpus, self.options, self.runner, force=self.force, verify=verify
        )
        same = sorted(counts_of(found.files)) == sorted(counts_of(ledger.accepted))
        if same and ledger.made_with == self._made_with and ledger.current in ledger.rivals:
            ledger.accept(found.files)
        elif any(counted.words for counted in found.files.values()):
            self._judge(found, None if verify else ledger.totals)
        elif found.unreadable or found.quarantine:
            self.report.outcome, self.report.reason = "refused", "no tagged text could be read"
        else:
            raise InputError("the corpus has no tagged words. Check it and --tag-column.")
        return found

    def _judge(self, found: Survey, old: Totals | None) -> None:
        registry, ledger, report = self.registry, self.registry.ledger, self.report
        folder = f"versions/{ledger.last_number + 1:06}-{registry.run}"
        artifact = f"{folder}/model.hmm"
        try:
            totals = build_candidate(registry, found, old, self.settings, self.runner, artifact)
        except InputError as error:  # Files that are fine apart, such as by their number of tags.
            if self.force or ledger.current is None:
                raise
            self._refuse(found, str(error).rstrip("."))
            return
        # What is scored is what was stored, so a model that does not load is never published.
        model = load_model(registry.path(artifact))
        if ledger.current in ledger.rivals and (
            model.checksum == ledger.versions[ledger.current].checksum
        ):
            self._accept(found, totals)
            return
        score = self.holdout.score(model)
        report.candidate_accuracy = accuracy = score.accuracy or 0.0
        loss = 100 * ((report.best_accuracy or 0.0) - accuracy)
        if loss > self.tolerance + _ROUNDING and ledger.best is not None:
            report.reason = f"{loss:.2f} points below version {ledger.best} on the holdout"
            if not self.force:
                report.tags = losses(self.holdout.score_version(registry, ledger.best), score)
                self._refuse(found, report.reason)
                return
            # Otherwise every later candidate would be refused for the loss that was just accepted.
            ledger.rivals = {}
        score.check_tag_set()
        self._accept(found, totals)
        self._promote(folder, model, score)

    def _refuse(self, found: Survey, reason: str) -> None:
        ledger = self.registry.ledger
        self.report.outcome, self.report.reason = "refused", reason
        if {**ledger.made_with, "tagbeam": RELEASE} != self._made_with:
            self.report.reason += ", with other options than the current version's"
            return
        for path in differing(ledger.accepted, found.files):
            if path not in found.unreadable:
                held = Held.of(found.files.get(path), f"refused on {_now()[:10]}: {reason}")
                found.quarantine.setdefault(path, held)

    def _accept(self, found: Survey, totals: Totals) -> None:
        ledger = self.registry.ledger
        ledger.accept(found.files)
        ledger.totals, ledger.made_with = totals, self._made_with

    def _promote(self, folder: str, model: Model, score: Score) -> None:
        ledger, report = self.registry.ledger, self.report
        number, accuracy, files = ledger.last_number + 1, score.accuracy or 0.0, ledger.accepted
        version = Version(
            number,
            folder,
            model.checksum,
            _now(),
            accuracy,
            model.tokens,
            len(files),
            ledger.current,
        )
        scores = {
            name: getattr(score, name)
            for name in ("tokens", "accuracy", "known_accuracy", "unknown_accuracy")
        }
        manifest = {
            "version": number,
            "parent": version.parent,
            "time": version.time,
            "checksum": version.checksum,
            **self._made_with,
            "holdout": [file.path for file in self.holdout.files],
            "scores": scores | {"parent": report.current_accuracy, "best": report.best_accuracy},
            "forced": self.force,
            "inputs": files,
        }
        self.registry.write_manifest(version, manifest)
        ledger.versions[number], ledger.rivals[number] = version, accuracy
        ledger.current = ledger.last_number = number
        report.outcome = "promoted"


def _deleted(held: Held) -> str:
    return f"it is deleted, but its counts are kept; {held.reason}"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
