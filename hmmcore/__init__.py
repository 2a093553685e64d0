"""The tagger itself: formats, counts, estimation and decoding. It never imports Beam."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hmmcore.model import Model
    from hmmcore.settings import Settings
    from hmmcore.tagger import Tagger
    from hmmcore.training import train
    from hmmcore.user_lexicon import UserLexicon

__all__ = ["Model", "Settings", "Tagger", "UserLexicon", "train"]

_HOMES = {
    "Model": "model",
    "Settings": "settings",
    "Tagger": "tagger",
    "UserLexicon": "user_lexicon",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    # Importing on first use lets the command line read its options without loading numba.
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmcore' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hmmcore.{_HOMES[name]}"), name)
