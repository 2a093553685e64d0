from dataclasses import replace

import numpy as np
import pytest

from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import Counts
from hmmcore.counts.stored import pack_counts, unpack_counts
from hmmcore.counts.table import PAIRS, Table
from hmmcore.errors import ArtifactError
from hmmcore.estimation.estimate import estimate
from hmmcore.text.lists import tagged_batch_of


@pytest.fixture
def counts():
    counter = Counter()
    counter.add(tagged_batch_of([[("Dogs", "NOUN"), ("bark", "VERB"), ("né", None)]] * 2))
    return counter.counts()


def test_stored_counts_give_the_same_model(counts):
    loaded = unpack_counts(pack_counts(counts), "c")
    assert estimate(loaded).to_bytes() == estimate(counts).to_bytes()
    assert unpack_counts(pack_counts(Counts()), "c").tokens == 0


def test_any_size_of_count_is_kept(counts):
    table = Table(np.array([3, 2**62]), np.array([1, 2**40]))
    loaded = unpack_counts(pack_counts(replace(counts, tables={PAIRS: table})), "c")
    assert np.array_equal(loaded.table(PAIRS), table)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda counts: pack_counts(counts)[:-1],
        lambda counts: pack_counts(counts)[:-1] + b"?",
        lambda counts: pack_counts(counts.negated()),
        lambda counts: pack_counts(replace(counts, words=b"")),
        lambda counts: pack_counts(replace(counts, tags=("NOUN",))),
        lambda counts: pack_counts(replace(counts, tables={PAIRS: Table(*np.ones((2, 2), int))})),
    ],
)
def test_damaged_or_impossible_counts_are_refused(counts, spoil):
    with pytest.raises(ArtifactError, match="night: the counts file"):
        unpack_counts(spoil(counts), "night")
