import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline, because a kernel's first call compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A run in the background ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora. A test that asks for it is skipped when there is none."""
    folder = os.environ.get("TAGBEAM_CORPORA")
    if not folder:
        pytest.skip("TAGBEAM_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def sample():
    """The folder of the bundled train.pos and heldout.pos."""
    return Path(__file__).parents[1] / "pipelines" / "tagbeam" / "sample"
