"""Tagging files as they arrive: watch -> a pipeline for each round of arrivals -> publish.

Rounds, and not one endless pipeline, because Beam's local engine cannot run an endless one in
parallel or let it rest, and its Spark runner cannot run one from Python. A round is a batch job, so
it runs anywhere, and it has one model from start to end.
"""

import logging
import time
from collections.abc import Callable

from hmmcore.corpus.labels import label_of
from hmmcore.errors import InputError, SettingsError
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.text.results import Tally
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.jobs.stream.folder import StreamFolder
from tagbeam.jobs.stream.watching import Arrival, Watcher
from tagbeam.models import Follower, Served, save_model
from tagbeam.runner.results import JobError
from tagbeam.runner.runner import Runner
from tagbeam.storage import StorageError
from tagbeam.storage.privacy import mode_for, narrowest
from tagbeam.transforms.steps.tag_arrivals import Outcome, TagArrivals
from tagbeam.wording import as_flags
from tagbeam.work.taggers import Artifact

# A backlog is published in steps of this many files, and a stop waits for one step at most.
_ROUND_FILES = 500

_log = logging.getLogger(__name__)


class Stream:
    """`tally`, `tagged` and `rejected` count the work since this was made."""

    def __init__(
        self,
        pattern: str,
        model: str,
        output: str,
        *,
        options: ReadOptions,
        writing: WriteOptions,
        runner: Runner,
        settle: float,
        say: Callable[[str], object],
    ) -> None:
        self._watcher = Watcher(pattern, settle, output)
        watched = self._watcher.folder
        if storage.folder_is_missing(watched):
            raise InputError(f"{watched}: there is no such folder to watch. Make it first.")
        inside = storage.join(storage.identity(output), "")
        if storage.join(storage.identity(watched), "").startswith(inside):
            raise SettingsError(f"{output}: holds the watched files. Give another output folder.")
        self._follower = Follower(model)
        self._folder = StreamFolder(output, options, writing)
        self._options, self._writing, self._runner, self._say = options, writing, runner, say
        self._copy: str | None = None
        self._waiting: dict[str, Arrival] = {}
        self._faults: set[str] = set()
        self.tally, self.tagged, self.rejected = Tally(), 0, 0

    def run(self, stopped: Callable[[], bool]) -> None:
        """Go on until `stopped`, which is asked between rounds."""
        pause = storage.poll_seconds(self._watcher.folder)
        with self._folder.held():
            self._serve()
            self._say(f"Watching {self._watcher.folder}")
            while not stopped():
                if not self._look():
                    time.sleep(pause)
                    continue
                served, copy = self._serve()
                if outputs := self._next_round():
                    self._tag(outputs, served, copy)
                elif not self._waiting:
                    time.sleep(pause)

    def _look(self) -> bool:
        """Whether the watched folder could be listed. A fault is reported once while it lasts."""
        seen = True
        try:
            self._waiting.update((arrival.path, arrival) for arrival in self._watcher.poll())
            faults = set(map(str, self._watcher.faults))
        except StorageError as error:
            seen, faults = False, {str(error)}
        for fault in sorted(faults - self._faults):
            _log.warning("%s Trying again.", fault)
        if self._faults and not faults:
            self._say(f"Watching {self._watcher.folder} again.")
        self._faults = faults
        return seen

    def _serve(self) -> tuple[Served, str]:
        """The current model, and a copy of it that pruning the registry cannot take away."""
        served = self._follower.current()
        copy = storage.join(self._folder.work, f"{served.version}-{served.model.checksum}.hmm")
        # The output folder goes with the watched one if it lies inside.
        if (self._waiting or copy != self._copy) and self._folder.take_again():
            self._copy = None
        if copy != self._copy:
            self._writing.for_model(served.model)
            save_model(served.model, copy)
            self._copy = copy
            self._folder.clear_work(keep=copy)
            if self._runner.is_local:
                self._artifact(served, copy).tagger(model=served.model).warm_up()
            if served.version is not None:
                self._say(f"Serving version {served.version}.")
        return served, copy

    def _artifact(self, served: Served, copy: str) -> Artifact:
        return Artifact(served.model.checksum, copy, series=self._folder.path)

    def _next_round(self) -> dict[str, Arrival]:
        """Waiting files that need tagging, by their outputs' names."""
        outputs: dict[str, Arrival] = {}
        for arrival in list(self._waiting.values()):
            try:
                name = self._folder.output_for(arrival)
            except InputError as error:
                name = None
                self._reject(
                    arrival, as_flags(str(error)), mode_for(arrival.path, self._folder.path)
                )
            if name in outputs:  # The next round sees which of the two has the name.
                continue
            del self._waiting[arrival.path]
            if name is not None:
                outputs[name] = arrival
            if len(outputs) == _ROUND_FILES:
                break
        return outputs

    def _tag(self, outputs: dict[str, Arrival], served: Served, copy: str) -> None:
        files = [
            InputFile(each.path, each.path, 0, label_of(each.name)) for each in outputs.values()
        ]
        step = TagArrivals(
            files, self._artifact(served, copy), self._options, self._writing, self._folder.work
        )
        # A fault may quote its file.
        modes = {file.path: mode_for(file.path, self._folder.path) for file in files}
        work, mode = self._folder.work, narrowest(modes.values())
        found = self._runner.collect(lambda p: p | step, Outcome, work, mode)
        outcomes = {outcome.path: outcome for outcome in found}
        if outcomes.keys() != {file.path for file in files}:
            raise JobError(f"{self._folder.path}: the receipts do not match the inputs. Restart.")
        stamps = storage.stamps(list(outcomes))
        for name, arrival in outputs.items():
            outcome = outcomes[arrival.path]
            if stamps.get(arrival.path) != arrival.stamp:
                self._watcher.forget(arrival.path)  # It changed as it was read.
            elif outcome.fault:
                self._reject(arrival, outcome.fault, modes[arrival.path])
            else:
                self._publish(arrival, name, outcome, served, modes[arrival.path])
        self._folder.clear_work(keep=copy)

    def _publish(
        self, arrival: Arrival, name: str, outcome: Outcome, served: Served, mode: int
    ) -> None:
        try:
            self._folder.publish(arrival, name, outcome, served)
        except InputError as error:
            self._reject(arrival, str(error), mode)
        else:
            self.tally += outcome.tally
            self.tagged += 1

    def _reject(self, arrival: Arrival, reason: str, mode: int) -> None:
        self._folder.reject(arrival, reason, mode)
        self.rejected += 1
        self._say(f"Rejected: {reason}")
