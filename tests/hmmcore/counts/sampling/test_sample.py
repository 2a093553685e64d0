import pytest
from hypothesis import given
from hypothesis import strategies as st

import treebanks
from hmmcore.counts.counts import Counts
from hmmcore.counts.sampling import sample
from hmmcore.counts.sampling.records import batch_of_records
from hmmcore.counts.stored import SAMPLE_FORMAT, unpack_sample
from hmmcore.errors import ArtifactError
from hmmcore.splitting.given.running import running_text

TEXT = treebanks.conllu(treebanks.sentences_of("train"), "fused", 0, treebanks.LAYERS)
PARTS = treebanks.batches_of(TEXT, 6000)


def test_a_small_treebank_comes_back_whole_and_in_its_order():
    (batch,) = treebanks.batches_of(TEXT)
    stored = SAMPLE_FORMAT.write(treebanks.counts_of(reversed(PARTS)))
    again = batch_of_records(unpack_sample(stored, "x").sample.records)
    assert again.word_lists() == batch.word_lists()
    assert running_text(again).data == running_text(batch).data


@given(st.permutations(PARTS), st.integers(1, 9), st.sampled_from([500, 9000]))
def test_a_full_sample_is_the_same_for_any_order_and_grouping(parts, groups, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "MOST_BYTES", most)
        whole = treebanks.counts_of(treebanks.batches_of(TEXT)).sample
        merged = Counts.merge(treebanks.counts_of(parts[n::groups]) for n in range(groups))
    assert merged.sample.records == whole.records
    assert whole.sizes[:-1].sum() < most <= whole.sizes.sum()


def test_a_malformed_sample_is_refused_under_a_valid_checksum():
    whole = treebanks.counts_of(PARTS).sample
    damaged = Counts(sample=whole._replace(records=whole.records[:-2] + b"\xfb\xff"))
    with pytest.raises(ArtifactError, match="inconsistent"):
        unpack_sample(SAMPLE_FORMAT.write(damaged), "x")
