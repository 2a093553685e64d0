"""Saving over a file on a disk."""

import os

import pytest

from tagbeam import storage
from tagbeam.models import save_model


@pytest.fixture(params=["Model.save", "save_model"])
def save(request, model):
    return model.save if request.param == "Model.save" else lambda to: save_model(model, str(to))


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_model_keeps_its_mode_and_a_link_to_it_stays_a_link(tmp_path, save, model, mode):
    (real := tmp_path / "real.hmm").write_bytes(b"old")
    real.chmod(mode)
    (link := tmp_path / "link.hmm").symlink_to("real.hmm")
    save(link)
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (model.to_bytes(), mode)
    assert sorted(os.listdir(tmp_path)) == ["link.hmm", "real.hmm"]


def test_a_mode_narrows_an_earlier_one_from_the_first_byte(tmp_path):
    (path := tmp_path / "rejects").touch()
    path.chmod(0o644)
    with storage.create(str(path), mode=0o600) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    storage.write(str(path), b"", mode=0o644)
    assert storage.file_mode(str(path)) == 0o600


def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (path := tmp_path / "model.hmm").touch()
    path.chmod(0o640)
    monkeypatch.setattr(os, "fchown", refuse)
    storage.write(str(path), b"")
    assert storage.file_mode(str(path)) == 0o600
