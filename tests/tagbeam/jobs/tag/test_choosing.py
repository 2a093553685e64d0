import contextlib
import sys

import click
import pytest

from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from tagbeam.cli import main
from tagbeam.jobs.stream.stream import Stream
from tagbeam.jobs.tag.in_order import tag_in_order
from tagbeam.runner.runner import Runner
from tagbeam.work.sources import Sources
from tagbeam.work.tag_loop import Tagging


@pytest.fixture
def news(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n").mkdir()
    (tmp_path / "n/a.tok").write_text("x\n")
    return tmp_path / "n"


@pytest.fixture
def redirected(registry):
    """Run `tag` with standard output opened as a shell would, and give what that file holds."""

    def run(path, mode, *inputs):
        with path.open(mode) as file, contextlib.redirect_stdout(file):
            main(["tag", *map(str, inputs), "-m", str(registry.path)], standalone_mode=False)
        return path.read_text()

    return run


def stream_once(watch, registry, output):
    places = map(str, (watch, registry.path, output))
    stream = Stream(
        *places, options=ReadOptions(), writing=WriteOptions(), runner=Runner(), settle=0, say=print
    )
    stream.run(iter([False, True]).__next__)
    return stream.tagged


@pytest.mark.parametrize("inputs", [["n"], ["n/*"], ["n/a.tok", "n/tagged.pos"]])
def test_a_redirected_command_does_not_read_its_own_output(news, redirected, inputs, caplog):
    assert [redirected(news / "tagged.pos", "w", *inputs) for _ in range(2)] == ["x/V1\n"] * 2
    assert redirected(news / "tagged.pos", "a", *inputs) == "x/V1\n" * 2
    assert "Passed over n/tagged.pos" in caplog.text


def test_standard_input_cannot_be_the_output(news, redirected, monkeypatch):
    with (news / "a.tok").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(click.ClickException, match="standard input: is the output too"):
            redirected(news / "a.tok", "a", "-")
    assert (news / "a.tok").read_text() == "x\n"


def test_a_file_that_the_output_fills_through_a_pipe_is_not_read(news, registry):
    def write(data):
        assert tee.tell() < 100
        tee.write(data)

    with (news / "tee.pos").open("wb", buffering=0) as tee:
        tag_in_order(Sources(["n"]), str(registry.path), Tagging(WriteOptions(), None, 1), write)
    assert (news / "tee.pos").read_text() == "x/V1\n"


@pytest.mark.parametrize("writer", ["tag", "stream"])
def test_earlier_outputs_are_tagged_only_when_their_folder_is_named(
    cli, news, registry, tmp_path, writer, caplog
):
    def tag(*args, code=0):
        return cli("tag", *args, "-m", registry.path, code=code)

    if writer == "tag":
        tag("n", "-o", "n/tagged")
        tag("n", "-o", "n/tagged", "--overwrite")
    else:
        stream_once("n", registry, "n/tagged")
    (news / "tagged/mine.tok").write_text("x x\n")
    for pattern in ("n", "n/", "n/*", "*/**/*.*k"):
        assert tag(pattern).stdout == "x/V1\nx/V1 x/V1\n"
    assert "Passed over 1 earlier output in n/tagged." in caplog.text
    assert "only files that tagbeam wrote" in tag("*/*/*.pos", code=1).stderr

    tag("n", "-o", "other")
    assert stream_once("n", registry, "streamed") == 2
    for folder in ("other", "streamed"):
        assert sorted(p.name for p in (tmp_path / folder).rglob("*.pos")) == ["a.pos", "mine.pos"]

    assert tag("n/tagged").stdout == "x/V1\nx/V1 x/V1\n"
    assert tag("n/tagged/*.pos").stdout == "x/V1\n"
    assert stream_once("n/tagged", registry, "again") == 2


def test_earlier_outputs_in_a_bucket_are_passed_over(cli, s3, registry):
    s3[0].put_object(Key="n/a.tok", Body=b"x\n")
    cli("tag", "s3://texts/n", "-m", registry.path, "-o", "s3://texts/n/tagged")
    assert stream_once("s3://texts/n", registry, "s3://texts/n/streamed") == 1
    assert cli("tag", "s3://texts/n", "-m", registry.path).stdout == "x/V1\n"


def test_training_reads_earlier_outputs(cli, news, registry):
    cli("tag", "n", "-m", registry.path, "-o", "corpus/tagged")
    assert "1 word" in cli("train", "corpus", "-o", "m.hmm").stderr


def test_the_list_of_rejects_is_no_input_of_the_next_run(cli, news, registry, monkeypatch):
    monkeypatch.chdir(news)
    (news / "b.tok").write_bytes(b"\xff\n")
    for _ in range(2):
        assert cli("tag", ".", "-m", registry.path, "--on-error", "skip").stdout == "x/V1\n"
