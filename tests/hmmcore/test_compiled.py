import subprocess
import sys
from pathlib import Path

PROGRAM = """
import logging
from hmmcore.compiled import kernel

logging.basicConfig(level=logging.INFO)
one, two = kernel(lambda: 1), kernel(lambda x: 2)
assert one() + two(0) == 3
"""


def test_compiling_is_announced_once_and_the_cache_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, tmp_path / "program.py"]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]
