"""Following files that were moved or renamed, by their content."""

import collections
import posixpath
from collections.abc import Iterable, Mapping

#: Paths, each with a digest of its content, or None where that is not known. A path may recur.
Contents = Iterable[tuple[str, str | None]]


def moves(before: Contents, after: Contents) -> dict[str, str]:
    """The new path of each old one that has moved. No two old paths end up as one."""
    old, new = list(before), list(after)
    stayed = {path for path, digest in set(old) & set(new) if digest}
    found = _by_content(*([each for each in side if each[0] not in stayed] for side in (old, new)))
    old_paths, new_paths = {path for path, _ in old}, {path for path, _ in new}

    # A file that was edited or spoilt on the way has gone where its neighbours went.
    gone = sorted(old_paths - new_paths - found.keys())
    arrived = new_paths - old_paths - set(found.values())
    for source, target in sorted({_folders(*move) for move in found.items()}) if gone else ():
        for path in gone:
            moved = target + path.removeprefix(source)
            if path.startswith(source) and path not in found and moved in arrived:
                found[path] = moved
                arrived.remove(moved)

    # A file that another was moved over is left with the path that this freed.
    sources = {target: source for source, target in found.items()}
    for path in sources.keys() & old_paths - found.keys():
        freed = path
        while freed in sources:
            freed = sources[freed]
        found[path] = freed
    return found


def renamed[Entry](entries: Mapping[str, Entry], moved: Mapping[str, str]) -> dict[str, Entry]:
    return {moved.get(path, path): entry for path, entry in entries.items()}


def _by_content(old: Contents, new: Contents) -> dict[str, str]:
    """Among copies of one text, those that have kept their names are paired first."""
    found: dict[str, str] = {}
    taken: set[str] = set()
    for by_name in (True, False):
        places = collections.defaultdict(list)
        for path, digest in sorted(new, key=lambda each: each[0], reverse=True):
            places[digest, posixpath.basename(path) * by_name].append(path)
        for path, digest in sorted(old, key=lambda each: each[0]):
            free = places[digest, posixpath.basename(path) * by_name]
            while digest and free and path not in found:
                if (place := free.pop()) not in taken:
                    found[path] = place
                    taken.add(place)
    return found


def _folders(source: str, target: str) -> tuple[str, str]:
    """Both paths without the names that they end in alike."""
    first, second = source.split("/"), target.split("/")
    while first and second and first[-1] == second[-1]:
        del first[-1], second[-1]
    return "/".join([*first, ""]), "/".join([*second, ""])
