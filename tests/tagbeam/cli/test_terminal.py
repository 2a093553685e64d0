import re
from functools import partialmethod

import click
import pytest
from click.testing import CliRunner

import hmmcore
from tagbeam.cli import main
from tagbeam.cli.terminal import interlinear
from tagbeam.work import progress

ATTACK = "\x1b]0;title\x07\x9b2J\u202e[red]"
SPELT_OUT = r"\x1b]0;title\x07\x9b2J\u202e[red]"


@pytest.fixture
def terminal(monkeypatch):
    """Make `cli`'s standard output and standard error pass for a terminal."""
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    monkeypatch.setattr(CliRunner, "invoke", partialmethod(CliRunner.invoke, color=True))
    monkeypatch.setattr(progress, "_DELAY", 600)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_tags_stand_under_their_words_however_wide():
    shown = interlinear([("日本語", "X"), ("a", "NOUN"), ("dog", "Y")], width=14)
    assert click.unstyle(shown) == "日本語  a\nX       NOUN\n\ndog\nY\n\n"


def test_a_terminal_gets_colour_unless_it_is_turned_off(cli, terminal, model_path, monkeypatch):
    coloured = cli("tag", "-", "-m", model_path, stdin="The dog").stdout
    assert coloured == "The  dog\n\x1b[36mDET  NOUN\x1b[0m\n\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("tag", "-", "-m", model_path, stdin="The dog").stdout == click.unstyle(coloured)


@pytest.mark.parametrize(
    ("command", "others", "code"),
    [
        (["tag"], 2, 0),
        (["tag", "--output-format", "wordtag"], 2, 0),
        (["evaluate"], 2, 0),
        (["evaluate"], 0, 1),
    ],
)
def test_a_corpus_cannot_drive_the_terminal(
    cli, terminal, tmp_path, model_path, command, others, code
):
    tag = ATTACK if command == ["evaluate"] else "X"
    (tmp_path / "a.pos").write_text("the/DET " * others + f"{ATTACK}/{tag}\n", "utf-8")
    shown = cli(*command, tmp_path, "-m", model_path, code=code).output
    assert SPELT_OUT in shown
    assert not re.search("[\x07\x1b\x9b\u202e]", click.unstyle(shown))


def test_a_pipe_gets_the_bytes_as_they_are(cli, model_path):
    result = cli("tag", "-", "--format", "tokens", "-m", model_path, stdin=f"\x1b[1m{ATTACK}")
    assert result.stdout.startswith(f"\x1b[1m{ATTACK}/")


@pytest.mark.parametrize("command", sorted(main.commands))
def test_each_command_has_an_example(cli, command):
    assert f"Example: tagbeam {command}" in cli(command, "--help").stdout


def test_a_model_cannot_drive_the_terminal(cli, terminal, tmp_path):
    hmmcore.train([[("a", ATTACK), ("b", "B")]]).save(tmp_path / "a.hmm")
    for flags in ([], ["--word", "a"]):
        assert SPELT_OUT in cli("inspect", tmp_path / "a.hmm", *flags).stdout
