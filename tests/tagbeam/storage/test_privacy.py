import os

import pytest

from tagbeam.runner.runner import Runner
from tagbeam.storage.privacy import mode_for


@pytest.mark.parametrize("command", [["tag"], ["tag", "-o", "out"], ["evaluate"]])
def test_private_text_stays_private(cli, model_path, tmp_path, monkeypatch, readable, command):
    def run_and_look(*arguments):
        run(*arguments)
        assert readable(tmp_path, "secret") == []

    monkeypatch.chdir(tmp_path)
    (tmp_path / "open.pos").write_text("public/NOUN\npublic\n")
    (tmp_path / "closed.pos").write_text("secret/NOUN\nsecret\n")
    (tmp_path / "closed.pos").chmod(0o600)
    run = Runner.run
    monkeypatch.setattr(Runner, "run", run_and_look)
    common = *command, "-m", model_path, "--on-error", "skip", "--rejects", "list"
    cli(*common, "open.pos")
    assert "list" in readable(tmp_path, "public")
    again = ["--overwrite"] if "-o" in command else []
    for name in ("closed.pos", "open.pos"):
        cli(*common, name, *again)
        assert "secret" in (tmp_path / "list").read_text()
        assert readable(tmp_path, "secret") == []


@pytest.mark.parametrize(
    ("mode", "widest"), [(0o444, 0o666), (0o640, 0o660), (0o400, 0o600), (0o604, 0o606)]
)
def test_whoever_cannot_read_the_input_gets_no_access(tmp_path, text, mode, widest):
    text.chmod(mode)
    assert mode_for(str(text), str(tmp_path)) == widest


@pytest.mark.skipif(os.geteuid() != 0, reason="gives a file to any group")
def test_a_group_gains_nothing_that_was_another_groups(tmp_path, text):
    os.chown(text, -1, 4321)
    text.chmod(0o640)
    assert mode_for(str(text), str(tmp_path)) == 0o600
    os.chown(tmp_path, -1, 4321)
    tmp_path.chmod(0o2770)
    assert mode_for(str(text), str(tmp_path)) == 0o660
