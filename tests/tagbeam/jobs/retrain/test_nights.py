import dataclasses
import gzip
import json
import os
from pathlib import Path

import pytest

import hmmcore.counts.stored
from tagbeam import storage
from tagbeam.jobs.retrain import candidate, options
from tagbeam.jobs.retrain.surveying import reading
from tagbeam.models import load_model, resolve_model
from tagbeam.runner.runner import Runner
from tagbeam.transforms import TaggedSentence, TagSentences
from tagbeam.work.shards import Piece

# The sample is so small that honest changes move its accuracy by a point.
LENIENT = ("--tolerance", 3)


def brief(report):
    return report["outcome"], report["version"], report["read"], report["rejected"]


@pytest.mark.parametrize("site", ["disk", "s3"], indirect=True)
@pytest.mark.slow
def test_ten_nights(site):
    a, b, c, d, e, f, g, h = site.parts
    c = c + h
    site.put("a", a)
    site.put("b", b)
    assert brief(site.night()) == ("promoted", 1, ["a", "b"], {})
    assert site.serves(a, b)

    assert brief(site.night()) == ("unchanged", 1, [], {})
    assert "Nothing new" in site.said

    site.put("c", c)
    site.put("small", d[:3])
    report = site.night()
    assert (brief(report), report["reused"]) == (("promoted", 2, ["c", "small"], {}), ["a", "b"])
    assert report["candidate_accuracy"] > report["current_accuracy"]

    edited = [[(word, "VERB" if tag == "NOUN" else tag) for word, tag in b[0]], *b[1:]]
    assert edited != b
    site.put("b", edited)
    assert brief(site.night(*LENIENT)) == ("promoted", 3, ["b"], {})
    assert site.serves(a, edited, c, d[:3])

    site.remove("small")
    assert site.night(*LENIENT)["removed"] == ["small"]
    assert site.serves(a, edited, c)

    site.spoil("broken")
    site.spoil("c")
    site.put("e", e)
    unreadable = {"broken": "unreadable", "c": "unreadable"}
    assert brief(site.night(*LENIENT, code=3)) == ("promoted", 5, ["e"], unreadable)
    assert "broken.pos:1:" in site.said
    assert site.serves(a, edited, c, e)

    site.remove("broken")
    site.put("c", c)
    site.put("shuffled", site.shuffled(f * 4))
    held = {"shuffled": "quarantined"}
    report = site.night(code=3)
    assert (report["outcome"], report["version"], report["rejected"]) == ("refused", 5, held)
    assert "shuffled.pos" in site.said
    assert f"{report['tags'][0]['tag']} fell from" in site.said
    assert site.serves(a, edited, c, e)

    site.put("g", g)
    report = site.night(*LENIENT, code=3)
    assert (report["outcome"], report["version"], report["rejected"]) == ("promoted", 6, held)
    assert site.serves(a, edited, c, e, g)

    assert site.models("rollback")["quarantined"] == [f"{site.corpus}/g.pos"]
    assert brief(site.night(code=3)) == ("unchanged", 5, [], held | {"g": "quarantined"})
    assert site.serves(a, edited, c, e)

    site.put("shuffled", f)
    site.remove("g")
    assert brief(site.night("--keep", 1, *LENIENT)) == ("promoted", 7, ["shuffled"], {})
    site.cli("train", site.corpus, "-o", f"{site.root}/full.hmm")
    assert storage.read(f"{site.root}/full.hmm") == storage.read(resolve_model(site.registry))
    assert [version["version"] for version in site.models("list")["versions"]] == [7]
    assert [len(site.stored(name)) for name in ("versions", "counts", "ledgers")] == [2, 5, 1]


def test_a_night_opens_no_old_text_and_no_old_files_counts(begun, monkeypatch):
    old, opened, open_file = begun.stored("counts"), [], storage.open_file
    monkeypatch.setattr(storage, "open_file", lambda path: opened.append(path) or open_file(path))
    begun.put("c", begun.parts[2])
    begun.night()
    assert {Path(path).name for path in opened} & {"a.pos", "b.pos", "c.pos", *old} == {"c.pos"}


def test_split_files_and_a_growing_number_of_partitions_give_the_same_model(site, monkeypatch):
    monkeypatch.setattr(reading, "SHARD_SIZE", 6000)
    monkeypatch.setattr(candidate, "_WORDS_IN_ONE_PARTITION", 500)
    a, b, c, *_ = site.parts
    rare = [[("once", "RARE")]]
    site.put("a", a)
    site.night()
    site.put("b", b + c + rare)
    site.night(*LENIENT)
    site.put("b", b + c)
    site.night(*LENIENT)
    assert len(site.stored("totals")) == 4
    assert len(site.stored("counts")) > 4
    assert site.serves(a, b, c)


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(begun):
    path = Path(begun.corpus, "a.pos")
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"/NOUN", b"/VERB", 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert brief(begun.night(*LENIENT)) == ("promoted", 2, ["a"], {})


def test_a_new_copy_makes_no_version_and_ends_no_quarantine(begun):
    begun.put("c", begun.parts[2])
    begun.night()
    begun.models("rollback")
    begun.put("a", begun.parts[0])
    begun.put("c", begun.parts[2])
    assert brief(begun.night(code=3)) == ("unchanged", 1, ["a", "c"], {"c": "quarantined"})
    assert begun.night(code=3)["read"] == []
    begun.models("rollback", 2)
    assert begun.night()["version"] == 2


def test_new_reading_options_or_a_new_format_count_again(begun, monkeypatch):
    newer = dataclasses.replace(hmmcore.counts.stored.FORMAT, migrations=[dict] * 98)
    monkeypatch.setattr(hmmcore.counts.stored, "FORMAT", newer)
    assert brief(begun.night()) == ("unchanged", 1, ["a", "b"], {})
    assert begun.night("--format", "wordtag", "--force")["read"] == ["a", "b"]
    assert begun.night("--format", "wordtag")["read"] == []


def test_small_losses_do_not_add_up(site):
    for number, part in enumerate(site.parts[:4]):
        site.put(number, part)
    best = site.night()["candidate_accuracy"]
    site.remove(3)
    site.night("--tolerance", 100, "--keep", 1)
    site.remove(2)
    report = site.night("--tolerance", 0, code=3)
    assert (report["best_version"], report["best_accuracy"]) == (1, best)
    step = 100 * (report["current_accuracy"] - report["candidate_accuracy"])
    assert step > 0
    site.put(2, site.parts[2][:1])
    assert site.night("--tolerance", step + 0.3, code=3)["outcome"] == "refused"


def test_versions_are_scored_again_on_a_new_holdout(begun):
    before = begun.night()["current_accuracy"]
    gold = Path(begun.root, "gold.pos")
    gold.write_text("".join(gold.read_text().splitlines(keepends=True)[:20]))
    score = begun.cli("evaluate", gold, "-m", begun.registry, "--json")
    assert begun.night()["current_accuracy"] == json.loads(score.stdout)["accuracy"] != before


def test_force_takes_quarantined_files_in_and_sets_a_new_bar(begun):
    bad = begun.shuffled(begun.parts[2] * 4)
    begun.put("bad", bad)
    begun.night(code=3)
    assert brief(begun.night("--force")) == ("promoted", 2, ["bad"], {})
    assert begun.serves(*begun.parts[:2], bad)
    begun.put("d", begun.parts[3][:10])
    assert begun.night(*LENIENT)["best_version"] == 2


def test_a_harmful_edit_or_deletion_keeps_the_old_counts_and_blocks_nothing(begun):
    a, b, c, *_ = begun.parts
    begun.put("a", begun.shuffled(a))
    begun.remove("b")
    held = {"a": "quarantined", "b": "quarantined"}
    assert brief(begun.night(code=3)) == ("refused", 1, ["a"], held)
    begun.put("c", c)
    assert brief(begun.night(code=3)) == ("promoted", 2, ["c"], held)
    assert begun.serves(a, b, c)
    begun.put("a", a)
    begun.put("b", b)
    assert brief(begun.night()) == ("unchanged", 2, ["a", "b"], {})


def test_a_file_that_is_still_being_written_waits(begun, monkeypatch):
    chunks = Piece.chunks

    def while_growing(piece, *args, **kwargs):
        yield from chunks(piece, *args, **kwargs)
        if piece.file.name.endswith("c.pos"):
            begun.put("c", begun.parts[2])

    begun.put("c", begun.parts[2][:5])
    monkeypatch.setattr(Piece, "chunks", while_growing)
    assert brief(begun.night(code=3)) == ("unchanged", 1, [], {"c": "unreadable"})


def test_a_lost_corpus_or_a_holdout_inside_it_changes_nothing(begun):
    before = begun.stored("")
    begun.night("--holdout", f"{begun.corpus}/a.pos", code=2)
    assert "in the holdout and in the corpus" in begun.said
    os.rename(begun.corpus, f"{begun.root}/away")
    assert "no file matches" in begun.night(code=1)["reason"]
    assert begun.stored("") == before


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"x")])
def test_damaged_counts_are_counted_again(begun, damage):
    for folder in ("totals", "counts"):
        damage(Path(begun.registry, folder, begun.stored(folder)[0]))
    begun.put("c", begun.parts[2])
    assert len(begun.night()["read"]) == 2
    assert begun.serves(*begun.parts[:3])


def test_a_damaged_model_is_reported_and_force_replaces_it(begun):
    Path(resolve_model(begun.registry)).write_bytes(b"x")
    assert "--force" in begun.night(code=1)["reason"]
    assert begun.night("--force")["version"] == 2
    assert "damaged" in begun.models("rollback", code=1)
    assert begun.serves(*begun.parts[:2])


def test_a_lost_pointer_deletes_nothing(begun):
    Path(begun.registry, "current.json").unlink()
    before = begun.stored("")
    assert "Restore" in begun.night(code=1)["reason"]
    assert begun.stored("") == before


def test_a_rollback_needs_a_version_to_go_to(begun):
    assert "no earlier version" in begun.models("rollback", code=1)
    assert "no version 7. Its versions: 1." in begun.models("rollback", 7, code=1)


def test_the_manifest_describes_its_version(begun):
    manifest = json.loads(
        Path(resolve_model(begun.registry)).with_name("manifest.json").read_text()
    )
    model = load_model(begun.registry)
    assert (manifest["checksum"], manifest["tagbeam"]) == (model.checksum, options.RELEASE)
    assert sum(each["words"] for each in manifest["inputs"].values()) == model.tokens
    assert manifest["settings"] == dataclasses.asdict(model.settings)
    assert manifest["scores"]["accuracy"] == begun.night()["current_accuracy"]


def test_a_pipeline_keeps_to_the_version_that_it_was_built_with(begun, sentences):
    import apache_beam as beam

    expected = hmmcore.Tagger(load_model(begun.registry)).predict(sentences)

    def build(pipeline):
        tagged = pipeline | beam.Create(sentences) | TagSentences(begun.registry)
        begun.put("c", begun.parts[2])
        begun.night()
        return tagged

    assert sorted(each.tags for each in Runner().collect(build, TaggedSentence)) == sorted(expected)
    assert hmmcore.Tagger(load_model(begun.registry)).predict(sentences) != expected


def test_new_text_at_the_end_of_a_large_compressed_copy_is_not_passed_over(begun):
    plain = Path(begun.corpus, "a.pos")
    text = plain.read_bytes() + b"\n" * 2_000_000
    plain.write_bytes(text)
    Path(f"{plain}.gz").write_bytes(gzip.compress(text + b"Cats/NOUN purr/VERB\n"))
    assert "they differ" in begun.night("--corpus", begun.corpus, code=1)["reason"]
