"""Models that change under a stream: a registry, or an unbounded collection of models."""

import functools
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.transforms import trigger
from apache_beam.transforms.window import GlobalWindows

from hmmcore.errors import ArtifactError
from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam import storage
from tagbeam.models import Follower, is_registry, resolve_model
from tagbeam.transforms.shared.broadcast import ModelSource
from tagbeam.work.taggers import Artifact

_starting = threading.Lock()


_follower_of = functools.cache(Follower)


@dataclass(frozen=True)
class Current:
    """Stands for a registry's current version. Each worker process reads the registry itself."""

    registry: str

    def tagger(self, lexicon: UserLexicon | None) -> Tagger:
        with _starting:
            follower = _follower_of(self.registry)
        return Artifact.of(follower.current().model, self.registry).tagger(lexicon)


def followed_registry(model: ModelSource) -> Current | None:
    """None unless the model is a registry's path."""
    if not isinstance(model, str | os.PathLike) or not is_registry(os.fspath(model)):
        return None
    resolve_model(os.fspath(model))  # A wrong path is refused as the pipeline is built.
    return Current(storage.absolute(os.fspath(model)))


class Issued(NamedTuple):
    microseconds: int
    artifact: Artifact


def _issued(model: Model, timestamp: Any = beam.DoFn.TimestampParam) -> Issued:
    return Issued(timestamp.micros, Artifact.of(model))


def issues(models: beam.PCollection) -> beam.pvalue.AsIter:
    """A side input of the models so far, for `latest`."""
    issued = models | "PackModel" >> beam.Map(_issued)
    if models.windowing.is_default():  # That window would never close, so nothing would be tagged.
        issued |= "EachModel" >> beam.WindowInto(
            GlobalWindows(),
            trigger=trigger.Repeatedly(trigger.AfterCount(1)),
            accumulation_mode=trigger.AccumulationMode.DISCARDING,
        )
    return beam.pvalue.AsIter(issued)


def latest(models: Iterable[Issued]) -> Artifact:
    """The model with the latest timestamp. The checksum breaks a tie alike on every worker."""
    last = max(models, key=lambda each: (each.microseconds, each.artifact.checksum), default=None)
    if last is None:
        raise ArtifactError("an element's window has no model. Give every window one.")
    return last.artifact
