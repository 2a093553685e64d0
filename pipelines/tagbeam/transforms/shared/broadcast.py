"""Getting a model to the workers, and building its tagger once in each process."""

import functools
import os
import threading
from dataclasses import dataclass, field
from typing import TypeAlias

import apache_beam as beam

from hmmcore.model.model import Model
from hmmcore.tagging.tagger import Tagger
from tagbeam import storage
from tagbeam.inputs.matching import Path
from tagbeam.models import load_model, resolve_model

ModelSource: TypeAlias = beam.PCollection | Model | Path

_TAGGERS_KEPT = 4
_building = threading.Lock()


@dataclass(frozen=True)
class Artifact:
    """A model as it travels. Runners decode a side input often, and bytes make that cheap."""

    checksum: str
    data: bytes = field(compare=False, repr=False)

    @staticmethod
    def of(model: Model) -> "Artifact":
        return Artifact(model.checksum, model.to_bytes())

    def tagger(self) -> Tagger:
        """The tagger that all threads of this process share."""
        with _building:
            return _build(self)


@functools.lru_cache(maxsize=_TAGGERS_KEPT)
def _build(artifact: Artifact) -> Tagger:
    return Tagger(Model.from_bytes(artifact.data))


def broadcast(model: ModelSource, pipeline: beam.Pipeline) -> beam.pvalue.AsSingleton:
    """A side input that gives an `Artifact`. A path is read once, by a worker.

    A registry stands for the version that is current as the pipeline is built.
    """
    if isinstance(model, beam.PCollection):
        models = model
    elif isinstance(model, Model):
        models = pipeline | "Model" >> beam.Create([model])
    else:
        path = storage.absolute(resolve_model(os.fspath(model)))
        models = pipeline | "ModelPath" >> beam.Create([path]) | "LoadModel" >> beam.Map(load_model)
    return beam.pvalue.AsSingleton(models | "PackModel" >> beam.Map(Artifact.of))
