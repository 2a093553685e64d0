"""What the stores behind URLs share: files have keys, and a folder is only the start of some."""

import contextlib
import re
import secrets
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hmmcore.files.temporary import FOLDER_PREFIX
from tagbeam.storage.stores.base import Entry, Selection, StorageError, Store, join

#: A scratch folder whose run has given no sign of life for this long is a leftover.
CLAIM_SECONDS = 24 * 3600.0
_RENEWALS_PER_CLAIM = 100
_CLAIM = re.compile(rf"{FOLDER_PREFIX}([0-9a-f]{{16}})\.claim")


class Object(NamedTuple):
    url: str
    size: int
    stamp: str


@contextlib.contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Have a thread act at this interval while the block runs. A failure waits for the next."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            with contextlib.suppress(StorageError):
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


class Remote(Store):
    is_local = False
    has_folders = False
    poll_seconds = 2.0  # Stores charge for each listing.
    failures = Exception  # Each client has exceptions of its own, with no common base.

    @abstractmethod
    def look_up(self, url: str) -> Object | None:
        """The object with exactly this URL."""

    @abstractmethod
    def starting_with(self, prefix: str) -> Iterator[Object]:
        """The objects at any depth whose URLs start so."""

    def absolute(self, path: str) -> str:
        return path

    def identity(self, path: str) -> str:
        return path

    def parent(self, path: str) -> str:
        return path.rpartition("/")[0]

    def size(self, path: str) -> int | None:
        found = self.look_up(path) if self.can_be_file(path) else None
        return found.size if found else None

    def mode(self, path: str) -> None:
        return None

    def is_folder(self, path: str) -> bool:
        return any(self.starting_with(join(path, "")))

    def is_taken(self, path: str) -> bool:
        return self.size(path) is not None

    def can_be_file(self, path: str) -> bool:
        # Consoles make an empty key that ends in a slash for each folder.
        return path.count("/") >= 3 and not path.endswith("/")

    def walk(self, folder: str, selection: Selection) -> Iterator[Entry]:
        prefix = join(folder, "")
        for url, size, stamp in self.starting_with(prefix + selection.start):
            if self.can_be_file(url) and selection.takes(name := url.removeprefix(prefix)):
                yield Entry(name, url, size, stamp, url)

    def make_folder(self, folder: str) -> None:
        pass

    def sync_folder(self, folder: str) -> None:
        pass

    @contextlib.contextmanager
    def scratch_folder(self, within: str, prefix: str, mode: int) -> Iterator[str]:
        """No lock ends with a process here, so a claim beside the folder says when it may go."""
        token = secrets.token_hex(8)
        claim = join(within, _claim_name(token))

        def renew() -> None:
            with self.reporting("write", claim):
                self.write(claim, b"%d" % (time.time() + CLAIM_SECONDS), None)

        with contextlib.suppress(self.failures):
            self._sweep(within)
        renew()
        try:
            with repeating(renew, CLAIM_SECONDS / _RENEWALS_PER_CLAIM):
                yield join(within, prefix + token)
        finally:
            with contextlib.suppress(self.failures):
                self._remove_scratch(within, token)

    def abort_uploads(self, prefix: str, wanted: Callable[[str], bool]) -> None:
        """Give up the unfinished uploads to these URLs, on a store that would keep them."""

    def _sweep(self, within: str) -> None:
        for claim in filter(None, map(_CLAIM.fullmatch, self._scratch_names(within))):
            with contextlib.suppress(self.failures):
                if int(self.read(join(within, claim[0]))) < time.time():
                    self._remove_scratch(within, claim[1])
                    self.abort_uploads(join(within, FOLDER_PREFIX), _in_folder_of(claim[1]))

    def _remove_scratch(self, within: str, token: str) -> None:
        self.delete(within, list(filter(_in_folder_of(token), self._scratch_names(within))))
        self.delete(within, [_claim_name(token)])

    def _scratch_names(self, within: str) -> list[str]:
        found = self.starting_with(join(within, FOLDER_PREFIX))
        return [each.url.removeprefix(join(within, "")) for each in found]


def _claim_name(token: str) -> str:
    return f"{FOLDER_PREFIX}{token}.claim"


def _in_folder_of(token: str) -> Callable[[str], bool]:
    return lambda name: f"{token}/" in name
