import apache_beam as beam

from tagbeam.jobs.runner import Runner
from tagbeam.transforms import ReadCorpus, Reject, TagSentences, TagText


def pairs(sentences):
    return [list(zip(*sentence, strict=True)) for sentence in sentences]


def both_outputs(build):
    found = Runner().collect(lambda pipeline: build(pipeline) | beam.Flatten())
    rejects = [each for each in found if isinstance(each, Reject)]
    return [each for each in found if not isinstance(each, Reject)], rejects


def test_each_text_gives_its_sentences(tagger, model):
    texts = ["Dogs bark. So do foxes.", "", "One\nline"]
    found = Runner().collect(lambda p: p | beam.Create(enumerate(texts)) | TagText.PerKey(model))
    assert [pairs(result) for _, result in sorted(found)] == list(map(tagger.tag_text, texts))


def test_bad_texts_become_dead_letters(tagger, model):
    step = TagText(model, sentence_per_line=True).with_rejects()
    results, rejects = both_outputs(lambda p: p | beam.Create(["a\nb", "我爱北京天安门", 7]) | step)
    assert list(map(pairs, results)) == [tagger.tag_sents([["a"], ["b"]])]
    assert {reject.element for reject in rejects} == {"我爱北京天安门", 7}


def test_bad_sentences_become_dead_letters_with_their_keys(model):
    elements = [(key, ["a", ""] if key % 600 == 1 else ["a"]) for key in range(1300)]
    step = TagSentences.PerKey(model).with_rejects()
    results, rejects = both_outputs(lambda p: p | beam.Create(elements) | step)
    assert len(results) == 1297
    assert sorted(reject.element for reject in rejects) == elements[1::600]


def test_bad_records_become_dead_letters(tmp_path):
    (tmp_path / "x.pos").write_text("a/X b/X\nbad\nc/X\n")
    batches, (reject,) = both_outputs(lambda p: p | ReadCorpus(tmp_path).with_rejects())
    assert sum(batch.word_count for batch in batches) == 3
    assert (reject.element, reject.line, reject.offset) == ("bad\n", 2, 8)
