"""Going back to an earlier version, and forgetting old ones."""

from hmmcore.model.model import Model
from tagbeam.registry.ledger import Held, MadeWith, contents, differing, same_text, stored_of
from tagbeam.registry.moves import moves, renamed
from tagbeam.registry.store import Writer
from tagbeam.registry.stored import RegistryError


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
    for path in changed:
        reason = f"rolled back from version {ledger.current} to {number}"
        # A file that is in quarantine already has changed again since, and that state stays held.
        ledger.quarantine.setdefault(path, Held.of(ledger.accepted.get(path), reason))
    for path, held in list(ledger.quarantine.items()):
        if same_text(held, Held.of(files.get(path), "")):
            del ledger.quarantine[path]
    for path, counted in ledger.accepted.items():
        if path in files and stored_of({path: files[path]}) == stored_of({path: counted}):
            files[path] = counted  # Its stamp is the later one.
    ledger.accept(files)
    ledger.current, ledger.rivals = number, {number: None}
    ledger.made_with = MadeWith(origin.tagbeam, origin.settings, origin.reading_options)
    return [path for path in changed if path in ledger.quarantine]


def prune(registry: Writer, keep: int) -> None:
    """Keep the newest `keep` versions, the current one, and the best, which the gate needs."""
    ledger = registry.ledger
    kept = {*sorted(ledger.versions)[-keep:], ledger.current, ledger.best}
    ledger.versions = {n: version for n, version in ledger.versions.items() if n in kept}
    ledger.rivals = {n: accuracy for n, accuracy in ledger.rivals.items() if n in kept}
    unused = set(ledger.retired)
    for version in ledger.versions.values():
        if unused:
            unused.difference_update(stored_of(registry.origin(version).inputs))
    ledger.retired = [name for name in ledger.retired if name not in unused]
