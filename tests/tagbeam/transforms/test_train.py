import apache_beam as beam
from apache_beam.transforms.window import FixedWindows

from tagbeam.transforms import ReadCorpus, TagSentences, TrainModel


def test_sentences_in_any_windows_give_one_model(collect, training, model):
    (trained,) = collect(
        lambda p: p | beam.Create(training) | beam.WindowInto(FixedWindows(1)) | TrainModel()
    )
    assert trained.to_bytes() == model.to_bytes()


def test_one_pipeline_can_train_and_tag(collect, sample, sentences, tagger):
    def build(pipeline):
        model = pipeline | ReadCorpus(sample / "tr*.pos") | TrainModel()
        return pipeline | beam.Create(sentences) | TagSentences(model)

    expected = zip(sentences, tagger.predict(sentences), strict=True)
    assert sorted(collect(build)) == sorted(expected)


def test_a_treebanks_folder_is_read_as_its_training_text_once(collect, treebank, model):
    (trained,) = collect(lambda p: p | ReadCorpus(treebank) | TrainModel())
    assert trained.to_bytes() == model.to_bytes()


def test_files_with_unrelated_tag_sets_are_refused_by_name(cli, sample, tmp_path):
    (tmp_path / "brown.pos").write_text("The/at old/jj cat/nn has/hvz purred/vbn ./.\n" * 3)
    command = "train", sample / "train.pos", tmp_path / "brown.pos", "-o", tmp_path / "m.hmm"
    said = cli(*command, "--shard-size", 30_000, code=1).stderr
    assert f"train.pos and {tmp_path}/brown.pos have unrelated tag sets" in said
    assert not (tmp_path / "m.hmm").exists()
