import pytest

from tagbeam.cli.summary import Stopwatch


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (1, "Tagged 1 word in 2.0 s.\n"),
        (3_000_000, "Tagged 3,000,000 words in 2.0 s (1,500,000 words/s).\n"),
    ],
)
def test_only_a_large_job_reports_a_rate(monkeypatch, capsys, words, line):
    monkeypatch.setattr(Stopwatch, "seconds", 2.0)
    Stopwatch().report("Tagged", words)
    assert capsys.readouterr().err == line
