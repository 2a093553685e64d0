"""A user's own pipeline: python user_pipeline.py FOLDER [Beam's options]"""

import sys
import time
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.window import FixedWindows, TimestampedValue

import hmmcore
from tagbeam.registry.pointer import Pointer
from tagbeam.transforms import TagSentences, TagText, TrainModel

folder, options = Path(sys.argv[1]), PipelineOptions(sys.argv[2:])
models = {tag: hmmcore.train([[("x", tag)]]) for tag in "AB"}


def point_at(tag):
    (folder / "next").write_bytes(Pointer(ord(tag), tag).to_bytes())
    (folder / "next").replace(folder / "current.json")


with beam.Pipeline(options=options) as pipeline:
    model = pipeline | "Corpus" >> beam.Create([[("x", "A")]]) | TrainModel()
    tagged = pipeline | beam.Create(["x"]) | TagText(model)
    assert_that(tagged | beam.Map(lambda text: text[0].tags), equal_to([["A"]]))

# A model for each window, as a side input.
stream = TestStream()
for second, tag in ((0, "A"), (10, "B"), (20, "A")):
    stream.add_elements([TimestampedValue(tag, second)]).advance_watermark_to(second + 10)
with beam.Pipeline(options=options) as pipeline:
    turns = pipeline | stream.advance_watermark_to_infinity() | beam.WindowInto(FixedWindows(10))
    changing = turns | "Models" >> beam.Map(models.get)
    tagged = turns | beam.Map(lambda tag: (tag, ["x"])) | TagSentences.PerKey(changing)
    found = tagged | beam.MapTuple(lambda key, sentence: key + sentence.tags[0])
    assert_that(found, equal_to(["AA", "BB", "AA"]))


# A registry that is promoted under a live stream, once the first sentence is through.
def log_and_promote(sentence):
    with (folder / "tags").open("a") as file:
        file.write(sentence.tags[0])
    point_at("B")


for tag, model in models.items():
    model.save(folder / tag)
point_at("A")
with beam.Pipeline(options=options) as pipeline:
    ticks = pipeline | PeriodicImpulse(time.time(), time.time() + 12, 0.5)
    _ = ticks | beam.Map(lambda _: ["x"]) | TagSentences(folder) | beam.Map(log_and_promote)
