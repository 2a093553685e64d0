import apache_beam as beam
from apache_beam.transforms.window import FixedWindows

import hmmcore
from tagbeam.transforms import ReadCorpus, ReadUntagged, TagSentences, TrainModel
from untagged import lines, prose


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


def test_untagged_text_gives_the_same_model_through_every_interface(
    cli, collect, sample, training, tmp_path
):
    (text := tmp_path / "feed.txt").write_text(prose(), "utf-8")
    expected = hmmcore.train(training, untagged=[prose(), *lines(1, 300)]).to_bytes()

    def build(pipeline):
        parts = pipeline | ReadUntagged(text), pipeline | "More" >> beam.Create(lines(1, 300))
        return pipeline | beam.Create(training) | TrainModel(untagged=parts | beam.Flatten())

    assert collect(build)[0].to_bytes() == expected
    (more := tmp_path / "more.csv").write_text(
        "body\n" + "".join(f'"{t}"\n' for t in (line.replace('"', '""') for line in lines(1, 300))),
        "utf-8",
    )
    flags = "--untagged", text, "--untagged", more, "--untagged-field=body", "--shard-size=30000"
    said = cli("train", sample / "train.pos", *flags, "-o", tmp_path / "m.hmm").stderr
    assert (tmp_path / "m.hmm").read_bytes() == expected
    assert "Untagged text gave hints for" in said


def test_a_fault_in_untagged_text_names_its_own_option_or_is_skipped(cli, sample, tmp_path):
    (log := tmp_path / "feed.log").write_bytes(b"Good text.\n\nCaf\xe9 text.\n")
    command = "train", sample / "train.pos", "--untagged", log, "-o", tmp_path / "m.hmm"
    assert "Pass --untagged-format " in cli(*command, code=1).stderr
    command += ("--untagged-format=text",)
    assert (
        "feed.log:3: byte 0xE9 is not UTF-8 text. Pass --untagged-encoding"
        in cli(*command, code=1).stderr
    )
    said = cli(*command, "--on-error=skip").stderr
    assert "Skipped 1 bad record" in said
    assert "Warning: untagged text gave no hints" in said
