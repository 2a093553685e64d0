"""Running a pipeline: Beam's options, the local default, results and workers' errors."""

import argparse
import collections
import logging
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
)
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineState, create_runner

from hmmcore.errors import SettingsError, TaggerError
from tagbeam import storage
from tagbeam.runner.job_server import check_options_on_submit
from tagbeam.runner.results import JobError, hand_back, receive
from tagbeam.transforms.shared.metrics import NAMESPACE

Build = Callable[[beam.Pipeline], beam.PCollection]

_LOCAL_RUNNERS = {"direct", "directrunner", "fnapi", "fnapirunner"}
_STEP_NOTE = re.compile(r" \[while running '.*", re.DOTALL)
_REMOTE_ERROR = re.compile(r"\b(?:hmmcore|tagbeam)\.[\w.]*?(\w+Error): (.+)")

_log = logging.getLogger(__name__)


class Runner:
    """Runs pipelines as Beam's command-line flags say. Making one also configures the stores.

    With no runner named, or `DirectRunner`, it is Beam's in-process engine with a thread for each
    core. Beam's own `DirectRunner` would download Prism, and its other parallel modes listen on
    every interface. Threads are enough, because the kernels release the GIL.
    """

    def __init__(self, flags: Sequence[str] = ()) -> None:
        name = PipelineOptions(list(flags)).view_as(StandardOptions).runner
        self.is_local = name is None or name.lower() in _LOCAL_RUNNERS
        defaults = [f"--direct_num_workers={usable_cores()}"] if self.is_local else []
        self._options = PipelineOptions([*defaults, *flags])
        self._name, self._flags = name, list(flags)
        FileSystems.set_options(self._options)

    def label(self, work: str) -> str | None:
        """For a progress bar, which only workers in this process can move."""
        return work if self.is_local else None

    def run(self, build: Callable[[beam.Pipeline], object]) -> None:
        """Build a pipeline and wait for it. Bad input on a worker is raised as a plain error."""
        try:
            engine = FnApiRunner() if self.is_local else create_runner(self._name)
            pipeline = beam.Pipeline(engine, self._options)
        except (ImportError, ValueError) as error:
            raise SettingsError(str(error)) from error
        check_options_on_submit(engine, self._flags)
        build(pipeline)
        try:
            result = pipeline.run()
            state = result.wait_until_finish()
        except TaggerError as error:
            raise type(error)(_STEP_NOTE.sub("", str(error))) from error
        except Exception as error:
            # From another process, the worker's error arrives as the text of a traceback.
            if ours := _REMOTE_ERROR.search(str(error)):
                kinds = {kind.__name__: kind for kind in _kinds_of(TaggerError)}
                raise kinds.get(ours[1], JobError)(_STEP_NOTE.sub("", ours[2])) from error
            if self.is_local:
                raise
            cause = str(error) or "the job server did not answer. Check --job_endpoint."
            raise JobError(f"the job failed on {self._name}: {cause}") from error
        if state != PipelineState.DONE:
            raise JobError(f"the job ended as {state}. See the runner's log.")
        if _log.isEnabledFor(logging.INFO):
            _log.info("Counters: %s", _counters(result))

    def collect[Result](
        self,
        build: Build,
        kind: type[Result],
        shared_folder: str | None = None,
        mode: int | None = None,
    ) -> list[Result]:
        """Run a pipeline and return the few elements, each a `kind`, that `build` gives.

        They come back through a folder that the workers can reach too: the one given, else
        Beam's `--temp_location`, else this machine's temporary folder. `mode` is the widest
        permissions that they may have there.
        """
        parent = shared_folder or self._options.view_as(GoogleCloudOptions).temp_location
        with storage.scratch_folder(storage.absolute(parent) if parent else None) as folder:
            path = storage.join(folder, "result")
            self.run(lambda p: build(p) | beam.combiners.ToList() | beam.Map(hand_back, path, mode))
            return receive(path, kind)


def _counters(result: Any) -> str:
    totals: collections.Counter[str] = collections.Counter()
    for counter in result.metrics().query(MetricsFilter().with_namespace(NAMESPACE))["counters"]:
        totals[counter.key.metric.name] += counter.result
    return " ".join(f"{name}={total}" for name, total in sorted(totals.items())) or "none"


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def option_parser() -> argparse.ArgumentParser:
    """A parser of all Beam's options, which raises `ArgumentError` on a bad value."""
    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    parsers[0].exit_on_error = False
    return parsers[0]


def _kinds_of(error: type[TaggerError]) -> list[type[TaggerError]]:
    return [each for kind in error.__subclasses__() for each in (kind, *_kinds_of(kind))]
