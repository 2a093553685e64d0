"""Stored models, wherever they are. A registry's folder stands for its current version."""

import os

from hmmcore.model import Model
from tagbeam import storage
from tagbeam.registry.pointer import POINTER, RegistryError, read_pointer


def resolve_model(path: str) -> str:
    """The model file that a path means now.

    For a registry this reads only the pointer. The file that it names never changes, so resolve
    once to keep to one version, or again and again to notice a new one.
    """
    if storage.is_url(path):
        if storage.file_size(path) is not None:
            return path
    elif not os.path.isdir(path):
        return path
    pointer = read_pointer(path)
    if pointer is None:
        raise RegistryError(
            f"{path}: is neither a model file nor a registry (it has no {POINTER}). Check the path."
        )
    if pointer.model is None:
        raise RegistryError(f"{path}: the registry has no version yet. Run tagbeam retrain.")
    return storage.join(path, pointer.model)


def load_model(path: str) -> Model:
    path = resolve_model(path)
    return Model.from_bytes(storage.read(path), name=path)


def save_model(model: Model, path: str) -> None:
    storage.write(path, model.to_bytes())
