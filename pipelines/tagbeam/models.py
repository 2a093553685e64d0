"""Stored models, wherever they are. A registry's folder stands for its current version."""

import logging
import os
import threading
import time
from typing import NamedTuple

from hmmcore.errors import TaggerError
from hmmcore.model.builtin.finding import is_builtin
from hmmcore.model.model import Model
from tagbeam import storage
from tagbeam.registry.pointer import POINTER, read_pointer
from tagbeam.registry.stored import RegistryError

#: How often a `Follower` reads a registry's pointer, at most.
LOOK_SECONDS = 0.5

_log = logging.getLogger(__name__)


def is_registry(path: str) -> bool:
    """Whether a model's path names a folder, not a file."""
    if is_builtin(path):
        return False
    return storage.file_size(path) is None and not storage.folder_is_missing(path)


def resolve_model(path: str) -> str:
    """The model file that a path means now.

    For a registry this reads only the pointer. The file that it names never changes, so resolve
    once to keep to one version, or again and again to notice a new one.
    """
    return _current_version(path)[0] if is_registry(path) else path


def for_workers(path: str | os.PathLike[str]) -> str:
    """`resolve_model`, as a name that holds in any working folder and in any install."""
    name = os.fspath(path)
    return name if is_builtin(name) else storage.absolute(resolve_model(name))


def _current_version(registry: str) -> tuple[str, int | None]:
    pointer = read_pointer(registry)
    if pointer is None:
        raise RegistryError(
            f"{registry}: is neither a model file nor a registry (it has no {POINTER}). "
            "Check the path."
        )
    if pointer.model is None:
        raise RegistryError(f"{registry}: the registry has no version yet. Run tagbeam retrain.")
    return storage.join(registry, pointer.model), pointer.version


def load_model(path: str) -> Model:
    if is_builtin(path):
        return Model.load(path)
    path = resolve_model(path)
    return Model.from_bytes(storage.read(path), name=path)


def save_model(model: Model, path: str) -> None:
    storage.write(path, model.to_bytes())


class Served(NamedTuple):
    """A loaded model. `version` is its number in a registry, or None for a plain file."""

    model: Model
    version: int | None = None


class Follower:
    """A registry's current model as it changes, or one file's model. Threads may share it.

    Only the first load can fail. After it a fault is logged once, the model in hand keeps serving,
    and the load is tried again now and then.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._follows = is_registry(path)
        self._file, version = _current_version(path) if self._follows else (path, None)
        self._served = Served(load_model(self._file), version)
        self._lock = threading.Lock()
        self._next_look = 0.0
        self._fault: str | None = None

    def current(self) -> Served:
        with self._lock:
            if self._follows and time.monotonic() >= self._next_look:
                self._look()
                self._next_look = time.monotonic() + LOOK_SECONDS * (10 if self._fault else 1)
            return self._served

    def _look(self) -> None:
        try:
            file, version = _current_version(self._path)
            if file != self._file:
                self._served, self._file = Served(load_model(file), version), file
            self._fault = None
        except TaggerError as error:
            if str(error) != self._fault:
                _log.warning("%s Version %s keeps serving.", error, self._served.version)
            self._fault = str(error)
