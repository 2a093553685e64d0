"""Getting a model to the workers."""

import apache_beam as beam

from hmmcore.model.model import Model
from tagbeam.inputs.matching import Path
from tagbeam.models import for_workers, load_model
from tagbeam.work.taggers import Artifact

type ModelSource = beam.PCollection | Model | Artifact | Path


def broadcast(model: ModelSource, pipeline: beam.Pipeline) -> beam.pvalue.AsSingleton:
    """A side input that gives an `Artifact`. A path is read once, by a worker.

    A registry stands for the version that is current as the pipeline is built.
    """
    if isinstance(model, Artifact):
        return beam.pvalue.AsSingleton(pipeline | "Artifact" >> beam.Create([model]))
    if isinstance(model, beam.PCollection):
        models = model
    elif isinstance(model, Model):
        models = pipeline | "Model" >> beam.Create([model])
    else:
        path = for_workers(model)
        models = pipeline | "ModelPath" >> beam.Create([path]) | "LoadModel" >> beam.Map(load_model)
    return beam.pvalue.AsSingleton(models | "PackModel" >> beam.Map(Artifact.of))
