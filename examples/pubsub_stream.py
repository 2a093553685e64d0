"""Tag messages of text as they come, with whichever version of a registry is current.

python examples/pubsub_stream.py REGISTRY SUBSCRIPTION TOPIC [Beam's options]
"""

import json
import sys

import apache_beam as beam
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.options.pipeline_options import PipelineOptions

from tagbeam.transforms import AnnotateText


def keyed_text(message):
    return dict(message.attributes), message.data.decode(errors="replace")


def as_message(attributes, document):
    words = [word._asdict() for word in document.words]
    return PubsubMessage(json.dumps({"text": document.text, "words": words}).encode(), attributes)


def main(registry, subscription, topic, *flags):
    with beam.Pipeline(options=PipelineOptions(flags, streaming=True)) as pipeline:
        (
            pipeline
            | beam.io.ReadFromPubSub(subscription=subscription, with_attributes=True)
            | beam.Map(keyed_text)
            | AnnotateText.PerKey(registry)
            | beam.MapTuple(as_message)
            | beam.io.WriteToPubSub(topic, with_attributes=True)
        )


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
