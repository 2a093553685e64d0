"""Time every interface beside its peers, with its peak memory. `make bench` runs this.

    python benchmarks/speed.py CORPORA [--only core,commands] [--words 100M] [--most 1B]

The whole of it takes about an hour, and 20 GB of $TMPDIR for a billion words.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from corpora import add_folder_argument
from synthetic import amount
from timing import commands, core, growth, nights, stream, treebanks
from timing.bench import Bench

TABLES = {
    "core": core.table,
    "treebanks": treebanks.table,
    "commands": commands.table,
    "stream": stream.table,
    "nights": nights.table,
    "growth": growth.table,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--only", default=",".join(TABLES), help="default: %(default)s")
    parser.add_argument("--words", type=amount, default="100M", help="of a large input")
    parser.add_argument("--most", type=amount, default="1B", help="of the largest")
    arguments = parser.parse_args()
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    for name in arguments.only.split(","):
        with tempfile.TemporaryDirectory() as folder:
            TABLES[name](Bench(arguments.corpora, Path(folder), arguments.words, arguments.most))


if __name__ == "__main__":
    main()
