"""Users' lexicons, wherever they are stored, and the taggers that obey them."""

import functools
import os
import threading

from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import LexiconSource, UserLexicon
from tagbeam import storage

_TAGGERS_KEPT = 8
_building = threading.Lock()


def load_lexicon(source: "LexiconSource | None", encoding: str = "utf-8") -> UserLexicon | None:
    """The driver reads a path or URL. The words travel with the pipeline's steps."""
    if not isinstance(source, str | os.PathLike):
        return None if source is None else UserLexicon.of(source)
    path = os.fspath(source)
    with storage.reporting("read", path), storage.open_file(path) as file:
        return UserLexicon.read(file, path, encoding)


def check_lexicon(lexicon: UserLexicon | None, model: Model) -> None:
    """Refuse a lexicon that does not suit the model, before a cluster is asked to start."""
    if lexicon is not None:
        Tagger(model, lexicon)


def restricted(tagger: Tagger, lexicon: UserLexicon | None) -> Tagger:
    """The tagger with the lexicon, which all threads of this process share."""
    if lexicon is None:
        return tagger
    with _building:
        return _build(tagger, lexicon)


@functools.lru_cache(maxsize=_TAGGERS_KEPT)
def _build(tagger: Tagger, lexicon: UserLexicon) -> Tagger:
    return Tagger(tagger.model, lexicon)
