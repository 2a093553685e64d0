"""The last commit, installed as users install it. Run by `make test-install`."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.install
def test_the_demo_runs_from_a_wheel_and_from_git_beside_a_foreign_pipelines_package(tmp_path):
    run("git", "clone", ROOT, "source", cwd=tmp_path)
    run(sys.executable, "-m", "build", "source", "--outdir", "dist", cwd=tmp_path)
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python, tagbeam = tmp_path / "env/bin/python", tmp_path / "env/bin/tagbeam"
    home = tmp_path / "home"
    (home / "pipelines").mkdir(parents=True)
    (home / "pipelines/__init__.py").write_text("raise SystemExit('the wrong package')")

    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(python, "-m", "pip", "install", "--no-compile", wheel, cwd=home)
    shown = run(tagbeam, "demo", cwd=home)
    assert "NOUN" in shown

    run(python, "-m", "pip", "uninstall", "--yes", "tagbeam", cwd=home)
    run(python, "-m", "pip", "install", f"git+{(tmp_path / 'source').as_uri()}", cwd=home)
    assert run(python, "-m", "tagbeam", "demo", cwd=home) == shown


CALLEE = "from hmmcore.kernels.compiled import inlined\n\n@inlined\ndef answer():\n    return {}\n"
CALLER = """
from hmmcore.kernels.compiled import kernel
from hmmcore.probe_callee import answer

@kernel
def ask():
    return answer()
"""
ASK = "from hmmcore.probe_caller import ask; print(ask(), sum(ask._cache_hits.values()))"


@pytest.mark.install
def test_an_upgrade_that_changes_only_an_inlined_function_changes_the_kernel(tmp_path):
    run("git", "clone", ROOT, "source", cwd=tmp_path)
    source, python = tmp_path / "source", tmp_path / "env/bin/python"
    (source / "hmmcore/probe_caller.py").write_text(CALLER)
    # The environment borrows this one's libraries, and pip with them.
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    project = (source / "pyproject.toml").read_text()

    for version in (1, 2):
        (source / "hmmcore/probe_callee.py").write_text(CALLEE.format(version))
        numbered = re.sub(r"(?m)^version = .*", f'version = "{version}"', project)
        (source / "pyproject.toml").write_text(numbered)
        shutil.rmtree(source / "build", ignore_errors=True)
        run(python, "-m", "pip", "install", "--no-deps", source, cwd=tmp_path)
        answers = [run(python, "-c", ASK, cwd=tmp_path) for _ in range(2)]
        assert answers == [f"{version} 0\n", f"{version} 1\n"]
    assert len(list(site.rglob("ask-*.kernel"))) == 2, "the old kernel was there to be misused"
