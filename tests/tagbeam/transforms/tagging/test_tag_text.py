import apache_beam as beam
import pytest

import treebanks
from hmmcore import Tagger, train
from hmmcore.errors import InputError
from tagbeam.transforms import ReadCorpus, Reject, TagSentences, TagText, TrainModel


def pairs(sentences):
    return [list(zip(*sentence, strict=True)) for sentence in sentences]


def both_outputs(collect, build):
    found = collect(lambda pipeline: build(pipeline) | beam.Flatten())
    rejects = [each for each in found if isinstance(each, Reject)]
    return [each for each in found if not isinstance(each, Reject)], rejects


def test_each_text_gives_its_sentences(collect, tagger, model):
    texts = ["Dogs bark. So do foxes.", "", "One\nline"]
    found = collect(lambda p: p | beam.Create(enumerate(texts)) | TagText.PerKey(model))
    assert [pairs(result) for _, result in sorted(found)] == list(map(tagger.tag_text, texts))


def test_bad_texts_become_dead_letters(collect, tagger, model):
    step = TagText(model, sentence_per_line=True).with_rejects()
    results, rejects = both_outputs(
        collect, lambda p: p | beam.Create(["a\nb", b"bytes", 7]) | step
    )
    assert list(map(pairs, results)) == [tagger.tag_sents([["a"], ["b"]])]
    assert {reject.element for reject in rejects} == {b"bytes", 7}


def test_bad_sentences_become_dead_letters_with_their_keys(collect, model):
    elements = [(key, ["a", ""] if key % 600 == 1 else ["a"]) for key in range(1300)]
    step = TagSentences.PerKey(model).with_rejects()
    results, rejects = both_outputs(collect, lambda p: p | beam.Create(elements) | step)
    assert len(results) == 1297
    assert sorted(reject.element for reject in rejects) == elements[1::600]


def test_bad_records_become_dead_letters(collect, tmp_path):
    (tmp_path / "x.pos").write_text("a/X b/X\nbad\nc/X\n")
    batches, (reject,) = both_outputs(collect, lambda p: p | ReadCorpus(tmp_path).with_rejects())
    assert sum(batch.word_count for batch in batches) == 3
    assert (reject.element, reject.line, reject.offset) == ("bad\n", 2, 8)


def test_both_transforms_give_the_analyses_of_plain_python(collect, tagger, model):
    words, create = ["The", "blorf", "ran"], beam.Create(["The blorf ran"])
    text = collect(lambda p: p | create | TagText(model, n_best=2))
    assert text == [[tagger.analyze(words, n_best=2)]]
    step = TagSentences.PerKey(model, confidence=True)
    keyed = collect(lambda p: p | beam.Create([(7, words)]) | step)
    assert keyed == [(7, tagger.analyze(words))]


def test_steps_with_one_model_keep_their_own_lexicons(collect, model):
    lexicons = [None, {"the": ["VERB"]}, {"the": ["ADV"]}]

    def build(pipeline):
        words = pipeline | beam.Create([["the"]])
        steps = [TagSentences(model, lexicon=lexicon) for lexicon in lexicons]
        return [words | f"Tag{n}" >> step for n, step in enumerate(steps)] | beam.Flatten()

    assert sorted(each.tags[0] for each in collect(build)) == ["ADV", "DET", "VERB"]


def test_a_bad_lexicon_fails_the_pipeline_despite_dead_letters(collect, model, tmp_path):
    (tmp_path / "my.lex").write_text("the NN\n")
    step = TagText(model, lexicon=tmp_path / "my.lex").with_rejects()
    with pytest.raises(InputError, match=r"my\.lex:1: the model has no tag 'NN'"):
        both_outputs(collect, lambda p: p | beam.Create(["the"]) | step)


def test_layers_are_learned_and_given_in_a_pipeline(collect, training):
    corpus = list(map(treebanks.with_layers, training[:100]))

    def build(pipeline):
        model = pipeline | "Corpus" >> beam.Create(corpus) | TrainModel()
        return pipeline | beam.Create(["The dogs were here."]) | TagText(model, layers="all")

    expected = Tagger(train(corpus)).analyze(["The", "dogs", "were", "here", "."], layers="all")
    assert collect(build) == [[expected]]
    assert expected.layers["lemma"][:3] == ["the", "dog", "be"]
