import gc
import gzip
import os
from unittest import mock

import boto3
import pytest
from google.cloud.storage.fileio import BlobWriter

from hmmcore.errors import InputError
from tagbeam import storage
from tagbeam.storage.stores.buckets import cloud_storage, s3

ODD_NAMES = ["a[1].conllu", "100%41 %.txt", "a#b?c=d&e+f", "é 語/ü.txt", "*", "back\\slash"]
PART = 5 << 20  # The least that S3 takes.


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(s3, "PART_BYTES", PART)
    monkeypatch.setattr(cloud_storage, "PART_BYTES", PART)


def test_any_name_can_be_written_listed_read_moved_and_deleted(place):
    files = {name: name.encode() for name in ODD_NAMES}
    paths = [f"{place.url}/{name}" for name in files]
    for path, data in zip(paths, files.values(), strict=True):
        storage.prepare_file(path)
        storage.write(path, data)
        assert (storage.read(path), storage.file_size(path)) == (data, len(data))
    assert place.held() == files
    assert dict(storage.files_below(place.url)) == {name: len(files[name]) for name in files}
    assert list(storage.stamps(paths)) == paths
    storage.move(place.url, [(name, f"new/{name}") for name in files])
    assert place.held() == {f"new/{name}": data for name, data in files.items()}
    storage.delete(place.url, [f"new/{name}" for name in files])
    assert place.held() == {}


def test_a_name_to_delete_is_no_pattern_and_need_not_exist(place):
    for name in ("a[1].conllu", "a1.conllu"):
        place.put(name)
    storage.delete(place.url, ["a[1].conllu", "*"])
    assert list(place.held()) == ["a1.conllu"]


def test_a_folder_or_a_missing_file_is_no_file(place):
    place.put("folder/a")
    for path in (place.url, f"{place.url}/folder", f"{place.url}/folder/", f"{place.url}/none"):
        assert storage.file_size(path) is storage.file_mode(path) is None
    assert storage.stamps([f"{place.url}/none"]) == {}
    assert storage.is_taken(f"{place.url}/folder/a")
    assert not storage.is_taken(f"{place.url}/folder/b/c")
    for read in (storage.read, storage.open_file):
        with pytest.raises(storage.StorageError, match="/none: cannot read"):
            read(f"{place.url}/none")
    with pytest.raises(storage.StorageError, match="is not a file"):
        storage.prepare_file(f"{place.url}/folder/")


def test_open_files_give_the_stored_bytes_from_any_offset(place):
    place.put("a.gz", packed := gzip.compress(b"text"))
    place.put("b", b"one\ntwo\n")
    with storage.open_file(f"{place.url}/a.gz") as a, storage.open_file(f"{place.url}/b") as b:
        b.seek(2)
        assert (a.read(1), list(b), a.read()) == (packed[:1], [b"e\n", b"two\n"], packed[1:])


def test_a_stamp_keeps_the_spelling_that_registries_hold(place):
    place.put("a", b"one")
    path = f"{place.url}/a"
    if place.kind == "s3":
        expected = '"f97c5d29941bfb1b2fdab0874906ab82"'
    elif place.kind == "gs":
        expected = str(place.bucket.get_blob("place/a").generation)
    elif place.kind == "disk":
        expected = f"3:{os.stat(path).st_mtime_ns}:{os.stat(path).st_ctime_ns}"
    else:
        expected = f"3:{os.stat(path.removeprefix('plugin://host')).st_mtime}"
    assert storage.stamps([path]) == {path: expected}
    assert [entry.stamp for entry in storage.find(place.url).files] == [expected]
    place.put("a", b"other")
    assert storage.stamps([path])[path] != expected


@pytest.mark.usefixtures("small_parts")
def test_a_file_of_any_size_appears_only_when_it_is_whole(place):
    for size in (0, 3, PART, 2 * PART + 1):
        data = (b"0123456" * (size // 7 + 1))[:size]
        with storage.create(f"{place.url}/{size}") as file:
            file.write(data[:2])
            file.write(memoryview(data)[2:])
            assert storage.file_size(f"{place.url}/{size}") is None
        assert place.held()[str(size)] == data


@pytest.mark.usefixtures("small_parts")
def test_a_failure_while_writing_comes_through_and_changes_nothing(place):
    def fail(name, size):
        with storage.create(f"{place.url}/{name}") as file:
            file.write(bytes(size))
            raise InputError("a bad record")

    place.put("old", b"earlier")
    for name, size in [("new", 0), ("new", 3), ("new", PART + 3), ("old", PART + 3)]:
        with pytest.raises(InputError, match=r"^a bad record$"):
            fail(name, size)
    gc.collect()
    assert place.held() == {"old": b"earlier"}
    if place.kind == "s3":
        assert not list(place.bucket.multipart_uploads.all())


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("place", ["gs"], indirect=True)
def test_an_upload_that_cannot_be_called_off_is_never_finished(place, monkeypatch):
    def fail():
        with storage.create(f"{place.url}/a") as file:
            file.write(bytes(PART + 3))
            raise InputError("a bad record")

    monkeypatch.setattr(BlobWriter, "terminate", mock.Mock(side_effect=ConnectionError))
    with pytest.raises(InputError):
        fail()
    gc.collect()
    assert place.held() == {}


def test_a_mode_is_kept_where_the_store_has_modes(place):
    storage.write(f"{place.url}/a", b"", mode=0o600)
    with storage.create(f"{place.url}/b", mode=0o600):
        pass
    modes = {storage.file_mode(f"{place.url}/{name}") for name in "ab"}
    assert modes == {0o600 if place.kind == "disk" else None}


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_many_files_share_one_client(place, monkeypatch):
    storage.write(f"{place.url}/a", b"a")
    monkeypatch.setattr(boto3.session, "Session", None)
    storage.move(place.url, [("a", "b")])
    with storage.open_file(f"{place.url}/b") as file:
        assert file.read() == b"a"
