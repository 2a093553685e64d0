"""The second output of a transform that goes on past bad input."""

from typing import Any

import apache_beam as beam

from hmmcore.corpus.chunk import Reject
from tagbeam.transforms.shared import metrics

_REJECTS = "rejects"


def letter(reject: object) -> beam.pvalue.TaggedOutput:
    metrics.REJECTS.inc()
    return beam.pvalue.TaggedOutput(_REJECTS, reject)


def apart(
    elements: beam.PCollection, label: str, step: beam.ParDo, result: object
) -> tuple[beam.PCollection, beam.PCollection]:
    """Apply a step, and return its results and its letters."""
    outputs: Any = elements | label >> step.with_outputs(_REJECTS, main="results")
    outputs.results.element_type, outputs[_REJECTS].element_type = result, Reject
    return outputs.results, outputs[_REJECTS]
