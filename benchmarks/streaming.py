"""Soak `tagbeam stream`: delay and memory by the minute, then the cost of idling.

    python benchmarks/streaming.py [--minutes 10] [--rate 5]

Small files of the bundled sample arrive at a steady rate and stay in the watched folder. The
registry changes between two versions twice a minute. Each output is checked against the version
in its record. Delay is from an input's last write to its output's rename. Linux only.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

TAGBEAM = [sys.executable, "-m", "tagbeam"]
SAMPLE = files("tagbeam") / "sample"
_IDLE_SECONDS = 30
_SECONDS_PER_VERSION = 30


def tagbeam(*arguments: object) -> bytes:
    return subprocess.run([*TAGBEAM, *map(str, arguments)], check=True, capture_output=True).stdout


def uncommented(conllu: bytes) -> bytes:
    """Comments hold the input's name."""
    return b"\n".join(line for line in conllu.split(b"\n") if not line.startswith(b"#"))


def make_registry(root: Path, text: Path) -> tuple[dict[int, bytes], dict[int, bytes]]:
    """Each version's pointer, and what it makes of the text."""
    lines = (SAMPLE / "train.pos").read_text("utf-8").splitlines(keepends=True)
    (root / "corpus").mkdir()
    pointers, expected = {}, {}
    for version, part in ((1, lines[:100]), (2, lines[100:])):
        (root / f"corpus/{version}.pos").write_text("".join(part), "utf-8")
        sources = ["--corpus", root / "corpus", "--holdout", SAMPLE / "heldout.pos"]
        tagbeam("retrain", *sources, "--registry", root / "models", "--force")
        pointers[version] = (root / "models/current.json").read_bytes()
        expected[version] = uncommented(tagbeam("tag", text, "-m", root / "models"))
    assert expected[1] != expected[2]
    return pointers, expected


def megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def soak(root: Path, minutes: int, rate: int) -> None:
    lines = (SAMPLE / "heldout.pos").read_text("utf-8").splitlines()
    text = "".join(" ".join(w.rpartition("/")[0] for w in line.split()) + "\n" for line in lines)
    (root / "text.txt").write_text(text, "utf-8")
    pointers, expected = make_registry(root, root / "text.txt")
    inbox, out, per_minute = root / "in", root / "out", 60 * rate
    inbox.mkdir()
    command = [*TAGBEAM, "stream", "--watch", inbox / "*.txt", "-m", root / "models", "-o", out]
    memory = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as stream:
        try:
            next(line for line in stream.stderr if line.startswith("Watching"))
            started = time.monotonic()
            for number in range(minutes * per_minute):
                time.sleep(max(0, started + number / rate - time.monotonic()))
                turn, within = divmod(number, _SECONDS_PER_VERSION * rate)
                if not within:
                    (root / "pointer").write_bytes(pointers[1 + turn % 2])
                    (root / "pointer").replace(root / "models/current.json")
                (inbox / f"{number}.txt").write_text(text, "utf-8")
                if (number + 1) % per_minute == 0:
                    memory.append(megabytes(stream.pid))
            time.sleep(5)
            before = cpu_seconds(stream.pid)
            time.sleep(_IDLE_SECONDS)
            idle = (cpu_seconds(stream.pid) - before) / _IDLE_SECONDS
        finally:
            stream.terminate()
        said = stream.stderr.read()
    assert stream.returncode == 0, said

    print("Minute  Median delay  Worst delay  Memory")
    for minute in range(minutes):
        delays = []
        for number in range(minute * per_minute, (minute + 1) * per_minute):
            output = out / f"{number}.conllu"
            record = json.loads((out / f"_records/{output.name}.json").read_bytes())
            assert uncommented(output.read_bytes()) == expected[record["version"]], output
            delays.append(output.stat().st_ctime - (inbox / f"{number}.txt").stat().st_mtime)
        median, worst = statistics.median(delays), max(delays)
        print(f"{minute + 1:6}  {median:10.2f} s  {worst:9.2f} s  {memory[minute]:3.0f} MB")
    print(f"{minutes * per_minute:,} outputs checked, {said.count('Serving')} changes of model.")
    print(f"Idle beside those files: {idle:.1%} of a core.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--rate", type=int, default=5, help="files a second")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        soak(Path(root), arguments.minutes, arguments.rate)


if __name__ == "__main__":
    main()
