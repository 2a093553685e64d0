import os
import pickle
import sys
import threading
import types
from pathlib import Path

import apache_beam as beam
import pytest

from hmmcore.errors import InputError
from tagbeam.runner.results import JobError
from tagbeam.runner.runner import Runner, usable_cores


@pytest.fixture
def probe(monkeypatch):
    """State that survives the pickling of a step, because it is found by module name."""
    module = types.ModuleType("probe")
    monkeypatch.setitem(sys.modules, "probe", module)
    return module


def meet(_):
    sys.modules["probe"].barrier.wait(timeout=30)
    return threading.get_ident()


@pytest.mark.parametrize("flags", [[], ["--runner", "DirectRunner"]])
def test_a_local_run_works_on_every_core_at_once(probe, flags):
    cores = usable_cores()
    probe.barrier = threading.Barrier(cores)
    threads = Runner(flags).collect(lambda p: p | beam.Create(range(cores)) | beam.Map(meet), int)
    assert len(set(threads)) == cores


def open_sockets(_=None):
    links = [os.path.realpath(path) for path in Path("/proc/self/fd").iterdir()]
    return {link for link in links if "socket:" in link}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_local_run_has_no_socket_open():
    before = open_sockets()
    found = Runner().collect(lambda p: p | beam.Create(range(4)) | beam.Map(open_sockets), set)
    assert set().union(*found) <= before


def test_an_error_that_arrives_as_text_is_reduced_to_its_message():
    def fail(_):
        raise RuntimeError(
            "Traceback (most recent call last):\n  ...\n"
            "hmmcore.errors.InputError: a.pos:3: no tag. [while running 'Read']\n\tat java..."
        )

    with pytest.raises(InputError, match=r"^a\.pos:3: no tag\.$"):
        Runner().run(lambda p: p | beam.Create([0]) | beam.Map(fail))


def test_results_pass_through_a_folder_that_other_users_cannot_read(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def modes(pipeline):
        folders = tmp_path.glob("_tagbeam-*")
        return pipeline | beam.Create([folder.stat().st_mode & 0o777 for folder in folders])

    assert Runner().collect(modes, int) == [0o700]


def test_whoever_can_write_the_shared_folder_runs_no_code_on_the_driver(tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    run = Runner.run

    def run_and_swap(*arguments):
        run(*arguments)
        (result,) = tmp_path.glob("*/result")
        result.write_bytes(pickle.dumps(Trap()))

    monkeypatch.setattr(Runner, "run", run_and_swap)
    with pytest.raises(JobError, match="not what the workers should have left"):
        Runner().collect(lambda p: p | beam.Create([1]), int, str(tmp_path))
    assert not (tmp_path / "sprung").exists()
