"""Tag inside your own pipeline: rows of `id` and `text` become rows of `id`, `words` and `tags`.

python examples/parquet_to_parquet.py MODEL INPUT.parquet OUTPUT [Beam's options]
"""

import sys

import apache_beam as beam
import pyarrow as pa
from apache_beam.options.pipeline_options import PipelineOptions

from tagbeam.transforms import TagText

SCHEMA = pa.schema(
    {"id": pa.int64(), "words": pa.list_(pa.string()), "tags": pa.list_(pa.string())}
)


def as_row(key, sentences):
    return {
        "id": key,
        "words": [word for sentence in sentences for word in sentence.words],
        "tags": [tag for sentence in sentences for tag in sentence.tags],
    }


def main(model, source, output, *flags):
    # Beam's default runner would first download Prism. A --runner among the flags wins.
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner", *flags])) as pipeline:
        (
            pipeline
            | beam.io.ReadFromParquet(source, columns=["id", "text"])
            | beam.Map(lambda row: (row["id"], row["text"] or ""))
            | TagText.PerKey(model)
            | beam.MapTuple(as_row)
            | beam.io.WriteToParquet(output, SCHEMA, file_name_suffix=".parquet")
        )


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
