"""Scoring a grid of the paper's settings, from one count of the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from hmmcore.estimation.estimate import estimate
from hmmcore.estimation.words.endings import ALL_WORDS
from hmmcore.evaluation.sweep import conclude, run_trial, with_all_words
from hmmcore.settings import Settings
from tagbeam.transforms.score import ScoreModel
from tagbeam.transforms.shared.count import CountPartitions, GatherCounts


@dataclass(eq=False)
class SweepGrid(beam.PTransform):
    """From a pair of `Batch` collections, to train on and to score on, to one `Findings`.

    Every cell is cut from one all-words model, so counting and smoothing happen once. The test text
    is gathered into one element, which gives every worker its sentences in the same order.
    """

    grid: Sequence[Settings]

    def expand(self, texts: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        corpus, test = texts
        counts = corpus | CountPartitions() | GatherCounts()
        default = counts | "EstimateDefault" >> beam.Map(estimate)
        all_words = AsSingleton(counts | "EstimateAllWords" >> beam.Map(estimate, ALL_WORDS))
        gold = AsSingleton(test | "GatherTest" >> beam.combiners.ToList())
        default_score = AsSingleton(test | "ScoreDefault" >> ScoreModel(default))
        cells = list(dict.fromkeys([*self.grid, *map(with_all_words, self.grid)]))
        return (
            corpus.pipeline
            | "Cells" >> beam.Create(cells)
            | "Score" >> beam.Map(run_trial, all_words, gold)
            | "GatherTrials" >> beam.combiners.ToList()
            | "Conclude" >> beam.Map(conclude, self.grid, all_words, default_score)
        )
