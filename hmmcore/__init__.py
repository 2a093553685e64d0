"""The tagger itself: formats, counts, estimation and decoding. It never imports Beam."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hmmcore.documents.document import Document
    from hmmcore.estimation.training import train
    from hmmcore.model.model import Model
    from hmmcore.settings import Settings
    from hmmcore.tagging.tagger import Tagger
    from hmmcore.tagging.user_lexicon import UserLexicon

__all__ = ["Document", "Model", "Settings", "Tagger", "UserLexicon", "train"]

_HOMES = {
    "Document": "documents.document",
    "Model": "model.model",
    "Settings": "settings",
    "Tagger": "tagging.tagger",
    "UserLexicon": "tagging.user_lexicon",
    "train": "estimation.training",
}


def __getattr__(name: str) -> Any:
    # Importing on first use lets the command line read its options without loading numba.
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmcore' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hmmcore.{_HOMES[name]}"), name)
