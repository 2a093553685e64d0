import re
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.ml.inference.base import RunInference
from apache_beam.testing.util import assert_that, equal_to

import hmmcore
from hmmcore.estimation.hiding import without_addresses
from hmmcore.kernels.vocabulary import unpack
from hmmcore.model.builtin.finding import builtin_file
from hmmcore.model.stored import FORMAT
from tagbeam.transforms import TagSentences
from tagbeam.transforms.inference import TaggerHandler

NAME = "builtin:en"
WORDS, TAGS = ["The", "owls", "were", "hooting", "."], ["DET", "NOUN", "AUX", "VERB", "PUNCT"]


def test_it_is_small_and_has_every_layer():
    assert builtin_file(NAME).stat().st_size <= 3_000_000
    word = hmmcore.Tagger.load(NAME).annotate("The owls were hooting.").words[1]
    assert (word.lemma, word.upos, word.xpos, word.feats) == ("owl", "NOUN", "NNS", "Number=Plur")


def test_commands_take_it(cli, tmp_path, sample):
    (text := tmp_path / "a.tok").write_text(" ".join(WORDS))
    cli("tag", text, "-m", NAME, "-o", tmp_path / "out")
    assert re.findall(r"/(\w+)", (tmp_path / "out/a.pos").read_text()) == TAGS
    assert "Accuracy" in cli("evaluate", sample / "heldout.pos", "-m", NAME).stdout
    assert "204,577" in cli("inspect", NAME).stdout


def test_transforms_take_it():
    with beam.Pipeline("FnApiRunner") as pipeline:
        sentences = pipeline | beam.Create([WORDS])
        tags = sentences | TagSentences(NAME) | beam.Map(lambda each: each.tags)
        more = sentences | RunInference(TaggerHandler(NAME)) | beam.Map(lambda it: it.inference)
        assert_that((tags, more) | beam.Flatten(), equal_to([TAGS, TAGS]))


def test_mistakes_lead_to_its_name(cli, sample):
    assert NAME in cli("tag", "-", code=2).stderr
    assert NAME in cli("tag", "-", "-m", "builtin:../en", code=1).stderr
    assert "bundled" in cli("train", sample / "train.pos", "-o", NAME, code=1).stderr


def test_hiding_leaves_no_address_in_any_part(cli, tmp_path):
    secrets = ["Jo@hush.org", "http://hush.org/a", "Hush.org", "t.co/hush", "555-0199"]
    rows = [f"1\t{word}\t{word.swapcase()}\tX" + "\t_" * 6 + "\n\n" for word in [*secrets, "owl"]]
    (corpus := tmp_path / "a.conllu").write_text("".join(rows * 3))
    cli("train", corpus, "-o", tmp_path / "open.hmm")
    cli("train", corpus, "--hide-addresses", "-o", tmp_path / "hidden.hmm")
    assert re.search(rb"(?i)hush|0199", strings_in(tmp_path / "open.hmm"))
    assert not re.search(rb"(?i)hush|0199", strings_in(tmp_path / "hidden.hmm"))
    assert b"owl" in strings_in(tmp_path / "hidden.hmm")


def test_a_hidden_lemma_is_never_given():
    corpus = [[("nodejs", "X", {"lemma": "node.js"}), ("10K", "X", {"lemma": "10000"})]] * 3
    tagger = hmmcore.Tagger(without_addresses(hmmcore.train(corpus)))
    lemmas = tagger.analyze(["nodejs", "10K", "20K"], layers="all").layers["lemma"]
    assert all(map(str.isalnum, lemmas))


def strings_in(path):
    """Every array of bytes and every string of a model file, unpacked."""

    def found(value):
        if isinstance(value, dict | list):
            return b" ".join(map(found, value.values() if isinstance(value, dict) else value))
        if getattr(value, "dtype", None) == "uint8":
            return value.tobytes()
        return value if isinstance(value, bytes) else b""

    return found(FORMAT.unpack(Path(path).read_bytes(), "model"))


def test_it_holds_no_address_or_phone_number():
    pattern = rb"(?i)[a-z]{2}@[a-z]{3}|https?:|www\.|[a-z]\.(com|org|net|edu)|\d{3}[-./]\d{4}"
    assert re.search(pattern, strings_in(builtin_file(NAME))) is None


@pytest.mark.slow
def test_it_is_what_make_builtin_gives_now(cli, corpora, tmp_path):
    """Another CPU may round differently, so the bytes are not compared."""
    (training,), (dev,) = (corpora.glob(f"en_ewt-{part}.conllu*") for part in ("train", "dev"))
    cli("train", training, "--hide-addresses", "-o", fresh := tmp_path / "en.hmm")
    lexicons = (unpack(hmmcore.Model.load(name).lexicon.words) for name in (NAME, fresh))
    assert next(lexicons) == next(lexicons)
    old, new = (cli("tag", dev, "-m", name, "--layers=all").stdout for name in (NAME, fresh))
    assert sum(map(str.__ne__, old.splitlines(), new.splitlines(), strict=True)) <= 5
