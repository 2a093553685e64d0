import contextlib
import json
import os
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "deploy/cluster/cluster.sh"
RUN = Path(os.environ.get("TAGBEAM_CLUSTER", ROOT / ".cluster")) / "run"


def below(process):
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{process}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in map(int, listing.read_text().split()):
                    yield child
                    yield from below(child)


def open_files(process):
    with contextlib.suppress(OSError):
        return [os.path.realpath(link) for link in Path(f"/proc/{process}/fd").iterdir()]
    return []


class Cluster:
    """Runs the installed command beside the cluster, locally unless `on` names a runner."""

    def options(self, runner):
        return subprocess.check_output([SCRIPT, "options", runner], text=True).split()

    def start(self, *words, on=None):
        command = [SCRIPT, "run", *map(str, words), *(self.options(on) if on else [])]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def finish(self, process, code=0):
        try:
            out, said = process.communicate(timeout=240)
        finally:
            process.kill()
        assert process.returncode == code, said
        return out, said

    def tagbeam(self, *words, on=None, code=0):
        return self.finish(self.start("tagbeam", *words, on=on), code)

    def processes(self, mark=""):
        found = []
        for process in below(int((RUN / "holder").read_text())):
            with contextlib.suppress(OSError):
                if mark in Path(f"/proc/{process}/cmdline").read_text():
                    found.append(process)
        return found

    def kill_while_reading(self, driver, path, mark):
        """Once two Python workers have `path` open, kill the newest process with `mark`."""
        readers = set()
        while len(readers) < 2:
            assert driver.poll() is None, driver.communicate()
            assert str(path) not in open_files(driver.pid)
            readers |= {p for p in self.processes("SdkHarness") if str(path) in open_files(p)}
            time.sleep(0.02)
        os.kill(max(self.processes(mark)), signal.SIGKILL)

    def tasks(self):
        """The ends of the last Spark job's tasks, from Spark's own event log."""
        log = max((RUN / "events").glob("app-*"))
        events = map(json.loads, log.read_text().splitlines())
        return [event for event in events if event["Event"] == "SparkListenerTaskEnd"]

    def shards_by_executor(self, shards):
        """In the stage that read exactly that many records and took longest."""
        stages, times = {}, Counter()
        for task in self.tasks():
            stage, metrics = task["Stage ID"], task["Task Metrics"]
            read = metrics["Shuffle Read Metrics"]["Total Records Read"]
            stages.setdefault(stage, Counter())[task["Task Info"]["Executor ID"]] += read
            times[stage] += metrics["Executor Run Time"]
        return stages[max((s for s in stages if stages[s].total() == shards), key=times.get)]


@pytest.fixture(scope="session")
def cluster():
    subprocess.run([SCRIPT, "start"], check=True)
    cluster = Cluster()
    try:
        yield cluster
    finally:
        started = cluster.processes()
        subprocess.run([SCRIPT, "stop"], check=True)
    deadline = time.monotonic() + 20
    while left := [process for process in started if open_files(process)]:
        assert time.monotonic() < deadline, left
        time.sleep(0.1)
