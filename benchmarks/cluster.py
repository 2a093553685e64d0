"""Time `train` and `tag` on the cluster of deploy/cluster, beside the local runner.

    deploy/cluster/cluster.sh install && deploy/cluster/cluster.sh start
    python benchmarks/cluster.py CORPUS [--runner spark]

CORPUS is a tagged file or folder, such as 100M words from synthetic.py. Start-up is the time of
the same command on the bundled sample, and the rate past start-up leaves that out.
"""

import argparse
import filecmp
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / "deploy/cluster/cluster.sh"
SAMPLE = ROOT / "pipelines/tagbeam/sample/train.pos"


def timed(*arguments: object) -> tuple[float, int]:
    """Seconds and words."""
    started = time.perf_counter()
    command = [SCRIPT, "run", "tagbeam", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    words = re.findall(r"([\d,]+) words in", done.stderr)[-1]
    return time.perf_counter() - started, int(words.replace(",", ""))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runner", choices=["spark", "prism"], default="spark")
    arguments = parser.parse_args()
    remote = subprocess.check_output([SCRIPT, "options", arguments.runner], text=True).split()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for job, more in (("train", []), ("tag", ["-m", root / "train-local", "--overwrite"])):
            timed(job, SAMPLE, "-o", root / f"{job}-small", *more)  # Compiles the kernels.
            rates = []
            for place, flags in (("local", []), (arguments.runner, remote)):
                start_up, _ = timed(job, SAMPLE, "-o", root / f"{job}-small", *more, *flags)
                output = root / f"{job}-{place}"
                whole, words = timed(job, arguments.corpus, "-o", output, *more, *flags)
                rates.append(words / (whole - start_up))
                print(
                    f"{job} {place}: {words:,} words in {whole:.1f} s, start-up {start_up:.1f} s, "
                    f"then {rates[-1] / 1e6:.1f}M words/s"
                )
            local = root / f"{job}-local"
            names = [path.relative_to(local) for path in local.rglob("*") if path.is_file()]
            for name in names or [""]:
                assert filecmp.cmp(local / name, output / name, shallow=False), name
            print(f"{job}: the same bytes, at {rates[1] / rates[0]:.0%} of the local rate")


if __name__ == "__main__":
    main()
