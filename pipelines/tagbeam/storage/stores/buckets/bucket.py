"""What S3 and Cloud Storage share: one client a process, cheap listings and conditional writes."""

import importlib
import os
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from tagbeam.storage.stores.base import Lock, StorageError, join
from tagbeam.storage.stores.buckets.lease import ConditionalStore, leased
from tagbeam.storage.stores.remote import Object

# Both clients keep ten connections.
_REQUESTS_AT_ONCE = 8


def split(url: str) -> tuple[str, str]:
    """The bucket and the key. No character of a key has a meaning."""
    bucket, _, key = url.partition("://")[2].partition("/")
    return bucket, key


def for_each[Item](request: Callable[[Item], object], items: Sequence[Item]) -> None:
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        list(pool.map(request, items))


class Bucket(ConditionalStore):
    """A store of buckets.

    Attributes:
        extra: the extra of this package that brings `module`, which has the client.
        variables: how the names of the client's environment variables start.
    """

    extra: str
    module: str
    variables: tuple[str, ...]

    def __init__(self) -> None:
        self._connecting = threading.Lock()
        self._latest: tuple[object, dict[str, str], Any] | None = None

    @abstractmethod
    def connect(self, options: Any) -> Any:
        """A new client for Beam's options."""

    @abstractmethod
    def starting_with(self, prefix: str, *, deep: bool = True) -> Iterator[Object]:
        """Unless `deep`, only the objects with no slash after the prefix."""

    @abstractmethod
    def copy(self, source: str, target: str) -> None: ...

    @abstractmethod
    def remove(self, urls: Sequence[str]) -> None: ...

    def client(self, url: str) -> Any:
        """The process's client, made anew only when the options or the variables have changed."""
        try:
            importlib.import_module(self.module)
        except ImportError:
            raise StorageError(
                f"{url}: needs the {self.extra} extra. Run pip install 'tagbeam[{self.extra}]'."
            ) from None
        from tagbeam.storage.stores.buckets.beam_options import beam_options

        names = [name for name in os.environ if name.startswith(self.variables)]
        variables = {name: os.environ[name] for name in names}
        with self._connecting:
            options = beam_options()
            if not self._latest or self._latest[0] is not options or self._latest[1] != variables:
                self._latest = options, variables, self.connect(options)
            return self._latest[2]

    def stamps(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        found: dict[str, str] = {}
        for folder in dict.fromkeys(map(self.parent, paths)):
            with self.reporting("list", folder):
                listed = self.starting_with(folder + "/", deep=False)
                found.update((each.url, each.stamp) for each in listed)
        return ((path, found[path]) for path in paths if path in found)

    def move(self, renames: Sequence[tuple[str, str]]) -> None:
        for_each(lambda pair: self.copy(*pair), renames)
        self.remove([source for source, _ in renames])

    def delete(self, folder: str, names: Sequence[str]) -> None:
        self.remove([join(folder, name) for name in names])

    def lock(self, folder: str, noun: str, guarding: str | None) -> AbstractContextManager[Lock]:
        return leased(self, folder, noun, guarding)
