import bz2
import gzip
from compression import zstd
from pathlib import Path

import pytest

from hmmcore.errors import InputError
from tagbeam.inputs.corpus_files import corpus_files

TRAIN, DEV, TEST = (f"xx_toy-ud-{part}.conllu" for part in ("train", "dev", "test"))
CLONE = [
    *(TRAIN, DEV, TEST, "xx_toy-ud-train.txt", "LICENSE.txt", "README.md", "stats.xml"),
    *("eval.log", ".git/HEAD", "documents/a.conllu", f"not-to-release/{TRAIN}"),
]
TEXT = b"a/DET dog/NOUN\n" * 10_000


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(folder, names):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).touch()


def names(*args):
    return [file.name for file in corpus_files(*args)]


@pytest.mark.parametrize("source", ["any", "any/", "a*", "any/*"])
def test_a_clone_gives_the_part_for_the_purpose_and_says_so(source, caplog):
    make("any", CLONE)
    assert names(source) == [f"any/{TRAIN}"]
    read, left_out = caplog.text.split("Left out")
    assert TRAIN in read
    assert TEST in left_out
    assert names(source, "scoring") == [f"any/{TEST}"]


def test_each_of_several_treebanks_gives_its_own_part():
    large = ["de_big-ud-train-a-1.conllu.gz", "de_big-ud-train-b.conllu.zst"]
    make("ud", ["README.md", "mine.pos"])
    make("ud/a", [*large, "de_big-ud-dev.conllu.gz", "LICENSE.txt"])
    make("ud/b", ["xx_pud-ud-test.conllu", "LICENSE.txt"])
    make("ud/c", CLONE)
    assert names("ud") == [*(f"ud/a/{name}" for name in large), f"ud/c/{TRAIN}", "ud/mine.pos"]
    assert names("ud/?", "scoring") == [
        "ud/a/de_big-ud-dev.conllu.gz",
        "ud/b/xx_pud-ud-test.conllu",
        f"ud/c/{TEST}",
    ]


def test_a_users_own_files_stay_beside_parts_that_were_copied_in():
    own = ["2026/new.conllu", "mine.txt", TRAIN]
    make("corpus", [*own, TEST, "xx_toy-ud-train.txt", "not-to-release/a.conllu"])
    assert names("corpus") == [f"corpus/{name}" for name in own]


def test_files_that_are_picked_by_name_are_read(caplog):
    make("ud", CLONE)
    assert names(f"ud/{TEST}") == [f"ud/{TEST}"]
    assert names("ud/*-dev.*") == [f"ud/{DEV}"]
    assert not caplog.text
    assert names(["ud", f"./ud/{DEV}"]) == [f"ud/{DEV}", f"ud/{TRAIN}"]
    assert names("ud/*.conllu") == [f"ud/{name}" for name in (DEV, TEST, TRAIN)]
    assert f"a test set too: ud/{TEST}" in caplog.text


@pytest.mark.parametrize(("only", "purpose"), [(TEST, "training"), (TRAIN, "scoring")])
def test_a_treebank_without_the_part_is_refused_with_a_remedy(only, purpose):
    make("ud", [only, "LICENSE.txt"])
    with pytest.raises(InputError, match=f"ud: .* no file for {purpose}") as refusal:
        corpus_files("ud", purpose)
    assert names(str(refusal.value).split()[-1], purpose) == [f"ud/{only}"]


def test_treebanks_and_copies_are_known_in_a_bucket(s3):
    bucket, _ = s3
    for name in CLONE:
        bucket.put_object(Key=f"ud/{name}", Body=TEXT)
    bucket.put_object(Key=f"ud/{TRAIN}.gz", Body=gzip.compress(TEXT))
    assert names("s3://texts/ud") == [f"s3://texts/ud/{TRAIN}"]


@pytest.mark.parametrize("inputs", [".", "x.*", ["x.pos.gz", "x.pos.bz2", "x.pos.zst", "x.pos"]])
def test_compressed_copies_are_left_out_and_named(inputs, caplog):
    Path("x.pos").write_bytes(TEXT)
    Path("x.pos.gz").write_bytes(gzip.compress(TEXT[:99]) + gzip.compress(TEXT[99:]))
    Path("x.pos.bz2").write_bytes(bz2.compress(TEXT))
    Path("x.pos.zst").write_bytes(zstd.compress(TEXT))
    assert [Path(name).name for name in names(inputs)] == ["x.pos"]
    assert all(f"x.pos.{suffix}" in caplog.text for suffix in ("gz", "bz2", "zst"))


@pytest.mark.parametrize("other", [TEXT + b"b/X\n", TEXT[:-2] + b"X\n"], ids=["longer", "edited"])
def test_twins_that_differ_are_refused_unless_both_are_named(other):
    Path("x.pos").write_bytes(TEXT)
    Path("x.pos.gz").write_bytes(gzip.compress(other))
    with pytest.raises(InputError, match=r"x\.pos and x\.pos\.gz: .* differ"):
        corpus_files("x*")
    assert names(["x.pos", "x.pos.gz"]) == ["x.pos", "x.pos.gz"]


def test_only_twins_are_opened():
    make(".", ["a/x.pos", "b/x.pos.gz"])  # An empty .gz file cannot be read.
    assert len(names(".")) == 2
    make(".", ["b/x.pos"])
    with pytest.raises(InputError, match="cut off"):
        corpus_files("b")
