"""The tagger as a model of Beam's `RunInference`."""

from collections.abc import Iterable, Sequence
from typing import Any

from apache_beam.ml.inference.base import ModelHandler, PredictionResult

from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import LexiconSource
from tagbeam.inputs.matching import Path
from tagbeam.models import for_workers, load_model
from tagbeam.work.taggers import load_lexicon


class TaggerHandler(ModelHandler[list[str], PredictionResult, Tagger]):
    """From lists of words to `PredictionResult`s, whose `inference` is the list of tags.

    Args:
        model: a model's path or URL. A registry stands for the version that is current now.
        lexicon: the only tags that some words may take, as a mapping or a file's path or URL.
        batching: the arguments of Beam's `BatchElements`, such as `max_batch_size`.
    """

    def __init__(self, model: Path, lexicon: LexiconSource | None = None, **batching: Any) -> None:
        super().__init__()
        self._path = for_workers(model)
        self._lexicon = load_lexicon(lexicon)
        self._batching = batching

    def load_model(self) -> Tagger:
        return Tagger(load_model(self._path), self._lexicon)

    def run_inference(
        self, batch: Sequence[list[str]], model: Tagger, inference_args: object = None
    ) -> Iterable[PredictionResult]:
        results = zip(batch, model.predict(batch), strict=True)
        return [PredictionResult(words, tags, self._path) for words, tags in results]

    def update_model_path(self, model_path: str | None = None) -> None:
        self._path = model_path or self._path

    def batch_elements_kwargs(self) -> dict[str, Any]:
        return self._batching
