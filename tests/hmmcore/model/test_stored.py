import os
import pickle
from dataclasses import fields, replace

import msgpack
import numpy as np
import pytest

from hmmcore import Model, Tagger, train
from hmmcore.errors import ArtifactError
from hmmcore.files.container import Container, write_atomically
from hmmcore.model.stored import FORMAT


@pytest.fixture(scope="module")
def stored():
    return train([[("Dogs", "NOUN"), ("bark", "VERB")], [("Bark", "NOUN")]]).to_bytes()


def test_a_saved_model_tags_the_same(stored, tmp_path):
    Model.from_bytes(stored).save(tmp_path / "m.hmm")
    assert [path.name for path in tmp_path.iterdir()] == ["m.hmm"]
    assert Tagger.load(tmp_path / "m.hmm").predict([["Dogs", "bark"]]) == [["NOUN", "VERB"]]


def test_any_msgpack_reader_sees_the_header_and_each_arrays_type_and_shape(stored):
    envelope = msgpack.unpackb(stored)
    assert (envelope["magic"], envelope["version"]) == ("tagbeam-model", 2)
    array = msgpack.unpackb(envelope["body"])["tag_counts"]
    assert (array["dtype"], array["shape"]) == ("<i8", [3])


def test_a_file_cut_anywhere_is_called_cut(stored):
    for size in range(len(stored)):
        with pytest.raises(ArtifactError, match="cut off"):
            Model.from_bytes(stored[:size])


def test_no_changed_byte_goes_unnoticed(stored):
    body_start = len(stored) - len(msgpack.unpackb(stored)["body"])
    for at in range(len(stored)):
        changed = stored[:at] + bytes([stored[at] ^ 0x04]) + stored[at + 1 :]
        with pytest.raises(ArtifactError, match="altered" if at >= body_start else "m.hmm"):
            Model.from_bytes(changed, "m.hmm")


def test_added_bytes_are_an_alteration(stored):
    with pytest.raises(ArtifactError, match="altered"):
        Model.from_bytes(stored + b"\n")


@pytest.mark.parametrize(
    "data",
    [b"x", b"Dogs/NOUN\n", pickle.dumps([1]), Container("counts", "").pack({})],
)
def test_a_foreign_file_is_called_foreign(data):
    with pytest.raises(ArtifactError, match="not a tagbeam model"):
        Model.from_bytes(data)


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(ArtifactError, match=r"newer.*Upgrade"):
        Model.from_bytes(replace(FORMAT, migrations=(*FORMAT.migrations, print)).pack({}))


def test_an_array_that_declares_a_huge_size_is_refused_unopened():
    data = FORMAT.pack({"tag_counts": {"dtype": "<i8", "shape": [1 << 40], "zstd": b""}})
    with pytest.raises(ArtifactError, match="over the limit"):
        Model.from_bytes(data)


def test_arrays_that_disagree_are_refused_under_a_valid_checksum(stored):
    body = FORMAT.unpack(stored, "")
    body["lexicon"]["counts"]["columns"] += np.uint16(50)
    with pytest.raises(ArtifactError, match="inconsistent"):
        Model.from_bytes(FORMAT.pack(body))


def test_every_part_of_a_model_is_stored(stored):
    assert list(FORMAT.unpack(stored, "")) == [field.name for field in fields(Model)]


@pytest.mark.parametrize(
    "change",
    [{"most_candidates": 257}, {"most_candidates": 2.0}, {"min_share": np.nan}, {"extra": 1}],
)
def test_a_number_that_the_decoder_cannot_take_is_refused(stored, change):
    body = FORMAT.unpack(stored, "")
    body["scoring"] |= change
    with pytest.raises(ArtifactError, match="inconsistent"):
        Model.from_bytes(FORMAT.pack(body))


def test_the_decoder_takes_its_limits_from_the_model(stored):
    def readings(model):
        return len(Tagger(model).analyze(["cats"], n_best=5).n_best)

    model = Model.from_bytes(stored)
    narrow = replace(model, scoring=model.scoring._replace(most_candidates=1))
    assert (readings(model), readings(Model.from_bytes(narrow.to_bytes()))) == (2, 1)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "m.hmm"
    path.write_bytes(b"old")
    with pytest.raises(TypeError):
        write_atomically(path, "not bytes")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"a report")
        assert reader.read() == b"a report"
    assert pipe.is_fifo()
