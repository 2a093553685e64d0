import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, TimestampedValue

import hmmcore
from tagbeam.registry.pointer import POINTER, Pointer
from tagbeam.transforms import TagSentences, TagText


def streaming():
    return beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(["--streaming"]))


def every_ten_seconds(values):
    stream = test_stream.TestStream()
    for number, value in enumerate(values):
        stream.add_elements([TimestampedValue(value, number * 10)])
        stream.advance_watermark_to(number * 10 + 10)
    return stream.advance_watermark_to_infinity()


def test_a_stream_follows_a_registry_past_a_damaged_version(registry):
    pointer = registry.path / POINTER

    def publish(version):
        pointer.write_bytes(Pointer(version, f"{version}.hmm").to_bytes())
        return version, "x"

    with streaming() as pipeline:
        texts = pipeline | every_ten_seconds([1, 2, 3, 1]) | beam.Map(publish)
        tagged = texts | TagText.PerKey(registry.path)
        found = tagged | beam.MapTuple(lambda key, text: (key, *text[0].tags))
        assert_that(found, equal_to([(1, "V1"), (2, "V2"), (3, "V2"), (1, "V1")]))


def test_a_bounded_input_keeps_to_one_version(registry):
    with beam.Pipeline("FnApiRunner") as pipeline:
        tagged = pipeline | beam.Create([["x"]]) | TagSentences(registry.path)
        assert_that(tagged, equal_to([(["x"], ["V1"])]))
        registry.point_at(2)


# This runner holds the global window back until the side input ends.
@pytest.mark.parametrize(("windowed", "expected"), [(True, "ABC"), (False, "CCC")])
def test_a_stream_of_models_gives_each_window_its_latest(windowed, expected):
    with streaming() as pipeline:
        turns = pipeline | every_ten_seconds("ABC")
        if windowed:
            turns |= beam.WindowInto(FixedWindows(10))
        models = turns | beam.Map(lambda tag: hmmcore.train([[("x", tag)]]))
        tagged = turns | beam.Map(lambda tag: (tag, ["x"])) | TagSentences.PerKey(models)
        found = tagged | beam.MapTuple(lambda key, sentence: (key, *sentence.tags))
        assert_that(found, equal_to(list(zip("ABC", expected, strict=True))))
