import apache_beam as beam
import pytest

from hmmcore.counts.counter import Counter
from hmmcore.estimation.estimate import estimate
from hmmcore.text.lists import tagged_batch_of
from tagbeam.transforms.shared.count import CountPartitions, GatherCounts, MergeCounts


@pytest.fixture(scope="module")
def batches(training):
    return [tagged_batch_of(training[start::7]) for start in range(7)]


@pytest.mark.parametrize("accumulators", [1, 3, 9])
@pytest.mark.parametrize("compacted", [False, True])
def test_any_grouping_merges_to_the_same_counts(batches, model, accumulators, compacted):
    merge = MergeCounts()
    groups = [merge.create_accumulator() for _ in range(accumulators)]
    for number, batch in enumerate(batches):
        counter, group = Counter(), number % accumulators
        counter.add(batch)
        groups[group] = merge.add_input(groups[group], counter.counts())
    merged = merge.merge_accumulators(map(merge.compact, groups) if compacted else groups)
    assert estimate(merge.extract_output(merged)).to_bytes() == model.to_bytes()


@pytest.mark.parametrize("partitions", [1, 13])
def test_partitions_and_early_flushes_do_not_change_the_model(collect, batches, model, partitions):
    count = CountPartitions(partitions, flush_entries=1)
    (counts,) = collect(lambda p: p | beam.Create(batches) | count | GatherCounts())
    assert estimate(counts).to_bytes() == model.to_bytes()


def test_no_more_partitions_are_made_than_can_be_filled(collect, batches):
    count = CountPartitions(1000)
    assert len(collect(lambda p: p | beam.Create(batches[:1]) | count | beam.Keys())) == 256
