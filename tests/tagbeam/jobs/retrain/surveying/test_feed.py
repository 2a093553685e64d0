import codecs
import json
import random
from pathlib import Path

import pytest

import hmmcore
from tagbeam import storage
from tagbeam.jobs.retrain.night import Night
from tagbeam.models import load_model
from untagged import prose

pytestmark = pytest.mark.slow


class Feed:
    """A folder of raw text beside a site, whose file N holds the text of seed N."""

    def __init__(self, site):
        self.site, self.folder = site, f"{site.root}/feed"
        storage.make_folder(self.folder)
        site.put("a", site.parts[0] + site.parts[1])

    def put(self, name, text=None):
        data = text or prose(name, 500)
        storage.write(f"{self.folder}/{name}.txt", data if type(data) is bytes else data.encode())

    def remove(self, *names):
        storage.delete(self.folder, [f"{name}.txt" for name in names])

    def night(self, *flags, code=0):
        return self.site.night("--untagged", self.folder, "--tolerance=5", *flags, code=code)

    def serves(self, *seeds):
        texts = [prose(seed, 500) for seed in seeds]
        expected = hmmcore.train(self.site.parts[0] + self.site.parts[1], untagged=texts)
        return load_model(self.site.registry).to_bytes() == expected.to_bytes()


@pytest.fixture
def feed(site):
    """Version 1, with text 1."""
    made = Feed(site)
    made.put(1)
    made.night()
    return made


@pytest.mark.parametrize("site", ["disk", "s3"], indirect=True)
def test_a_rolling_feed_gives_the_model_of_all_that_was_taken_in(feed):
    feed.remove(1)
    feed.put(2)
    report = feed.night("--keep=1")
    assert (report["outcome"], report["read"], report["removed"]) == ("promoted", ["2"], [])
    assert report["untagged_words"] == pytest.approx(len(prose(2, 500).split()), rel=0.05)
    assert report["untagged_total"] > 1.9 * report["untagged_words"]
    assert 0 < report["current_unknown_accuracy"] != report["candidate_unknown_accuracy"] > 0
    assert "Its unknown words: " in feed.site.said
    assert feed.site.models("list")["versions"][-1]["untagged_words"] == report["untagged_total"]
    feed.put(2, prose(3, 500))
    feed.night()
    feed.remove(2)
    assert feed.night()["outcome"] == feed.site.night()["outcome"] == "unchanged"
    assert feed.serves(1, 2, 3)


def test_forgetting_drops_what_is_gone_whatever_the_score(feed):
    feed.put(2)
    feed.night()
    feed.remove(1)
    report = feed.night("--forget-deleted", "--tolerance=0", "--keep=1")
    assert (report["outcome"], report["forgotten"]) == ("promoted", 1)
    assert feed.serves(2)
    assert len(feed.site.stored("counts")) == 2
    assert feed.night("--forget-deleted")["outcome"] == "unchanged"
    assert feed.site.night("--forget-deleted")["untagged_total"] == 0
    assert feed.serves()


def test_junk_another_language_and_copies_leave_the_model_as_it_is(feed):
    feed.put("junk", random.Random(0).randbytes(5000))
    feed.put("foreign", codecs.encode(prose(2, 500), "rot13"))
    feed.put("copies", prose(1, 500).partition("\n")[0].join(["\n\n"] * 5000))
    report = feed.night(code=3)
    assert report["rejected"] == {"junk": "unreadable", "foreign": "quarantined"}
    assert "another language" in feed.site.said
    assert (report["outcome"], report["version"]) == ("unchanged", 1)
    feed.remove("junk", "foreign")
    assert feed.night()["rejected"] == {}


def test_a_refused_corpus_file_does_not_hold_up_the_nights_text(feed):
    feed.put(2)
    feed.site.put("b", feed.site.shuffled(feed.site.parts[2] * 9))
    report = feed.night("--tolerance=1", code=3)
    assert (report["outcome"], report["rejected"]) == ("promoted", {"b": "quarantined"})
    assert feed.serves(1, 2)


def test_text_that_is_refused_waits_in_quarantine(feed, monkeypatch):
    feed.put(2)
    with monkeypatch.context() as patch:
        patch.setattr(Night, "_objection", lambda *_: "it is worse")
        report = feed.night(code=3)
    assert (report["outcome"], report["untagged_words"]) == ("refused", 0)
    assert feed.night(code=3)["rejected"] == {"2": "quarantined"}
    assert feed.serves(1)
    feed.night("--force")
    assert feed.serves(1, 2)


def test_a_refusal_after_forgetting_leaves_nothing_in_the_totals(feed):
    feed.put(2)
    feed.night()
    feed.remove(1)
    feed.site.put("b", feed.site.shuffled(feed.site.parts[2] * 9))
    assert feed.night("--forget-deleted", "--tolerance=0", code=3)["outcome"] == "refused"
    feed.site.remove("b")
    feed.put(3)
    feed.night()
    assert feed.serves(2, 3)


def test_a_lost_mount_forgets_nothing_and_releases_nothing(feed):
    feed.put(2)
    feed.night()
    feed.site.models("rollback")
    away = Path(feed.folder).rename(f"{feed.folder}-away")
    assert "no file matches" in feed.night(code=1)["reason"]
    Path(feed.folder).mkdir()
    assert "no file matches" in feed.night("--forget-deleted", code=1)["reason"]
    feed.night(code=3)
    away.rename(feed.folder)
    report = feed.night(code=3)
    assert (report["read"], report["rejected"]) == ([], {"2": "quarantined"})
    assert feed.serves(1)


def test_a_touched_file_adds_nothing_and_another_field_is_read(feed):
    Path(feed.folder, "1.txt").touch()
    record = {"text": "Nothing of use here .", "body": prose(2, 500)}
    assert feed.night()["untagged_words"] == 0
    assert len(feed.site.stored("counts")) == 2
    Path(feed.folder, "2.jsonl").write_text(json.dumps(record))
    feed.night()
    feed.night("--untagged-field=body", "--forget-deleted")
    assert feed.serves(1, 2)


def test_short_files_in_another_language_are_judged_together(feed):
    for number in range(20):
        feed.put(f"short{number}", codecs.encode(prose(number, 20), "rot13"))
    assert len(feed.night(code=3)["rejected"]) == 20


def test_a_rollback_holds_the_later_text_and_can_be_undone_after_it_is_deleted(feed):
    feed.put(2)
    feed.night()
    assert [Path(path).stem for path in feed.site.models("rollback")["quarantined"]] == ["2"]
    feed.put(3)
    assert feed.night(code=3)["rejected"] == {"2": "quarantined"}
    assert feed.serves(1, 3)
    feed.remove(1, 2, 3)
    feed.site.models("rollback", 2)
    feed.put(4)
    feed.night()
    assert feed.serves(1, 2, 4)


def test_a_rollback_holds_a_file_that_was_overwritten(feed):
    feed.put(1, prose(2, 500))
    feed.night()
    feed.site.models("rollback")
    assert feed.night(code=3)["rejected"] == {"1": "quarantined"}
    assert feed.serves(1)


def test_damaged_totals_are_merged_again_without_the_text(feed):
    feed.remove(1)
    storage.delete(f"{feed.site.registry}/totals", feed.site.stored("totals"))
    feed.put(2)
    feed.night()
    assert feed.serves(1, 2)


def test_the_counts_of_a_private_file_are_private(site, readable):
    feed = Feed(site)
    feed.put(1, "a swordfish b")
    Path(feed.folder, "1.txt").chmod(0o600)
    feed.night()
    assert list(Path(site.registry).glob("counts/*"))
    assert readable(Path(site.registry), "swordfish") == []


def test_a_first_feed_that_matches_nothing_is_an_error(site):
    assert "no file matches" in Feed(site).night(code=1)["reason"]
