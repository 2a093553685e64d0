"""From tagged text to a model."""

from dataclasses import dataclass, field

import apache_beam as beam

from hmmcore.estimation.estimate import estimate
from hmmcore.settings import Settings
from tagbeam.transforms.shared.count import PARTITIONS, CountPartitions, GatherCounts


@dataclass(eq=False)
class TrainModel(beam.PTransform):
    """Train one `Model` on bounded `Batch` elements, or on sentences as lists of (word, tag).

    Attributes:
        settings: what kind of model to estimate.
        partitions: how many ways the counts are merged in parallel. The model does not depend on
            it. Raise it for a very large vocabulary. More than 256 are not used.
        untagged: bounded text to learn about rare words from: strings of raw text, lists of words,
            or what `ReadUntagged` gives.
    """

    settings: Settings = field(default_factory=Settings)
    partitions: int = PARTITIONS
    untagged: beam.PCollection | None = None

    def expand(self, corpus: beam.PCollection) -> beam.PCollection:
        parts = corpus | CountPartitions(self.partitions)
        if self.untagged is not None:
            self.settings.check_untagged()
            more = self.untagged | "Untagged" >> CountPartitions(self.partitions, untagged=True)
            parts = (parts, more) | beam.Flatten()
        return parts | GatherCounts() | "Estimate" >> beam.Map(estimate, self.settings)
