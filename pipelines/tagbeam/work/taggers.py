"""The taggers of a process, each built once from a model and a lexicon."""

import os
import threading
from dataclasses import dataclass, field

from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import LexiconSource, UserLexicon
from tagbeam import storage
from tagbeam.models import load_model, resolve_model

_TAGGERS_KEPT = 8
_taggers: dict[tuple[str, UserLexicon | None], Tagger] = {}
_building = threading.Lock()


@dataclass(frozen=True)
class Artifact:
    """A model as it travels. Runners decode a side input often, and bytes make that cheap.

    Attributes:
        source: its bytes, or the path of a file that never changes.
        series: a name that it shares with the models that will take its place, if any will.
    """

    checksum: str
    source: bytes | str = field(compare=False, repr=False)
    series: str | None = None

    @staticmethod
    def of(model: Model, series: str | None = None) -> Artifact:
        return Artifact(model.checksum, model.to_bytes(), series)

    def tagger(self, lexicon: UserLexicon | None = None, model: Model | None = None) -> Tagger:
        """The tagger that all threads of this process share. It outlasts a pipeline.

        A caller that has the `model` in hand saves loading it again.
        """
        key, source = (self.series or self.checksum, lexicon), self.source
        with _building:
            tagger = _taggers.pop(key, None)
            if tagger is None or tagger.model.checksum != self.checksum:
                if model is None:
                    model = (
                        load_model(source) if isinstance(source, str) else Model.from_bytes(source)
                    )
                tagger = Tagger(model, lexicon)
            _taggers[key] = tagger
            if len(_taggers) > _TAGGERS_KEPT:
                del _taggers[next(iter(_taggers))]
            return tagger


def checked_model(path: str, lexicon: UserLexicon | None) -> tuple[str, Model]:
    """The one version that a job keeps to. A bad one is refused before a cluster is started."""
    model = load_model(path := resolve_model(path))
    if lexicon is not None:
        Artifact(model.checksum, path).tagger(lexicon, model)
    return path, model


def load_lexicon(source: LexiconSource | None, encoding: str = "utf-8") -> UserLexicon | None:
    """The driver reads a path or URL. The words travel with the pipeline's steps."""
    if not isinstance(source, str | os.PathLike):
        return None if source is None else UserLexicon.of(source)
    path = os.fspath(source)
    with storage.reporting("read", path), storage.open_file(path) as file:
        return UserLexicon.read(file, path, encoding)
