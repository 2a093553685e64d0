"""Annotate inside your own pipeline: rows of `id` and `text` become a row for each word.

python examples/parquet_to_parquet.py MODEL INPUT.parquet OUTPUT [Beam's options]
"""

import sys

import apache_beam as beam
import pyarrow as pa
from apache_beam.options.pipeline_options import PipelineOptions

from tagbeam.transforms import AnnotateText

SCHEMA = pa.schema({"id": "int64", "form": "str", "start": "int32", "end": "int32", "tag": "str"})


def main(model, source, output, *flags):
    # Beam's default runner would first download Prism. A --runner among the flags wins.
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner", *flags])) as pipeline:
        (
            pipeline
            | beam.io.ReadFromParquet(source, columns=["id", "text"])
            | beam.Map(lambda row: (row["id"], row["text"]))
            | AnnotateText.PerKey(model)
            | beam.FlatMapTuple(lambda id, doc: ({"id": id} | w._asdict() for w in doc.words))
            | beam.io.WriteToParquet(output, SCHEMA, file_name_suffix=".parquet")
        )


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
