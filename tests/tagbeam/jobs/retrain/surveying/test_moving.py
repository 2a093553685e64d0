import os
import shutil
from pathlib import Path

import pytest

LENIENT = ("--tolerance", 100)


def move(site, how=shutil.move):
    site.corpus = how(site.corpus, site.corpus + "2")
    site.command[2] = f"{site.corpus}/*.pos"


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_a_corpus_that_moves_takes_its_quarantine_and_its_old_counts_along(begun, how):
    a, b, c, d, e, *_ = begun.parts
    begun.put("gone", d[:9])
    begun.put("spoilt", e)
    begun.night()
    begun.put("b", b + c[:9])
    begun.put("new", c[9:])
    begun.remove("gone")
    begun.night(*LENIENT)
    begun.models("rollback")
    begun.spoil("spoilt")
    before = begun.night(code=3)
    assert set(before["rejected"]) == {"b", "new", "gone", "spoilt"}

    move(begun, how)
    for _ in range(2):
        report = begun.night(*LENIENT, code=3)
        assert (report["version"], report["removed"]) == (2, [])
        assert report["rejected"] == before["rejected"]
    assert begun.serves(a, b, d[:9], e)


def test_a_file_in_quarantine_stays_there_under_any_name(begun):
    begun.put("c", begun.parts[2])
    begun.night()
    begun.models("rollback")
    os.rename(f"{begun.corpus}/c.pos", f"{begun.corpus}/d.pos")
    begun.put("e", begun.parts[2])
    assert begun.night(code=3)["rejected"] == {"d": "quarantined", "e": "quarantined"}
    assert begun.serves(*begun.parts[:2])


def test_a_rollback_after_a_move_holds_only_what_changed(begun):
    move(begun)
    begun.put("c", begun.parts[2])
    begun.night()
    assert begun.models("rollback")["quarantined"] == [f"{begun.corpus}/c.pos"]
    assert begun.night(code=3)["rejected"] == {"c": "quarantined"}


def test_a_refusal_does_not_blame_files_that_were_only_rotated(begun):
    a, b, c, *_ = begun.parts
    for name, sentences in {"c": b, "b": a, "a": begun.shuffled(c * 4)}.items():
        begun.put(name, sentences)
    assert begun.night(code=3)["rejected"] == {"a": "quarantined"}
    begun.remove("a")
    assert begun.night()["outcome"] == "unchanged"


@pytest.mark.parametrize("nothing", ["", "\n \n"])
def test_a_file_that_has_gone_empty_is_a_deletion(begun, nothing):
    a, b, *_ = begun.parts
    Path(begun.corpus, "b.pos").write_text(nothing)
    for _ in range(2):
        assert begun.night(code=3)["rejected"] == {"b": "quarantined"}
        assert "it is empty, but its counts are kept" in begun.said
    assert begun.serves(a, b)
    report = begun.night("--force")
    assert report["removed"] == report["emptied"] == ["b"]
    assert "taken as deleted" in begun.said
    assert begun.serves(a)
    assert begun.night()["emptied"] == []
