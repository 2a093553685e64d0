"""Scoring versions and a candidate on the holdout."""

import collections
import functools
import hashlib
import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import Counts
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.counts.untagged.language import Language
from hmmcore.errors import ArtifactError, InputError, SettingsError
from hmmcore.evaluation.raw.score import Measure, RawScore, score_raw
from hmmcore.evaluation.score import Score, score
from hmmcore.formats.options import ReadOptions
from hmmcore.kernels.vocabulary import distinct
from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch
from hmmcore.text.overlap import Sentences
from hmmcore.text.tagset import ALL, LAYERS
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.jobs.retrain.options import RELEASE
from tagbeam.registry.ledger import Ledger, digest_of
from tagbeam.registry.store import Registry
from tagbeam.registry.stored import RegistryError
from tagbeam.work.shards import Piece

_TAGS_NAMED = 5


class Loss(NamedTuple):
    """The holdout's words with a tag, and how many of them were right before and after."""

    tag: str
    words: int
    before: int
    after: int


def check_apart(holdout: list[InputFile], corpus: list[InputFile]) -> None:
    trained_on = {storage.identity(file.path) for file in corpus}
    for file in holdout:
        if storage.identity(file.path) in trained_on:
            raise SettingsError(
                f"{file.name}: is in the holdout and in the corpus, so the gate would test the "
                "model on its own training text. Move it, or narrow --corpus."
            )


class Holdout:
    """Gold text. It is read through at once, so that a bad one stops a run before it counts."""

    def __init__(self, files: list[InputFile], options: ReadOptions):
        self.files, self._options = files, options
        self.tags: collections.Counter[str] = collections.Counter()
        content, treebanks = hashlib.sha256(), set()
        for batch in self._batches():
            assert batch.tags is not None
            if batch.heads is not None:
                treebanks.add(batch.source)
            content.update(batch.data)
            names, tags = distinct(batch.data, batch.tags)
            self.tags.update(dict(zip(names, np.bincount(tags[tags >= 0]).tolist(), strict=True)))
        if not self.tags:
            raise InputError("the holdout has no tagged words. Check it and --tag-column.")
        self._treebanks = [file for file in files if file.name in treebanks]
        self.digest = digest_of(content.digest(), options, RELEASE)
        self.sentences = Sentences.of(self._batches())

    @cached_property
    def counts(self) -> Counts:
        counter = Counter()
        for batch in self._batches():
            counter.add(batch)
        return counter.counts()

    @cached_property
    def language(self) -> Language:
        counter = UntaggedCounter()
        for batch in self._batches():
            counter.add(batch)
        return Language.of(counter.counts().surroundings)

    def score(self, tagger: Tagger) -> Score:
        return Score.merge(score(tagger, batch) for batch in self._batches())

    def measures(self, tagger: Tagger, found: Score) -> dict[str, Measure]:
        """The layers of its `score`, and how it splits the running text of files that have one."""
        layers = {
            name: Measure(words, words, right) for name, (words, right) in found.layers.items()
        }
        if not self._treebanks:
            return layers
        raw = RawScore.merge(score_raw(tagger, self._batches_of(file)) for file in self._treebanks)
        return layers | {"words": raw.words, "tokens": raw.tokens, "sentences": raw.sentences}

    def score_version(self, registry: Registry, number: int) -> Score:
        return self.score(Tagger(_model_of(registry, number)))

    def _batches(self) -> Iterator[Batch]:
        return (batch for file in self.files for batch in self._batches_of(file))

    def _batches_of(self, file: InputFile) -> Iterator[Batch]:
        return (chunk.batch() for chunk in Piece(file).chunks(self._options))


def score_rivals(registry: Registry, holdout: Holdout, *, force: bool) -> None:
    """Bring the rivals' accuracies up to date. With `force`, one that does not load is dropped."""
    ledger = registry.ledger
    if ledger.holdout != holdout.digest:
        ledger.holdout, ledger.rivals = holdout.digest, dict.fromkeys(ledger.rivals)
        ledger.measures = {}
    ledger.measures = {n: each for n, each in ledger.measures.items() if n in ledger.rivals}
    for number, accuracy in list(ledger.rivals.items()):
        try:
            if accuracy is None or number not in ledger.measures:
                found = holdout.score(tagger := Tagger(_model_of(registry, number)))
                ledger.rivals[number] = found.accuracy
                ledger.measures[number] = f1_of(holdout.measures(tagger, found))
            elif number == ledger.current:
                registry.artifact(ledger.versions[number])
        except ArtifactError as error:
            if not force:
                raise RegistryError(
                    f"{error} Pass --force to promote a model without comparing it to this one."
                ) from error
            del ledger.rivals[number]


def f1_of(measures: Mapping[str, Measure]) -> dict[str, float]:
    return {name: measure.f1 for name, measure in measures.items()}


def other_loss(ledger: Ledger, found: Mapping[str, Measure], tolerance: float) -> str | None:
    """Why a candidate's splitting or layers are worse than a rival's, by more than chance explains.

    A holdout has few sentences, so their F1 moves by a point with any new text.
    """
    for name in dict.fromkeys(name for n in ledger.rivals for name in ledger.measures[n]):
        scores = {n: ledger.measures[n].get(name, 0.0) for n in ledger.rivals}
        best = max(scores, key=lambda number: (scores[number], number))
        if (measure := found.get(name)) is None:
            return f"it lacks the {name} layer of version {best}"
        errors = (1 - scores[best]) * scores[best] * measure.gold
        chance = 2 * math.sqrt(errors + 2) / max(measure.gold, 1)
        if (loss := 100 * (scores[best] - measure.f1)) > tolerance + 100 * chance:
            what = f"{name} layer is" if name in LAYERS else f"{name} from raw text are"
            return f"its {what} {loss:.2f} points below version {best}'s"
    return None


def tags_of(registry: Registry) -> dict[str, int]:
    """The current model's tags with their counts."""
    model = _current_model(registry)
    return dict(zip(model.tags, model.tag_counts[:-1].tolist(), strict=True)) if model else {}


def layers_of(registry: Registry) -> tuple[str, ...]:
    """The current model's layers beside the tag."""
    model = _current_model(registry)
    return model.layers_among(ALL) if model else ()


def _current_model(registry: Registry) -> Model | None:
    """None until `score_rivals` has found it whole."""
    ledger = registry.ledger
    return _model_of(registry, ledger.current) if ledger.current in ledger.rivals else None


@functools.lru_cache(1)
def _model_of(registry: Registry, number: int) -> Model:
    version = registry.ledger.versions[number]
    return Model.from_bytes(registry.artifact(version), registry.path(version.model))


def losses(before: Score, after: Score) -> list[Loss]:
    """The tags that lost the most words."""
    words: collections.Counter[str] = collections.Counter()
    for (tag, _), count in after.confusions.items():
        words[tag] += count
    each = [
        Loss(tag, count, *(side.confusions.get((tag, tag), 0) for side in (before, after)))
        for tag, count in words.items()
    ]
    worse = [loss for loss in each if loss.after < loss.before]
    return sorted(worse, key=lambda loss: loss.after - loss.before)[:_TAGS_NAMED]
