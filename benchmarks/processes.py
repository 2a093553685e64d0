"""What a whole process costs."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_megabytes: float


def run_python(*arguments: object, stdin: str = "") -> tuple[Cost, str]:
    """Run Python with these arguments. Returns the cost and its standard output."""
    # A child's peak memory starts from its parent's, so a small process goes between.
    command = [sys.executable, __file__, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command[2:])} failed:\n{done.stderr}")
    return Cost(*json.loads(done.stderr.splitlines()[-1])), done.stdout


def run(*arguments: object, stdin: str = "") -> tuple[Cost, str]:
    """Run a `tagbeam` command."""
    return run_python("-m", "tagbeam", *arguments, stdin=stdin)


if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)
    print(f"\n{json.dumps(cost)}", file=sys.stderr)
    sys.exit(status != 0)
