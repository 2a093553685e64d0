"""Stored models, wherever they are."""

from hmmcore.model import Model
from tagbeam import storage


def load_model(path: str) -> Model:
    return Model.from_bytes(storage.read(path), name=path)


def save_model(model: Model, path: str) -> None:
    storage.write(path, model.to_bytes())
