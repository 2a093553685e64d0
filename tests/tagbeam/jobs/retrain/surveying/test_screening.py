import json
from pathlib import Path

import pytest

from tagbeam.models import load_model

LENIENT = ("--tolerance", 100)


def retagged(sentences, rename):
    return [[(word, rename(tag)) for word, tag in sentence] for sentence in sentences]


def foreign(sentences):
    return retagged(sentences, lambda tag: tag[::-1].lower() + "x")


@pytest.mark.parametrize(
    ("ending", "named"),
    [
        ("The/DET cat/Noun purrs/VERB\n", "another spelling: 'Noun' for 'NOUN'"),
        ("The/DET cat/NOUN\u200b purrs/VERB\n", "another spelling"),
        ("The/DET cat/NOUN purrs/VE", "middle of a tag, with 'VE'"),
        ("The/at old/jj cat/nn has/hvz purred/vbn\n", "another tag set: at hvz jj nn vbn"),
    ],
)
def test_a_file_with_stray_tags_is_held_back_and_the_others_go_ahead(begun, ending, named):
    a, b, c, d, *_ = begun.parts
    begun.put("c", c)
    begun.put("d", d)
    with Path(begun.corpus, "c.pos").open("a") as file:
        file.write(ending)
    for _ in range(2):
        assert begun.night(code=3)["rejected"] == {"c": "quarantined"}
        assert named in begun.said
        assert begun.serves(a, b, d)
    begun.put("c", c)
    begun.night(*LENIENT)
    assert begun.serves(a, b, c, d)


def test_an_edit_that_brings_another_tag_set_keeps_the_old_counts_until_forced(begun):
    a, b, c, *_ = begun.parts
    begun.put("a", a + foreign(c[:20]))
    assert begun.night(*LENIENT, code=3)["rejected"] == {"a": "quarantined"}
    assert begun.serves(a, b)
    assert "nuonx" in begun.night("--force")["new_tags"]
    assert load_model(begun.registry).column == "upos"


def test_on_the_first_night_the_holdout_says_which_tag_set_is_meant(site):
    site.put("ours", site.parts[0])
    site.put("theirs", foreign(site.parts[1] + site.parts[2]))
    assert site.night(code=3)["rejected"] == {"theirs": "quarantined"}
    assert site.serves(site.parts[0])


def test_a_rare_new_tag_goes_through_and_is_named(begun):
    begun.put("c", [*begun.parts[2], [("la", "FW"), ("vie", "FW"), ("en", "FW"), ("rose", "FW")]])
    assert "FW" in begun.night()["new_tags"]
    assert "New tags: FW" in begun.said
    assert load_model(begun.registry).column == "upos"


def test_a_night_that_would_move_the_column_is_refused(site, heldout):
    def write(name, sentences):
        Path(site.root, name).write_text(
            "".join(
                "".join(f"{n}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for n, (w, t) in enumerate(each, 1))
                + "\n"
                for each in foreign(sentences)
            )
        )

    site.put("../gold", foreign(heldout))
    site.put("a", foreign(site.parts[0]))
    site.night()
    write("more.conllu", site.parts[1] + site.parts[2])
    site.night("--corpus", f"{site.root}/more.conllu", code=3)
    assert "would move from the XPOS column to UPOS" in site.said


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_copy_of_the_holdout_in_any_format_is_left_out(begun, heldout, flags):
    a, b, c, *_ = begun.parts
    records = (
        dict(zip(("tokens", "tags"), zip(*each, strict=True), strict=True)) for each in heldout
    )
    copy = Path(begun.root, "copy.jsonl")
    copy.write_text("\n".join(map(json.dumps, records)))
    begun.put("c", c)
    assert begun.night("--corpus", copy, *flags, code=3)["rejected"] == {"copy": "holdout"}
    assert begun.serves(a, b, c)
    assert begun.night()["outcome"] == "unchanged"


def test_short_sentences_and_a_stray_long_one_are_no_leak(begun, heldout):
    begun.put("short", [sentence for sentence in heldout if len(sentence) < 8])
    begun.put("c", [*begun.parts[2], max(heldout, key=len)])
    assert begun.night()["rejected"] == {}


def test_the_holdout_cannot_leak_in_a_little_at_a_time(begun, heldout):
    long = [sentence for sentence in heldout if len(sentence) > 9]
    begun.put("c", begun.parts[2] + long[:2])
    begun.night()
    begun.put("d", begun.parts[3] + long[2:4])
    assert begun.night(code=3)["rejected"] == {"d": "holdout"}


def test_a_version_that_was_trained_on_a_new_holdout_is_replaced_and_the_gate_still_works(begun):
    a, b, c, d, *_ = begun.parts
    begun.put("c", c)
    begun.night()
    begun.put("../gold", c)
    begun.put("bad", begun.shuffled(d * 4))
    report = begun.night(code=3)
    assert report["rejected"] == {"c": "holdout", "bad": "quarantined"}
    assert (report["read"], report["removed"]) == (["bad"], ["c"])
    assert begun.serves(a, b)
    begun.remove("c")
    begun.remove("bad")
    assert begun.night()["outcome"] == "unchanged"


def test_a_holdout_that_shares_a_little_with_the_live_model_costs_it_no_file(begun, heldout):
    a, b, *_ = begun.parts
    begun.put("../gold", heldout + b[:9])
    for _ in range(2):
        assert begun.night("--keep", 1, code=3)["rejected"] == {"b": "holdout"}
    begun.night("--force")
    assert begun.night()["outcome"] == "unchanged"
    assert begun.serves(a, b)


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_went_into_the_holdout_leaves_the_model_whatever_became_of_it(begun, edited):
    a, b, c, d, *_ = begun.parts
    begun.put("c", c)
    begun.night()
    begun.put("../gold", c)
    begun.put("c", c + d[:1]) if edited else begun.remove("c")
    assert begun.night(code=3 * edited)["removed"] == ["c"]
    assert begun.serves(a, b)


def test_a_holdout_that_is_the_corpus_leaves_the_model_alone(begun):
    a, b, *_ = begun.parts
    begun.put("../gold", a + b)
    assert "most of the corpus" in begun.night(code=3)["reason"]
    assert begun.serves(a, b)


def test_new_files_in_a_treebanks_folder_are_taken_in(site):
    a, b, c, *_ = site.parts
    for name, sentences in {"xx-ud-train.conllu": a, "xx-ud-test.conllu": b, "new": c}.items():
        rows = (f"{n}\t{w}\t_\t{t}" + "\t_" * 6 for s in sentences for n, (w, t) in enumerate(s, 1))
        Path(site.corpus, name).write_text("\n".join(rows))
    Path(site.corpus, "README.md").write_text("# A treebank")
    site.command[2] = site.corpus
    site.night()
    assert site.serves(a, c)
