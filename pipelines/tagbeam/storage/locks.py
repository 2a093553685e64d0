"""One writer at a time in a folder."""

import contextlib
from collections.abc import Iterator

from tagbeam.storage.files import reporting
from tagbeam.storage.stores.base import Lock, NoLocksError


@contextlib.contextmanager
def locked(
    folder: str, *, noun: str = "folder", guarding: str | None = None, required: bool = True
) -> Iterator[Lock]:
    """Be the only writer of a folder that exists, or fail at once with a `LockError`.

    The file `LOCK` stays in a bucket, and beside a guarded file.

    Args:
        noun: what messages call the folder.
        guarding: the name of the file that `Lock.publish` replaces.
        required: if False, go on without a lock on a store that has none.
    """
    with contextlib.ExitStack() as stack:
        with reporting("lock", folder) as store:
            try:
                lock = stack.enter_context(store.lock(folder, noun, guarding))
            except NoLocksError:
                if required:
                    raise
                lock = Lock(store, folder, guarding, can_lapse=True)
        yield lock
