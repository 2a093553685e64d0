import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def test_a_short_run_with_bounds_checks_finds_nothing():
    checked = {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": f"{ROOT}:{ROOT / 'tests/support'}"}
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "--rounds", "1500"]
    run = subprocess.run(command, env=os.environ | checked, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
