"""The paper's experiment: shards -> counts -> a model per cell -> scores -> findings."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import apache_beam as beam

from hmmcore.evaluation.sweep import Findings
from hmmcore.settings import Settings
from tagbeam import storage
from tagbeam.inputs.corpus_files import corpus_files, plain_path
from tagbeam.inputs.matching import InputFile, Inputs
from tagbeam.runner.runner import Runner
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.steps.sweep import SweepGrid
from tagbeam.work.sources import Sources

_log = logging.getLogger(__name__)


def sweep(sources: Sources, test: Inputs, grid: Sequence[Settings], runner: Runner) -> Findings:
    """Train on `sources` with each of the grid's settings, and score on `test`, read likewise."""
    sources = replace(sources, options=replace(sources.options, layers=()))
    test_files = corpus_files(test, "scoring")
    corpus = sources.shards(_held_apart(corpus_files(sources.inputs), test_files))
    gold = sources.shards(test_files)
    shards = corpus + [shard for shard in gold if shard not in corpus]
    with sources.reading(shards, runner.label("Sweeping")) as plan:

        def build(pipeline: beam.Pipeline) -> beam.PCollection:
            return (
                pipeline | "ReadCorpus" >> ReadShards(plan._replace(shards=corpus)),
                pipeline | "ReadTest" >> ReadShards(plan._replace(shards=gold)),
            ) | SweepGrid(grid)

        (findings,) = runner.collect(build, Findings)
    findings.default.check_tag_set()
    return findings


def _held_apart(files: list[InputFile], test: list[InputFile]) -> list[InputFile]:
    """The training files without the test files and their twins, which a folder may hold too."""
    held_out = {storage.identity(plain_path(file)) for file in test}
    others = [file for file in files if storage.identity(plain_path(file)) not in held_out]
    if not others:
        _log.warning("The test files are the training files, so no word is unseen.")
    elif len(others) < len(files):
        _log.warning("Test files left out of training: %d.", len(files) - len(others))
    return others or files
