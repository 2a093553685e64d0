"""One night: survey the corpus, build a candidate, put it to the gate, and commit."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from hmmcore.errors import ArtifactError, InputError
from hmmcore.evaluation.score import Score
from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import InputFile, Inputs
from tagbeam.jobs.retrain.candidate import build_candidate
from tagbeam.jobs.retrain.gate import (
    Holdout,
    check_apart,
    f1_of,
    layers_of,
    losses,
    other_loss,
    score_rivals,
    tags_of,
)
from tagbeam.jobs.retrain.options import RELEASE, Options
from tagbeam.jobs.retrain.report import Report
from tagbeam.jobs.retrain.surveying.reading import Reader
from tagbeam.jobs.retrain.surveying.survey import Rejection, Survey, Surveyor
from tagbeam.models import load_model
from tagbeam.registry.history import prune
from tagbeam.registry.ledger import Counted, Held, Totals, Version, differing, stored_of
from tagbeam.registry.store import Writer, writing
from tagbeam.runner.runner import Runner
from tagbeam.wording import as_flags

# A loss of exactly the tolerance passes, whatever rounding makes of it.
_ROUNDING = 1e-9

_log = logging.getLogger(__name__)


def retrain(
    corpus: Inputs,
    holdout: Inputs,
    registry: str,
    *,
    settings: Mapping[str, Any],
    reading: Mapping[str, Any],
    runner: Runner,
    tolerance: float,
    force: bool = False,
    keep: int | None = None,
) -> Report:
    """Bring a registry up to date. A failure leaves it as it was.

    Args:
        settings, reading: the fields of `Settings` and `ReadOptions` that the user gave.
        tolerance: in points.
    """
    files = corpus_files(corpus, "retraining")
    gold_files = corpus_files(holdout, "scoring")
    check_apart(gold_files, files)
    with writing(registry, create=True) as writer:
        current, remembered = writer.ledger.current, Options.remembered(writer.ledger.made_with)
        options = remembered.overridden(settings, reading)
        if options != remembered and current is not None and not force:
            reason = (
                "these are other options than the registry's: it has {}, and this run has {}. "
                "Leave them out, or change them by running once with --force"
            ).format(*remembered.differences(options))
            return Report("refused", current, current, reason=reason)
        files = [file for file in files if not writer.holds(file.path)]
        if not files:
            raise InputError("the corpus matches only the registry's own files. Check the path.")
        gold = Holdout(gold_files, options.reading)
        report = _Night(writer, gold, options, runner, tolerance, force).run(files)
        if keep:
            prune(writer, keep)
        writer.commit()
    return report


@dataclass
class _Night:
    """Changes the ledger in memory, and writes files that nothing names yet."""

    registry: Writer
    holdout: Holdout
    options: Options
    runner: Runner
    tolerance: float
    force: bool
    report: Report = field(default_factory=Report)

    def run(self, corpus: list[InputFile]) -> Report:
        ledger, report = self.registry.ledger, self.report
        score_rivals(self.registry, self.holdout, force=self.force)
        report.previous_version = ledger.current
        report.current_accuracy = ledger.rivals.get(ledger.current or 0)
        try:
            found = self._attempt(corpus, verify=False)
        except ArtifactError as error:
            _log.warning("%s\nChecking all stored counts, and counting again where needed.", error)
            found = self._attempt(corpus, verify=True)

        ledger.quarantine = found.quarantine
        report.version, report.read, report.reused = ledger.current, found.read, found.reused
        report.emptied = found.emptied
        held = {path: _quarantined(path, each, found) for path, each in found.quarantine.items()}
        report.rejected = sorted((held | found.left_out).values())
        return report

    def _attempt(self, corpus: list[InputFile], *, verify: bool) -> Survey:
        ledger, report = self.registry.ledger, self.report
        known = tags_of(self.registry)
        reader = Reader(self.registry, self.options.reading, self.holdout.sentences, self.runner)
        surveyor = Surveyor(reader, force=self.force, verify=verify)
        found = surveyor.survey(corpus, known, self.holdout)
        before = ledger.accepted
        if verify:
            ledger.totals = None
        if found.tainted and not self.force and not self._purge(found):
            return found
        if not (found.tainted and self._is_current(found.files)):
            report.best_version = ledger.best
            report.best_accuracy = ledger.rivals.get(ledger.best or 0)
        if self._is_current(found.files):
            ledger.accept(found.files)
        elif _words(found.files):
            self._judge(found)
        elif found.left_out or found.quarantine or found.emptied:
            report.outcome, report.reason = "refused", "no file with tagged text is left"
        else:
            raise InputError("the corpus has no tagged words. Check it and --tag-column.")
        report.removed = sorted(before.keys() - ledger.accepted.keys())
        if known and ledger.current != report.previous_version:
            report.new_tags = sorted(tags_of(self.registry).keys() - known.keys())
        return found

    def _is_current(self, files: dict[str, Counted]) -> bool:
        ledger = self.registry.ledger
        return (
            sorted(stored_of(files)) == sorted(stored_of(ledger.accepted))
            and ledger.made_with.tagbeam == RELEASE
            and Options.remembered(ledger.made_with) == self.options
            and ledger.current in ledger.rivals
        )

    def _purge(self, found: Survey) -> bool:
        """Replace a version that was trained on the holdout, whose score nothing honest can match.

        That is done apart from the night's other changes, so that they still meet a gate.
        """
        ledger = self.registry.ledger
        changed = set(differing(ledger.accepted, found.files))
        rest = {
            path: old if path in changed else found.files[path]
            for path, old in ledger.accepted.items()
            if path not in found.tainted
        }
        if 2 * _words(rest) < _words(ledger.accepted):
            self.report.outcome = "refused"
            self.report.reason = "most of the corpus is in the holdout"
            return False
        ledger.rivals = {}
        self._judge(Survey(rest))
        return True

    def _judge(self, found: Survey) -> None:
        registry, ledger, report = self.registry, self.registry.ledger, self.report
        folder = f"versions/{ledger.last_number + 1:06}-{registry.run}"
        artifact, settings = f"{folder}/model.hmm", self.options.settings
        try:
            totals = build_candidate(registry, found.files, settings, self.runner, artifact)
        except InputError as error:  # Files that are fine apart, such as by their number of tags.
            if self.force or ledger.current is None:
                raise
            self._refuse(found, as_flags(str(error)).rstrip("."))
            return
        # What is scored is what was stored, so a model that does not load is never published.
        model = load_model(registry.path(artifact))
        if ledger.current is None or self.force:
            model.layers_among(self.options.reading.layers, "the corpus")
        if ledger.current in ledger.rivals and (
            model.checksum == ledger.versions[ledger.current].checksum
        ):
            self._accept(found, totals)
            return
        score = self.holdout.score(tagger := Tagger(model))
        report.candidate_accuracy = score.accuracy or 0.0
        measures = self.holdout.measures(tagger, score)
        report.layers = {layer: each.accuracy for layer, each in score.layers.items()}
        report.splitting = {
            name: f1 for name, f1 in f1_of(measures).items() if name not in report.layers
        }
        report.reason = self._objection(model, report.candidate_accuracy)
        report.reason = report.reason or other_loss(ledger, measures, self.tolerance)
        if report.reason and not self.force:
            if ledger.best is not None:
                report.tags = losses(self.holdout.score_version(registry, ledger.best), score)
            self._refuse(found, report.reason)
            return
        if report.reason or found.tainted:
            # Otherwise every later candidate would be refused for the loss that was just accepted.
            ledger.rivals = {}
        score.check_tag_set()
        self._accept(found, totals)
        self._promote(folder, model, score)

    def _objection(self, model: Model, accuracy: float) -> str | None:
        ledger = self.registry.ledger
        if ledger.current is None or ledger.best is None:
            return None
        loss = 100 * ((ledger.rivals[ledger.best] or 0.0) - accuracy)
        if loss > self.tolerance + _ROUNDING:
            return f"{loss:.2f} points below version {ledger.best} on the holdout"
        if lost := [each for each in layers_of(self.registry) if each not in model.layers]:
            return f"it lacks the {lost[0]} layer of version {ledger.current}"
        if (column := ledger.versions[ledger.current].column) and column != model.column:
            return f"its tags would move from the {column.upper()} column to {model.column.upper()}"
        return None

    def _refuse(self, found: Survey, reason: str) -> None:
        self.report.outcome, self.report.reason = "refused", reason
        for path in differing(self.registry.ledger.accepted, found.files):
            if path not in found.left_out:
                held = Held.of(found.files.get(path), f"refused on {_now()[:10]}: {reason}")
                found.quarantine.setdefault(path, held)

    def _accept(self, found: Survey, totals: Totals) -> None:
        ledger = self.registry.ledger
        ledger.accept(found.files)
        ledger.totals, ledger.made_with = totals, self.options.made_with

    def _promote(self, folder: str, model: Model, score: Score) -> None:
        ledger, report = self.registry.ledger, self.report
        number, accuracy = ledger.last_number + 1, score.accuracy or 0.0
        version = Version(
            number,
            folder,
            model.checksum,
            _now(),
            accuracy,
            model.tokens,
            len(ledger.accepted),
            ledger.current,
            model.column,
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
            **vars(ledger.made_with),
            "holdout": [file.path for file in self.holdout.files],
            "scores": scores | {"parent": report.current_accuracy, "best": report.best_accuracy},
            "splitting": report.splitting,
            "layers": report.layers,
            "forced": self.force,
            "inputs": ledger.accepted,
        }
        self.registry.write_manifest(version, manifest)
        ledger.versions[number], ledger.rivals[number] = version, accuracy
        ledger.measures[number] = report.layers | report.splitting
        ledger.current = ledger.last_number = number
        report.outcome = "promoted"


def _words(files: dict[str, Counted]) -> int:
    return sum(counted.words for counted in files.values())


def _quarantined(path: str, held: Held, found: Survey) -> Rejection:
    if held.stamp:
        return Rejection(path, "quarantined", held.reason)
    state = "empty" if path in found.emptied else "deleted"
    return Rejection(path, "quarantined", f"it is {state}, but its counts are kept; {held.reason}")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
