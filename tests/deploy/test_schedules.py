import os
import subprocess
import sys
from pathlib import Path

import pytest

DAGS = Path(__file__).parents[2] / "deploy/airflow"
PROGRAM = """
import tagbeam_retrain
from airflow.exceptions import AirflowFailException

try:
    tagbeam_retrain.tagbeam_retrain().get_task("retrain").python_callable()
except AirflowFailException as error:
    print("not retried:", error)
"""


@pytest.mark.install
def test_the_dag_loads_on_airflow_and_does_not_retry_a_night_that_needs_attention(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "apache-airflow"]
    subprocess.run(install, check=True)
    (command := tmp_path / "tagbeam").write_text('#!/bin/sh\necho "$@" >&2\nexit 3\n')
    command.chmod(0o755)
    variables = {"CORPUS": "c", "HOLDOUT": "h", "REGISTRY": "r", "OPTIONS": "--keep 1"}
    variables |= {"COMMAND": str(command), "UNTAGGED": "u"}
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path), "PYTHONPATH": str(DAGS)}
    environment |= {f"AIRFLOW_VAR_TAGBEAM_{name}": value for name, value in variables.items()}
    run = subprocess.run([python, "-c", PROGRAM], env=environment, capture_output=True, text=True)
    expected = "not retried: tagbeam exited 3: retrain --json --corpus c --holdout h --registry r"
    assert f"{expected} --untagged u --keep 1" in run.stdout, run.stdout + run.stderr
