import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_short_run_with_bounds_checks_finds_nothing(request):
    # The checked kernels are kept between runs, until any source changes.
    sources = b"".join(path.read_bytes() for path in sorted(ROOT.glob("hmmcore/**/*.py")))
    kernels = request.config.cache.mkdir("checked-kernels") / hashlib.sha256(sources).hexdigest()
    if not kernels.exists():
        shutil.rmtree(kernels.parent)
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(kernels), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "--rounds", "1500"]
    run = subprocess.run(command, env=os.environ | checked, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
