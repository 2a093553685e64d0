import apache_beam as beam
from apache_beam.ml.inference.base import KeyedModelHandler, RunInference

from tagbeam.transforms.inference import TaggerHandler


def test_run_inference_gives_the_tags_of_plain_python(collect, model_path, sentences, tagger):
    handler = KeyedModelHandler(TaggerHandler(model_path, max_batch_size=7))
    results = collect(
        lambda pipeline: pipeline | beam.Create(enumerate(sentences)) | RunInference(handler)
    )
    assert [result.example for _, result in sorted(results)] == sentences
    assert [result.inference for _, result in sorted(results)] == tagger.predict(sentences)
