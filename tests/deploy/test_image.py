import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "deploy/compile_kernels.py"
LIST_UNCOMPILED = """
import gc, importlib, pkgutil, runpy, sys
import hmmcore
from hmmcore.kernels.cache.linking import Whole

runpy.run_path(sys.argv[1], run_name="__main__")
for module in pkgutil.walk_packages(hmmcore.__path__, "hmmcore."):
    importlib.import_module(module.name)
for kernel in (each for each in gc.get_objects() if type(each) is Whole):
    if not kernel.overloads:
        print(kernel.py_func.__module__, kernel.__name__)
"""


@pytest.mark.slow
def test_the_images_script_compiles_every_kernel_for_a_portable_cpu(tmp_path):
    portable = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    environment = os.environ | portable | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", LIST_UNCOMPILED, SCRIPT]
    assert subprocess.check_output(command, env=environment, text=True) == ""
