import gzip
import io
import sys
import time

import pytest

from tagbeam.work import progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_bar(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.showing("Tagging", 200):
        progress.advance(50)
        give_up = time.monotonic() + (30 if is_terminal else 0.3)
        while "25%" not in screen.getvalue() and time.monotonic() < give_up:
            time.sleep(0.02)
    assert "25%" in screen.getvalue() if is_terminal else screen.getvalue() == ""


@pytest.mark.parametrize("pipeline", [False, True])
def test_a_job_reports_every_stored_byte(cli, text, model_path, tmp_path, monkeypatch, pipeline):
    packed = tmp_path / "packed.tok.gz"
    packed.write_bytes(gzip.compress(text.read_bytes()))
    sizes = []
    monkeypatch.setattr(progress, "_listeners", [sizes.append])
    cli("tag", text, packed, "-m", model_path, *["-o", tmp_path / "out"] * pipeline)
    assert sum(sizes) == text.stat().st_size + packed.stat().st_size
