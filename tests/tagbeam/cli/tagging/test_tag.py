import signal
from importlib.util import find_spec

import pytest

ROW = "1\tDogs\t_\t_\t_\t_\t_\t_\t_\t_"


def test_standard_output_has_the_tags_of_plain_python(cli, text, model_path, tagged_text):
    assert cli("tag", text, "-m", model_path).stdout == tagged_text
    piped = cli("tag", "-", "--format", "tokens", "-m", model_path, stdin=text.read_bytes())
    assert piped.stdout == tagged_text


@pytest.mark.parametrize(
    ("suffix", "content", "between"),
    [(".tok", "Dogs", "\n"), (".conllu", ROW + "\n", "\n"), (".conllu", ROW + "\n\n", "")],
)
def test_one_file_does_not_run_into_the_next(cli, tmp_path, model_path, suffix, content, between):
    for name in "ab":
        (tmp_path / f"{name}{suffix}").write_text(content)
    one = cli("tag", tmp_path / f"a{suffix}", "-m", model_path).stdout
    assert cli("tag", tmp_path, "-m", model_path).stdout == one + between + one


def test_head_ends_it_in_silence_and_beam_is_never_imported(python, text, model_path):
    text.write_bytes(text.read_bytes() * 500)
    process = python("-X", "importtime", "-m", "tagbeam", "tag", text, "-m", model_path)
    process.stdout.close()
    lines = [line for line in process.stderr if not line.startswith("Compiling")]
    assert find_spec("scipy"), "numba imports SciPy only where it is installed"
    assert not any("scipy.linalg._" in line for line in lines)
    assert any("hmmcore.tagging.tagger" in line for line in lines)
    assert [line for line in lines if "apache_beam" in line or "import time:" not in line] == []


def test_help_loads_no_numba(python):
    _, imports = python("-X", "importtime", "-m", "tagbeam", "tag", "--help").communicate()
    assert "tagbeam.cli.tagging.tag" in imports
    assert not any(name in imports for name in ("numba", "numpy", "apache_beam"))


def test_ctrl_c_ends_it_without_a_traceback(python, text, model_path):
    process = python("-m", "tagbeam", "tag", text, "-", "--format=tokens", "-m", model_path)
    assert process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert process.stderr.read() == "Interrupted.\n"


def test_standard_input_is_raw_text(cli, model_path, tagger):
    result = cli("tag", "-", "-m", model_path, "--output-format", "wordtag", stdin="Dogs bark.")
    assert result.stdout.split() == list(map("/".join, tagger.tag(["Dogs", "bark", "."])))


def test_an_output_is_named_for_the_format_asked_for(cli, text, model_path, tmp_path):
    command = ("tag", text, "-m", model_path, "--output-format", "jsonl")
    cli(*command, "-o", tmp_path / "out")
    assert (tmp_path / "out" / "text.jsonl").read_text("utf-8") == cli(*command).stdout


def test_namesakes_get_different_sentence_ids_in_any_output(cli, model_path, tmp_path):
    for name in ("a/x.txt", "b/x.txt", "b/news.txt"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("Hi.\n\nBye.\n")
    command = "tag", tmp_path / "in", "-m", model_path
    printed = cli(*command).stdout
    ids = [line.split()[-1] for line in printed.splitlines() if "sent_id" in line]
    assert ids == ["a:x-0", "a:x-5", "news-0", "news-5", "b:x-0", "b:x-5"]
    cli(*command, "-o", tmp_path / "out", "--shard-size", 4)
    parts = sorted((tmp_path / "out").rglob("*.conllu"))
    assert "".join(part.read_text() for part in parts) == printed
