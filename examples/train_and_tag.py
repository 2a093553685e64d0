"""Train a model and tag with it in one pipeline. Each line of TEXT is a document.

python examples/train_and_tag.py CORPUS TEXT OUTPUT [Beam's options]
"""

import sys

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from tagbeam.transforms import ReadCorpus, TagText, TrainModel


def as_line(sentence):
    return " ".join(
        f"{word}/{tag}" for word, tag in zip(sentence.words, sentence.tags, strict=True)
    )


def main(corpus, text, output, *flags):
    # Beam's default runner would first download Prism. A --runner among the flags wins.
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner", *flags])) as pipeline:
        model = pipeline | ReadCorpus(corpus) | TrainModel()
        (
            pipeline
            | beam.io.ReadFromText(text)
            | TagText(model)
            | beam.FlatMap()
            | beam.Map(as_line)
            | beam.io.WriteToText(output, file_name_suffix=".pos")
        )


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
