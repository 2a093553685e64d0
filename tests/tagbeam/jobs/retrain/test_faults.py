"""A night that is killed, or finds the disk full, at each of its writes in turn."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

# Imports once, and then forks a run for each number that it is given. The run meets its fault at
# that write. Python's audit events show every write, whichever code makes it.
FAULTY_RUNS = """
import errno, itertools, os, signal, sys
import tagbeam.jobs.retrain.night
from hmmcore import Tagger, train
from tagbeam.cli import main

fault, registry, *command = sys.argv[1:]
Tagger(train([[("Load", "VERB"), ("kernels", "NOUN")]])).tag(["once"])

def watch(event, arguments):
    if event == "open":
        writes = fault == "full" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    else:
        writes = event in (("os.mkdir",) if fault == "full" else ("os.rename", "os.remove"))
    if not writes or not str(arguments[0]).startswith(registry):
        return
    if os.path.isdir(arguments[0]) or (event == "os.remove" and not os.path.exists(arguments[0])):
        return
    if next(seen) == target:
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

for line in sys.stdin:
    seen, target = itertools.count(), int(line)
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    sys.stdout = sys.stderr = open(os.devnull, "w")
    sys.addaudithook(watch)
    try:
        main(command)
    except SystemExit as end:
        os._exit(end.code)
    finally:
        os._exit(99)
"""


@pytest.mark.parametrize(("fault", "code"), [("kill", -9), ("full", 1)])
@pytest.mark.slow
def test_a_fault_at_any_write_leaves_a_model_and_the_next_run_recovers(site, python, fault, code):
    a, b, c, *_ = site.parts
    site.put("a", a)
    site.put("b", b[:5])
    site.night()
    shutil.copytree(site.registry, before := Path(site.root, "before"))
    site.put("b", b + c)
    runs = python("-c", FAULTY_RUNS, fault, site.registry, *site.command, "--keep", 1)

    served = []
    for write in itertools.count():
        shutil.rmtree(site.registry)
        shutil.copytree(before, site.registry)
        print(write, file=runs.stdin, flush=True)
        ended = int(runs.stdout.readline())
        if ended == 0:
            break
        assert ended == code
        served.append(json.loads(Path(site.registry, "current.json").read_text())["version"])
        assert site.serves(a, b[:5]) if served[-1] == 1 else site.serves(a, b, c)

        assert site.night("--keep", 1)["version"] == 2
        assert site.serves(a, b, c)
        kinds = [name.partition("/")[0] for name in site.stored("")]
        assert kinds == [
            *("_lock", "counts", "counts", "current.json"),
            *("ledgers", "totals", "versions", "versions"),
        ]
    assert len(served) >= 10
    assert set(served) == ({1, 2} if fault == "kill" else {1})
