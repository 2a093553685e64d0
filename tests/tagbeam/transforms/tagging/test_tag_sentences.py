from unittest import mock

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, SlidingWindows, TimestampedValue

import hmmcore
from hmmcore.text.lists import batch_of
from tagbeam.transforms import TagSentences
from tagbeam.work import taggers


def placed(pair, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return pair[0], pair[1].tags, int(time), int(window.start)


@pytest.mark.parametrize(
    ("windows", "back"), [(FixedWindows(10), [0]), (SlidingWindows(20, 10), [0, 10])]
)
def test_keys_timestamps_and_windows_survive_batching(
    collect, sentences, tagger, model_path, windows, back
):
    many = [sentences[number % len(sentences)] for number in range(1100)]
    found = collect(
        lambda p: (
            p
            | beam.Create(list(enumerate(many)), reshuffle=False)
            | beam.Map(lambda pair: TimestampedValue(pair, pair[0]))
            | beam.WindowInto(windows)
            | TagSentences.PerKey(model_path)
            | beam.Map(placed)
            | "Together" >> beam.WindowInto(beam.window.GlobalWindows())
        ),
        "--direct_num_workers=1",
    )
    tags = enumerate(tagger.predict(many))
    assert sorted(found) == sorted((n, t, n, n // 10 * 10 - b) for n, t in tags for b in back)


def test_an_unbounded_input_is_tagged(sentences, tagger, model_path):
    stream = test_stream.TestStream()
    for number, words in enumerate(sentences[:3]):
        stream.advance_watermark_to(number * 7)
        stream.add_elements([TimestampedValue((number, words), number * 7)])
    stream.advance_watermark_to_infinity()
    tags = enumerate(tagger.predict(sentences[:3]))
    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(["--streaming"])) as pipeline:
        tagged = (
            pipeline
            | stream
            | beam.WindowInto(FixedWindows(7))
            | TagSentences.PerKey(model_path)
            | beam.Map(placed)
        )
        assert_that(tagged, equal_to([(n, t, n * 7, n * 7) for n, t in tags]))


def test_counters_report_the_text(sentences, tagger, model):
    pipeline = beam.Pipeline("FnApiRunner")
    _ = pipeline | beam.Create([*sentences, []]) | TagSentences(model)
    counters = pipeline.run().metrics().query(MetricsFilter().with_namespace("tagbeam"))["counters"]
    assert {counter.key.metric.name: counter.result for counter in counters} == {
        "sentences": len(sentences) + 1,
        "words": sum(map(len, sentences)),
        "unknown_words": (~tagger.decode(batch_of(sentences)).known).sum(),
    }


def test_threads_share_one_tagger(collect, sentences):
    model = hmmcore.train([[("Once", "ONLY")]])
    with mock.patch.object(taggers, "Tagger", wraps=hmmcore.Tagger) as built:
        flags = "--direct_num_workers=3", "--direct_runner_bundle_repeat=1"
        tagged = collect(lambda p: p | beam.Create(sentences) | TagSentences(model), *flags)
    assert len(tagged) == len(sentences)
    assert built.call_count == 1
