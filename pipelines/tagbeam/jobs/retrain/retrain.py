"""The job: check what the user gave, lock the registry, run one night, and commit."""

from collections.abc import Mapping
from typing import Any

from hmmcore.errors import InputError
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import Inputs
from tagbeam.jobs.retrain.gate import Holdout, check_apart
from tagbeam.jobs.retrain.night import Night
from tagbeam.jobs.retrain.options import Options
from tagbeam.jobs.retrain.report import Report
from tagbeam.jobs.retrain.surveying.feed import FeedReader
from tagbeam.registry.history import prune
from tagbeam.registry.store import writing
from tagbeam.runner.runner import Runner
from tagbeam.work.sources import UntaggedSources


def retrain(
    corpus: Inputs,
    holdout: Inputs,
    registry: str,
    *,
    untagged: UntaggedSources,
    settings: Mapping[str, Any],
    reading: Mapping[str, Any],
    runner: Runner,
    tolerance: float,
    force: bool = False,
    forget: bool = False,
    keep: int | None = None,
) -> Report:
    """Bring a registry up to date. A failure leaves it as it was.

    Args:
        settings, reading: the fields of `Settings` and `ReadOptions` that the user gave.
        tolerance: in points.
        forget: whether to drop the untagged text whose files are gone.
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
        feed, kept = None, writer.ledger.feed.counts and not forget
        if untagged.inputs or kept:
            options.settings.check_untagged()
        if untagged.inputs or forget:
            way, may_be_empty = untagged.options(options.reading), bool(kept)
            feed = FeedReader(writer, untagged.inputs, way, runner, may_be_empty)
        report = Night(writer, gold, options, runner, tolerance, force).run(files, feed, forget)
        if keep:
            prune(writer, keep)
        writer.commit()
    return report
