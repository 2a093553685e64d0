"""Retrain tagbeam every night, for Airflow 3. tagbeam needs no place in Airflow's environment.

Set the Variables tagbeam_corpus, tagbeam_holdout and tagbeam_registry, and tagbeam_untagged for a
feed of raw text. Optional ones are tagbeam_command (its path) and tagbeam_options (anything more,
such as a cluster runner's options).
"""

import json
import shlex
import subprocess
from datetime import UTC, datetime, timedelta

from airflow.sdk import Variable, dag, task

try:
    from airflow.sdk.exceptions import AirflowFailException
except ImportError:  # Airflow 3.0 and 3.1 have it only where later versions deprecate it.
    from airflow.exceptions import AirflowFailException


@dag(
    schedule="0 3 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
)
def tagbeam_retrain():
    @task(retries=2, retry_delay=timedelta(minutes=5), execution_timeout=timedelta(hours=6))
    def retrain() -> dict:
        command = [Variable.get("tagbeam_command", "tagbeam"), "retrain", "--json"]
        for name in ("corpus", "holdout", "registry"):
            command += [f"--{name}", Variable.get(f"tagbeam_{name}")]
        command += ["--untagged", Variable.get("tagbeam_untagged", "")]
        command += shlex.split(Variable.get("tagbeam_options", ""))
        result = subprocess.run(command, capture_output=True, text=True)
        print(result.stderr)
        if result.returncode in (2, 3):  # A retry would end the same way.
            raise AirflowFailException(f"tagbeam exited {result.returncode}: {result.stderr}")
        result.check_returncode()
        return json.loads(result.stdout)

    retrain()


tagbeam_retrain()
