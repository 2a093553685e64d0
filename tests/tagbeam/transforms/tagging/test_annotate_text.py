import apache_beam as beam

from tagbeam.transforms import AnnotateText, Document

TEXTS = ["Dogs bark. Cats don't.", None, "😀 Café"]


def test_documents_are_pythons_and_cross_a_shuffle_as_keys_and_values(collect, model, tagger):
    def build(pipeline):
        pairs = pipeline | beam.Create(enumerate(TEXTS * 2)) | AnnotateText.PerKey(model)
        swapped = pairs | beam.KvSwap().with_output_types(tuple[Document, int])
        return swapped | beam.GroupByKey() | beam.MapTuple(lambda key, each: (sorted(each), key))

    found = sorted(collect(build), key=lambda pair: pair[0])
    assert found == [([n, n + 3], tagger.annotate(text)) for n, text in enumerate(TEXTS)]
    assert beam.coders.registry.get_coder(Document).is_deterministic()


def test_a_bad_element_is_a_dead_letter(collect, model):
    def build(pipeline):
        step = AnnotateText(model, confidence=True).with_rejects()
        return (pipeline | beam.Create(["Dogs", 7]) | step)[1]

    assert [reject.element for reject in collect(build)] == [7]
