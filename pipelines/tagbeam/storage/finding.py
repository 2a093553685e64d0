"""The files that a folder or a glob stands for, by the same rules on every store.

`*`, `?` and `[a-z]` match within a name, and `**` as a whole name matches any number of folders.
A folder that matches stands for all below it. Hidden files and editors' backups are left out,
unless the glob spells what makes them so.
"""

import os
import re
from typing import NamedTuple

from wcmatch import glob as globs

from tagbeam.storage.files import reporting
from tagbeam.storage.stores.base import Entry, Selection, StorageError

_FLAGS = globs.GLOBSTAR | globs.DOTGLOB | globs.FORCEUNIX
_WILD = re.compile(r"[*?[]")
_BACKUP = re.compile(
    r"#.*#|~\$.*|.*(~|\.(bak|backup|orig|rej|save(\.\d+)?|sw[op]))(\.gz|\.bz2|\.zst)?",
    re.IGNORECASE | re.DOTALL,
)

#: By folder and name, the inodes of some plain files.
Seen = dict[str, dict[str, int]]


class Listing(NamedTuple):
    """What `find` found.

    Attributes:
        files: by name. One that several links lead to is there once, by its own name if that fits.
        is_missing: whether there is no such folder. A bucket's folders are only ever empty.
        faults: an error for each inner folder that could not be listed.
    """

    files: list[Entry]
    is_missing: bool
    faults: list[StorageError]


def is_hidden(relative_name: str) -> bool:
    """Whether a file in a folder is bookkeeping, such as `_SUCCESS` or anything in `.git`."""
    return relative_name.startswith((".", "_")) or "/." in relative_name or "/_" in relative_name


def split_pattern(pattern: str) -> tuple[str, str]:
    """The folder and the glob to give `find`, for a user's file, folder or glob.

    A name that exists is never read as a glob, so "news [2024]" needs no escaping. A plain name
    that does not exist is taken for a file if it has an extension, and otherwise for a folder.
    The folder is spelt as in the pattern, so the working folder is "".
    """
    with reporting("read", pattern) as store:
        *folders, last = pattern.split("/")
        if store.size(pattern) is not None:
            return pattern.removesuffix(last), _WILD.sub(r"[\g<0>]", last)
        if store.is_folder(pattern):
            return pattern, ""
        folder = ""
        for name in folders:
            if _WILD.search(name) and not store.is_folder(folder + name):
                break
            folder += name + "/"
    glob = pattern.removeprefix(folder)
    return (folder, glob) if _WILD.search(glob) or os.path.splitext(glob)[1] else (pattern, "")


def find(
    folder: str, glob: str = "", *, outside: str | None = None, seen: Seen | None = None
) -> Listing:
    """The files below a folder that fit a glob, in one pass. With no glob, all that are visible.

    Args:
        outside: a folder whose files are left out, however they are reached.
        seen: files of a disk to leave out unread. It is brought up to date for the next call.
    """
    selection = _Glob(glob, seen)
    if outside is not None:
        with reporting("read", outside) as store:
            selection.outside = store.identity(outside).rstrip("/") + "/"
    with reporting("list", folder or os.curdir) as store:
        entries = [e for e in store.walk(folder, selection) if not selection.is_barred(e.identity)]
        is_missing = not entries and store.has_folders and not store.is_folder(folder or os.curdir)
        real = store.identity(folder).rstrip("/") + "/"
    entries.sort(key=lambda entry: (entry.identity != real + entry.name, entry.name))
    once = {entry.identity: entry for entry in reversed(entries)}
    return Listing(sorted(once.values()), is_missing, selection.faults)


class _Glob(Selection):
    def __init__(self, glob: str, seen: Seen | None) -> None:
        self.start, self._seen = _WILD.split(glob)[0], seen
        self.faults: list[StorageError] = []
        # A backslash is a letter like any other. `[*]` is the way to spell a star.
        parts = [part for part in glob.replace("\\", "\\\\").split("/") if part not in ("", ".")]
        below = "/".join([*parts, "**", "*"])
        patterns = [below] if glob.endswith("/") else [below, "/".join(parts)]
        self._whole = globs.compile(patterns, flags=_FLAGS) if parts else None
        leading = parts[: parts.index("**")] if "**" in parts else parts
        self._leading = [globs.compile(part, flags=_FLAGS) for part in leading]
        self._hidden = globs.compile(list(filter(is_hidden, parts)), flags=_FLAGS)
        self._wants_backups = bool(parts and _BACKUP.fullmatch(parts[-1]))

    def enters(self, folder: str) -> bool:
        pairs = zip(self._leading, folder.split("/"), strict=False)
        return self._shows(folder) and all(glob.match(part) for glob, part in pairs)

    def takes(self, name: str) -> bool:
        return (
            (self._whole is None or self._whole.match(name))
            and self._shows(name)
            and (self._wants_backups or not _BACKUP.fullmatch(name.rpartition("/")[2]))
        )

    def unseen(self, folder: str, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
        if self._seen is None:
            return entries
        known = self._seen.setdefault(folder, {})
        new = [each for each in entries if known.get(each.name) != each.inode()]
        known |= {each.name: each.inode() for each in new if each.is_file(follow_symlinks=False)}
        return new

    def cannot_list(self, error: StorageError) -> None:
        self.faults.append(error)

    def _shows(self, name: str) -> bool:
        hidden = filter(is_hidden, name.split("/"))
        return not is_hidden(name) or all(map(self._hidden.match, hidden))
