"""What a path says without a look at its file."""

from tagbeam.storage.stores.base import join
from tagbeam.storage.stores.choosing import store_of

__all__ = ["absolute", "identity", "is_local", "join", "parent", "poll_seconds"]


def absolute(path: str) -> str:
    """The path as a worker with another working folder needs it."""
    return store_of(path).absolute(path)


def identity(path: str) -> str:
    """One spelling for all the paths that lead to a file."""
    return store_of(path).identity(path)


def parent(path: str) -> str:
    return store_of(path).parent(path)


def is_local(path: str) -> bool:
    """Whether the operating system's own calls can open it."""
    return store_of(path).is_local


def poll_seconds(folder: str) -> float:
    """How long a watcher should wait between two looks at a folder."""
    return store_of(folder).poll_seconds
