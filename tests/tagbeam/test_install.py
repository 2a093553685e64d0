"""The last commit, installed as users install it. Run by `make test-install`."""

import os
import subprocess
import sys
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
