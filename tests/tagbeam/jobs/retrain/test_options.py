import dataclasses
from pathlib import Path

import pytest

from hmmcore import Settings
from tagbeam.jobs.retrain import options
from tagbeam.models import load_model

LENIENT = ("--tolerance", 100)


def test_omitted_options_are_the_remembered_ones(site):
    for path, sentences in {"corpus/a": site.parts[0], "gold": site.parts[1]}.items():
        lines = (" ".join(map("|".join, sentence)) for sentence in sentences)
        Path(site.root, f"{path}.pos").write_text("\n".join(lines))
    site.night("--preset", "paper", "--strategy", "B", "--separator", "|")
    Path(site.corpus, "b.pos").write_text("the|DET dog|NOUN\n")
    report = site.night("--strategy", "b", *LENIENT)
    assert (report["version"], report["reused"]) == (2, ["a"])
    assert load_model(site.registry).settings == Settings("paper", strategy="B")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--preset", "paper"], "has --preset default, and this run has --preset paper"),
        (["--tag-column", "xpos"], "has no --tag-column, and this run has --tag-column xpos"),
    ],
)
def test_other_options_change_nothing_without_force(begun, flags, named):
    before = begun.stored("")
    begun.put("c", begun.parts[2])
    report = begun.night(*flags, *LENIENT, "--keep", 1, code=3)
    assert (report["outcome"], report["version"], report["rejected"]) == ("refused", 1, {})
    assert named in begun.said
    assert begun.stored("") == before


def test_force_changes_what_is_remembered_and_a_rollback_restores_it(begun):
    assert begun.night("--preset", "paper", "--force")["read"] == []
    assert begun.night()["outcome"] == "unchanged"
    begun.night("--preset", "default", "--whole-words", 50, "--force")
    assert load_model(begun.registry).settings == Settings(whole_words=50)
    begun.night("--whole-words", "", "--force")
    assert load_model(begun.registry).settings == Settings()
    begun.models("rollback", 2)
    assert begun.night()["version"] == 2


def test_a_release_with_one_more_option_carries_on(begun, monkeypatch):
    more = dataclasses.make_dataclass(
        "ReadOptions", [("later", bool, False)], bases=(options.ReadOptions,), frozen=True
    )
    monkeypatch.setattr(options, "ReadOptions", more)
    report = begun.night()
    assert (report["outcome"], report["reused"]) == ("unchanged", ["a", "b"])
