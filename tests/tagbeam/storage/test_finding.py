import os

import pytest

from tagbeam import storage
from tagbeam.inputs.matching import match_inputs

VISIBLE = ["a [1].txt", "a 1.txt", "sub/deep/c.txt", "sub/b.pos", "top.txt", "x [y]/d.txt"]
LEFT_OUT = ["_SUCCESS", ".git/e.txt", "_tmp/f.txt", "_tmp/_SUCCESS", "sub/.g.txt"]
BACKUPS = ["top.txt~", "#top.txt#", "top.txt.bak", "top.BAK.gz", "sub/b.pos.orig", "top.txt.swp"]
PATTERNS = {
    "g": VISIBLE,
    "g/": VISIBLE,
    "g/*": VISIBLE,
    "g/**": VISIBLE,
    "g/**/*.txt": [name for name in VISIBLE if name.endswith(".txt")],
    "g/*.txt": ["a [1].txt", "a 1.txt", "top.txt"],
    "g/*/": ["sub/deep/c.txt", "sub/b.pos", "x [y]/d.txt"],
    "g/*/?.txt": ["x [y]/d.txt"],
    "g/s*": ["sub/deep/c.txt", "sub/b.pos"],
    "g/**/deep": ["sub/deep/c.txt"],
    "[g]/top*": ["top.txt"],
    "g/a [1].txt": ["a [1].txt"],
    "g/a [0-9].txt": ["a 1.txt"],
    "g/x [y]/*.txt": ["x [y]/d.txt"],
    "g/_t*/*": ["_tmp/f.txt"],
    "g/*/.*": ["sub/.g.txt"],
    "g/top.txt~": ["top.txt~"],
    "g/**/*.orig": ["sub/b.pos.orig"],
}


def names(folder, glob="", **more):
    return [entry.name for entry in storage.find(str(folder), glob, **more).files]


def test_a_pattern_means_the_same_on_every_store(place):
    for name in [*VISIBLE, *LEFT_OUT, *BACKUPS]:
        place.put(f"g/{name}", name.encode())
    place.put("g2/beside.txt")
    for pattern, expected in PATTERNS.items():
        found = [(file.path, file.size) for file in match_inputs(f"{place.url}/{pattern}")]
        assert found == [(f"{place.url}/g/{name}", len(name)) for name in sorted(expected)], pattern


def test_a_folder_can_be_left_out(place):
    for name in ("a", "out/b", "outer/c"):
        place.put(name)
    assert names(place.url, outside=f"{place.url}/out") == ["a", "outer/c"]


def test_only_a_disk_has_folders_that_can_be_missing(place):
    assert storage.find(place.url) == ([], False, [])
    assert storage.find(f"{place.url}/none") == ([], place.kind == "disk", [])
    assert storage.folder_is_missing(f"{place.url}/none") == (place.kind == "disk")
    assert bool(storage.folder_stamps([place.url])) == (place.kind == "disk")


@pytest.mark.parametrize("place", ["s3", "gs"], indirect=True)
def test_the_keys_that_consoles_make_for_folders_are_no_files(place):
    for key in ("", "empty/", "full/", "full/a"):
        place.put(key)
    assert names(place.url) == names(place.url, "*") == ["full/a"]
    assert list(storage.files_below(place.url)) == [("full/a", 0)]
    assert storage.file_size(f"{place.url}/empty/") is None


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_a_key_that_is_no_valid_path_spoils_no_listing(place):
    for key in ("a", "b//c", "d/../e"):
        place.put(key, key.encode())
    assert [storage.read(e.path) for e in storage.find(place.url).files] == [b"a", b"b//c"]


def test_links_give_each_file_once_and_by_its_own_name(tmp_path):
    (real := tmp_path / "in" / "real").mkdir(parents=True)
    (real / "a.txt").touch()
    (tmp_path / "beside.txt").touch()
    for link, target in {"latest": "real", "b.txt": "real/a.txt", "real/up": "../.."}.items():
        (real.parent / link).symlink_to(target)
    (real / "loop").symlink_to(".")
    assert names(real.parent) == names(real.parent, "**/*.txt") == ["real/a.txt"]
    assert names(real.parent, "**/latest/*") == ["latest/a.txt"]
    assert names(real.parent, outside=str(real)) == []


def test_pipes_and_broken_links_are_listed_as_no_regular_files(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "broken").symlink_to("nowhere")
    (tmp_path / "self").symlink_to("self")
    (tmp_path / "file").touch()
    found = {entry.name: entry.is_regular for entry in storage.find(str(tmp_path)).files}
    assert found == {"broken": False, "file": True, "pipe": False, "self": False}


def test_a_folder_that_cannot_be_listed_is_named_if_the_glob_leads_into_it(tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir()
    (tmp_path / "a.txt").touch()

    def scandir(path, real=os.scandir):  # Permissions would not stop root.
        if "closed/" in path:
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert names(tmp_path) == ["a.txt"]
        assert len(match_inputs(tmp_path / "*.txt")) == 1
        with pytest.raises(storage.StorageError, match="closed/: cannot list: Permission denied"):
            match_inputs(tmp_path)
