"""Going back to an earlier version, and forgetting old ones."""

import logging

from hmmcore.model.model import Model
from tagbeam.registry.ledger import (
    Feed,
    Held,
    Ledger,
    MadeWith,
    contents,
    differing,
    same_text,
    stored_of,
)
from tagbeam.registry.moves import moves, renamed
from tagbeam.registry.store import Writer
from tagbeam.registry.stored import RegistryError

_log = logging.getLogger(__name__)


def roll_back(registry: Writer, number: int | None) -> list[str]:
    """Make a version current: by default the one that the current one replaced.

    Returns the files whose changes this puts in quarantine.
    """
    ledger = registry.ledger
    if ledger.current is None:
        raise RegistryError(f"{registry.name}: has no version yet. Run tagbeam retrain.")
    kept = ", ".join(map(str, sorted(ledger.versions)))
    if number is None:
        number = ledger.versions[ledger.current].parent
    if number not in ledger.versions:
        which = "earlier version" if number is None else f"version {number}"
        raise RegistryError(f"{registry.name}: has no {which}. Its versions: {kept}.")
    if number == ledger.current:
        return []
    version = ledger.versions[number]
    Model.from_bytes(registry.artifact(version), registry.path(version.model))
    origin = registry.origin(version)
    moved = moves(contents(origin.inputs), contents(ledger.accepted, ledger.quarantine))
    files = renamed(origin.inputs, moved)

    changed = differing(files, ledger.accepted)
    reason = f"rolled back from version {ledger.current} to {number}"
    for path in changed:
        # A file that is in quarantine already has changed again since, and that state stays held.
        ledger.quarantine.setdefault(path, Held.of(ledger.accepted.get(path), reason))
    for path, held in list(ledger.quarantine.items()):
        if same_text(held, Held.of(files.get(path), "")):
            del ledger.quarantine[path]
    for path, counted in ledger.accepted.items():
        if path in files and stored_of({path: files[path]}) == stored_of({path: counted}):
            files[path] = counted  # Its stamp is the later one.
    later = _hold_later_feed(ledger, origin.feed, reason)
    ledger.accept(files, origin.feed)
    ledger.current, ledger.rivals = number, {number: None}
    ledger.made_with = MadeWith(origin.tagbeam, origin.settings, origin.reading_options)
    return [path for path in changed if path in ledger.quarantine] + later


def _hold_later_feed(ledger: Ledger, feed: Feed, reason: str) -> list[str]:
    """Put the untagged files that the feed lacks in quarantine, and release those that it has."""
    if (words := ledger.feed.words - feed.words) > 0:
        _log.warning(
            "This leaves out %s words of untagged text. Those whose files are gone are then only "
            "in version %s.",
            f"{words:,}",
            ledger.current,
        )
    later = dict(ledger.feed.stamps.items() - feed.stamps.items())
    held = {
        path: Held(later[path], None, reason) for path in sorted(later)
    } | ledger.feed_quarantine
    ledger.feed_quarantine = {p: it for p, it in held.items() if it.stamp != feed.stamps.get(p)}
    return sorted(later)


def prune(registry: Writer, keep: int) -> None:
    """Keep the newest `keep` versions, the current one, and the best, which the gate needs."""
    ledger = registry.ledger
    kept = {*sorted(ledger.versions)[-keep:], ledger.current, ledger.best}
    ledger.versions = {n: version for n, version in ledger.versions.items() if n in kept}
    ledger.rivals = {n: accuracy for n, accuracy in ledger.rivals.items() if n in kept}
    unused = set(ledger.retired)
    for version in ledger.versions.values():
        if unused:
            origin = registry.origin(version)
            unused.difference_update(stored_of(origin.inputs), origin.feed.counts)
    if ledger.feed_totals and unused.intersection(ledger.feed_totals.counts):
        ledger.feed_totals = None
    ledger.retired = [name for name in ledger.retired if name not in unused]
