"""What a killed run leaves is removed by a later one, and what a live run holds is not."""

import os
import tempfile
import time
from pathlib import Path

import pytest

from tagbeam import storage
from tagbeam.storage.stores import remote

in_stores = pytest.mark.parametrize("place", ["s3", "gs", "beam"], indirect=True)

RUN = """
import sys, tempfile
from tagbeam import storage

tempfile.tempdir = sys.argv[2]
with (
    storage.scratch_folder(sys.argv[1], "_tagbeam-drafts-") as beside,
    storage.scratch_folder() as private,
    storage.create(sys.argv[1] + "/" + sys.argv[3]) as file,
):
    storage.write(beside + "/draft", b"a draft")
    storage.write(private + "/draft", b"a draft")
    print(flush=True)
    sys.stdin.readline()
    file.write(storage.read(beside + "/draft") + storage.read(private + "/draft"))
"""


def test_on_a_disk_the_next_run_removes_only_what_a_killed_one_left(
    tmp_path, python, model, monkeypatch
):
    out, system = tmp_path / "out", tmp_path / "system"
    for folder in (out, system, out / "_tagbeam-mine"):
        folder.mkdir()
    (out / "_mine.tmp").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(system))
    killed, live = (python("-c", RUN, out, system, name) for name in ("killed", "live"))
    assert killed.stdout.readline() == live.stdout.readline() == "\n"
    killed.kill()
    killed.wait()

    model.save(out / "model.hmm")
    with storage.scratch_folder() as private:
        assert os.stat(private).st_mode & 0o777 == 0o700
    assert live.communicate("\n") == ("", "")
    assert sorted(os.listdir(out)) == ["_mine.tmp", "_tagbeam-mine", "live", "model.hmm"]
    assert (out / "live").read_bytes() == b"a drafta draft"
    assert os.listdir(system) == []


def test_a_scratch_folder_goes_with_all_that_it_holds_and_spares_another(place):
    with storage.scratch_folder(place.url) as first:
        storage.write(f"{first}/a", b"a")
        with storage.scratch_folder(place.url) as second:
            storage.write(f"{second}/b", b"b")
        assert list(storage.files_below(first)) == [("a", 1)]
    assert place.held() == {}


@in_stores
def test_in_a_store_a_scratch_folder_goes_once_its_claim_has_run_out(place):
    place.put("_tagbeam-mine/a")
    with storage.scratch_folder(place.url, "_tagbeam-drafts-") as dead:
        storage.write(f"{dead}/a", b"a")
        if place.kind == "s3":
            place.bucket.Object(f"place/{Path(dead).name}/b").initiate_multipart_upload()
        (claim,) = (name for name in place.held() if name.endswith(".claim"))
        place.put(claim, b"%d" % (time.time() - 1))
        with storage.scratch_folder(place.url):
            pass
        assert list(place.held()) == ["_tagbeam-mine/a"]
    if place.kind == "s3":
        assert not list(place.bucket.multipart_uploads.all())


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_a_claim_is_renewed_while_its_run_lives(place, monkeypatch):
    monkeypatch.setattr(remote, "CLAIM_SECONDS", 10)
    with storage.scratch_folder(place.url):
        (first,) = place.held().values()
        for _ in range(200):
            if (later := max(place.held().values())) != first:
                break
            time.sleep(0.05)
    assert int(later) > int(first)
