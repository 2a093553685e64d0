"""One night: survey the corpus, build a candidate, and put it to the gate."""

import contextlib
import logging
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from hmmcore.errors import ArtifactError, InputError
from hmmcore.evaluation.score import Score
from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from tagbeam.inputs.matching import InputFile
from tagbeam.jobs.retrain.candidate import build_candidate
from tagbeam.jobs.retrain.gate import (
    Holdout,
    f1_of,
    layers_of,
    losses,
    other_loss,
    score_rivals,
    tags_of,
)
from tagbeam.jobs.retrain.options import RELEASE, Options
from tagbeam.jobs.retrain.report import Report
from tagbeam.jobs.retrain.surveying.feed import FeedReader, Intake
from tagbeam.jobs.retrain.surveying.reading import Reader
from tagbeam.jobs.retrain.surveying.survey import Rejection, Survey, Surveyor
from tagbeam.models import load_model
from tagbeam.registry.ledger import Counted, Feed, Held, Totals, Version, differing, stored_of
from tagbeam.registry.store import Writer
from tagbeam.runner.runner import Runner
from tagbeam.wording import as_flags

# A loss of exactly the tolerance passes, whatever rounding makes of it.
_ROUNDING = 1e-9

_log = logging.getLogger(__name__)


@dataclass
class Night:
    """Changes the ledger in memory, and writes files that nothing names yet."""

    registry: Writer
    holdout: Holdout
    options: Options
    runner: Runner
    tolerance: float
    force: bool
    report: Report = field(default_factory=Report)

    def run(self, corpus: list[InputFile], feed: FeedReader | None, forget: bool) -> Report:
        ledger, report = self.registry.ledger, self.report
        score_rivals(self.registry, self.holdout, force=self.force)
        report.previous_version = ledger.current
        report.current_accuracy = ledger.rivals.get(ledger.current or 0)
        intake = self._intake(feed, forget) if feed else Intake(ledger.feed)
        words = ledger.feed.words
        try:
            found = self._attempt(corpus, intake, verify=False)
        except ArtifactError as error:
            _log.warning("%s\nChecking all stored counts, and counting again where needed.", error)
            found = self._attempt(corpus, intake, verify=True)

        ledger.quarantine = found.quarantine
        ledger.feed_quarantine = intake.quarantine if feed else ledger.feed_quarantine
        report.version, report.emptied = ledger.current, found.emptied
        report.read, report.reused = [*found.read, *intake.taken], found.reused + intake.reused
        report.untagged_words, report.untagged_total = ledger.feed.words - words, ledger.feed.words
        quarantine = found.quarantine | intake.quarantine
        held = {path: _quarantined(path, each, found) for path, each in quarantine.items()}
        report.rejected = sorted([*(held | found.left_out).values(), *intake.left_out])
        return report

    def _intake(self, feed: FeedReader, forget: bool) -> Intake:
        """Forgetting meets no gate, so it is done apart from the night's other changes."""
        ledger = self.registry.ledger
        ledger.feed = feed.noticed()
        if forget and ledger.feed.gone:
            self.report.forgotten, ledger.rivals = ledger.feed.gone, {}
            as_before = replace(self, options=Options.remembered(ledger.made_with))
            as_before._judge(Survey(ledger.accepted), feed.remaining())
        return feed.intake(self.holdout.language, force=self.force)

    def _attempt(self, corpus: list[InputFile], intake: Intake, *, verify: bool) -> Survey:
        ledger, report = self.registry.ledger, self.report
        known = tags_of(self.registry)
        reader = Reader(self.registry, self.options.reading, self.holdout.sentences, self.runner)
        surveyor = Surveyor(reader, force=self.force, verify=verify)
        found = surveyor.survey(corpus, known, self.holdout)
        before = ledger.accepted
        if verify:
            ledger.totals = ledger.feed_totals = None
        if found.tainted and not self.force and not self._purge(found):
            return found
        is_current = self._is_current(found.files, intake.feed)
        if not (found.tainted and is_current):
            report.best_version = ledger.best
            report.best_accuracy = ledger.rivals.get(ledger.best or 0)
        if is_current:
            ledger.accept(found.files, intake.feed)
        elif _words(found.files):
            self._judge(found, intake.feed)
            self._judge_feed_alone(found, intake)
        elif found.left_out or found.quarantine or found.emptied:
            report.outcome, report.reason = "refused", "no file with tagged text is left"
        else:
            raise InputError("the corpus has no tagged words. Check it and --tag-column.")
        report.removed = sorted(before.keys() - ledger.accepted.keys())
        if known and ledger.current != report.previous_version:
            report.new_tags = sorted(tags_of(self.registry).keys() - known.keys())
        return found

    def _judge_feed_alone(self, found: Survey, intake: Intake) -> None:
        """A feed rolls on, so its text must not wait in quarantine for another file's fault."""
        ledger, report = self.registry.ledger, self.report
        if report.outcome != "refused" or intake.feed.counts == ledger.feed.counts:
            return
        if differing(ledger.accepted, found.files):
            report.outcome = "unchanged"
            self._judge(Survey(ledger.accepted), intake.feed)
        if report.outcome == "refused":
            reason = self._dated_reason()
            intake.quarantine |= {path: Held(at, None, reason) for path, at in intake.taken.items()}

    def _is_current(self, files: dict[str, Counted], feed: Feed) -> bool:
        ledger = self.registry.ledger
        return (
            sorted(stored_of(files)) == sorted(stored_of(ledger.accepted))
            and feed.counts == ledger.feed.counts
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
        self._judge(Survey(rest), ledger.feed)
        return True

    def _judge(self, found: Survey, feed: Feed) -> None:
        registry, ledger, report = self.registry, self.registry.ledger, self.report
        folder = f"versions/{ledger.last_number + 1:06}-{registry.run}"
        artifact, settings = f"{folder}/model.hmm", self.options.settings
        try:
            totals = build_candidate(registry, found.files, feed, settings, self.runner, artifact)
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
            self._accept(found, feed, totals)
            return
        score = self.holdout.score(tagger := Tagger(model))
        report.candidate_accuracy = score.accuracy or 0.0
        if feed.counts or ledger.feed.counts:
            self._report_hints(model, score)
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
        self._accept(found, feed, totals)
        self._promote(folder, model, score)

    def _report_hints(self, model: Model, score: Score) -> None:
        report, current = self.report, self.registry.ledger.current
        report.hints, report.candidate_unknown_accuracy = model.hint_count, score.unknown_accuracy
        if current is not None and current == report.previous_version:
            with contextlib.suppress(ArtifactError):  # --force goes on without a damaged version.
                before = self.holdout.score_version(self.registry, current)
                report.current_unknown_accuracy = before.unknown_accuracy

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

    def _dated_reason(self) -> str:
        return f"refused on {_now()[:10]}: {self.report.reason}"

    def _refuse(self, found: Survey, reason: str) -> None:
        self.report.outcome, self.report.reason = "refused", reason
        reason = self._dated_reason()
        for path in differing(self.registry.ledger.accepted, found.files):
            if path not in found.left_out:
                found.quarantine.setdefault(path, Held.of(found.files.get(path), reason))

    def _accept(self, found: Survey, feed: Feed, totals: tuple[Totals, Totals | None]) -> None:
        ledger = self.registry.ledger
        ledger.accept(found.files, feed)
        (ledger.totals, ledger.feed_totals), ledger.made_with = totals, self.options.made_with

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
            ledger.feed.words,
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
            "feed": ledger.feed,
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
