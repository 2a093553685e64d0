"""What `tagbeam stream` spends on a new file and on idling, beside few and many old ones.

Delay is from an input's last write to its output's rename. Linux only.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing.bench import Bench, heading, row
from timing.core import documents_of

_OLD_FILES, _NEW_FILES = (100, 100_000), 10
_PAUSE, _IDLE_SECONDS = 1.0, 60


def _cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def _delay(stream: subprocess.Popen, path: Path, out: Path) -> float:
    while not (output := out / f"{path.stem}.conllu").exists():
        if stream.poll() is not None:
            raise SystemExit("The stream has stopped.")
        time.sleep(0.05)
    return output.stat().st_ctime - path.stat().st_mtime


def _measure(bench: Bench, old: int, texts: list[str]) -> None:
    inbox, out = bench.folder / f"in{old}", bench.folder / f"out{old}"
    inbox.mkdir()
    paths = [inbox / f"{number:06}.txt" for number in range(old + _NEW_FILES)]
    for path, text in zip(paths[:old], texts, strict=False):
        path.write_text(text, "utf-8")
    command = ["-m", "tagbeam", "stream", "--watch", inbox, "-m", bench.model("en_ewt"), "-o", out]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as stream:
        try:
            backlog = max(_delay(stream, path, out) for path in reversed(paths[:old]))
            time.sleep(5)
            marks, delays = [_cpu_seconds(stream.pid)], []
            for path, text in zip(paths[old:], texts[old:], strict=False):
                path.write_text(text, "utf-8")
                delays.append(_delay(stream, path, out))
                time.sleep(_PAUSE)
            marks.append(_cpu_seconds(stream.pid))
            time.sleep(_IDLE_SECONDS)
            idle, memory = _cpu_seconds(stream.pid) - marks[1], _megabytes(stream.pid)
        finally:
            stream.terminate()
    new = f"{(marks[1] - marks[0]) / _NEW_FILES:.2f}", f"{statistics.median(delays):.1f}"
    row(f"{old:,}", f"{backlog:.0f}", *new, f"{idle / _IDLE_SECONDS:.1%}", f"{memory:.0f}")


def table(bench: Bench) -> None:
    heading("Old files", "Tagging those, s", "A new file, CPU s", "Its delay, s", "Idle CPU", "MB")
    texts = documents_of(bench.prose("en"), 100)
    for old in _OLD_FILES:
        _measure(bench, old, texts)
