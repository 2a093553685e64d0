import pickle

import apache_beam as beam
import pytest

from tagbeam.runner.runner import Runner


@pytest.fixture
def collect():
    """The elements of a pipeline, whatever their type."""

    def run(build, *flags):
        found = Runner(flags).collect(lambda p: build(p) | beam.Map(pickle.dumps), bytes)
        return list(map(pickle.loads, found))

    return run
