import errno
import gzip
import itertools
import os
import time
from unittest import mock

import msgpack
import pytest

from hmmcore.errors import TaggerError
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from tagbeam import storage
from tagbeam.jobs.stream.stream import Stream
from tagbeam.jobs.tag.output_folder import OutputFolder
from tagbeam.runner.runner import Runner

OURS = ["_SUCCESS", "_tagbeam.json"]


def contents(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text("utf-8") for path in files}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [1]"


@pytest.fixture
def tag(cli, model_path, out):
    return lambda *args, code=0: cli("tag", *args, "-m", model_path, "-o", out, code=code)


def test_outputs_keep_their_paths_below_the_common_folder(tag, tmp_path, out, text, tagged_text):
    for name, data in {"a/x.tok.gz": gzip.compress(text.read_bytes()), "b/c/x.tok": b""}.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        (tmp_path / "in" / name).write_bytes(data)
    tag(tmp_path / "in")
    found = contents(out)
    assert list(found) == [*OURS, "a/x.pos", "b/c/x.pos"]
    assert (found["a/x.pos"], found["b/c/x.pos"]) == (tagged_text, "")


def test_repeated_bundles_leave_only_the_parts_in_input_order(tag, text, out, tagged_text):
    tag(text, "--shard-size", 400, "--direct_runner_bundle_repeat=1")
    parts = sorted(out.glob("text-*.pos"))
    assert len(parts) > 10
    assert sorted(path.name for path in out.iterdir()) == OURS + [part.name for part in parts]
    assert "".join(part.read_text("utf-8") for part in parts) == tagged_text


def test_a_finished_folder_is_replaced_only_on_request_and_on_success(tag, tmp_path, text, out):
    tag(text, "--shard-size", 2000)
    before = contents(out)
    (tmp_path / "bad.conllu").write_text("1\tword\n")
    assert "--overwrite" in tag(text, code=1).stderr
    assert "bad.conllu:1" in tag(text, tmp_path / "bad.conllu", "--overwrite", code=1).stderr
    assert contents(out) == before
    tag(text, "--overwrite")
    assert list(contents(out)) == [*OURS, "text.pos"]


def test_a_run_stopped_at_any_step_of_publishing_is_redone(tag, text, out, tagged_text):
    tag(text, "--shard-size", 2000)
    steps = [("write", "_tagbeam.json"), ("move", ""), ("write", "_SUCCESS")]
    for (function, ending), flags in zip(steps, [["--overwrite"], [], []], strict=True):
        real = getattr(storage, function)

        def stop(path, data, real=real, ending=ending, **more):
            if path.endswith(ending):
                raise KeyboardInterrupt
            real(path, data, **more)

        with mock.patch.object(storage, function, stop):
            tag(text, *flags, code=130)
        assert not (out / "_SUCCESS").exists()
    (out / "_tagbeam-drafts-killed").mkdir()
    (out / "_tagbeam-drafts-killed/draft").write_text("half")
    tag(text)
    assert sorted(path.name for path in out.iterdir()) == [*OURS, "text.pos"]
    assert contents(out)["text.pos"] == tagged_text


@pytest.mark.parametrize(
    ("name", "flags"), list(itertools.product(["notes.md", "text.pos"], [[], ["--overwrite"]]))
)
def test_other_files_are_never_replaced(tag, text, out, name, flags):
    out.mkdir()
    (out / name).write_text("mine")
    assert name in tag(text, *flags, code=1).stderr
    assert contents(out) == {name: "mine"}


def test_a_folder_that_holds_an_input_is_refused(tag, text, out):
    tag(text)
    assert "holds the input" in tag(out / "text.pos", "--overwrite", code=1).stderr


def test_two_inputs_cannot_share_an_output(tag, tmp_path, text):
    (tmp_path / "text.pos").write_text("a/DET\n")
    assert "both be written to text.pos" in tag(text, tmp_path / "text.pos", code=1).stderr


@pytest.mark.parametrize("forged", ["../../mine", "{root}/mine", "../_mine"])
def test_a_forged_receipt_moves_nothing(tag, text, out, tmp_path, monkeypatch, forged):
    def run_and_forge(*arguments):
        run(*arguments)
        (result,) = out.glob("*/*/result")
        (receipt,) = msgpack.unpackb(result.read_bytes())
        receipt[1] = forged.format(root=tmp_path)
        result.write_bytes(msgpack.packb([receipt]))

    tag(text)
    for path in (tmp_path / "mine", out / "_mine"):
        path.write_text("mine")
    before, run = contents(tmp_path), Runner.run
    monkeypatch.setattr(Runner, "run", run_and_forge)
    assert "not what the workers should have left" in tag(text, "--overwrite", code=1).stderr
    assert contents(tmp_path) == before


def test_the_version_that_was_checked_is_the_one_that_tags(
    cli, registry, tmp_path, out, monkeypatch
):
    (tmp_path / "a.tok").write_text("x\n")
    monkeypatch.setattr(OutputFolder, "check", lambda *_: registry.point_at(2))
    cli("tag", tmp_path / "a.tok", "-m", registry.path, "-o", out)
    assert contents(out)["a.pos"] == "x/V1\n"


@pytest.mark.parametrize("place", ["disk", "s3"])
@pytest.mark.parametrize("first", ["tag", "stream"])
def test_a_folder_takes_one_job_at_a_time(
    cli, request, registry, tmp_path, out, monkeypatch, place, first
):
    def stream(stopped):
        places = str(tmp_path / "in"), str(registry.path), folder
        Stream(
            *places,
            options=ReadOptions(),
            writing=WriteOptions(),
            runner=Runner(),
            settle=0,
            say=print,
        ).run(stopped)

    def try_others():
        assert "another run is using this folder" in cli(*command, code=1).stderr
        with pytest.raises(TaggerError, match="another run is using this folder"):
            stream(lambda: True)
        return True

    def run_beside_others(*arguments):
        monkeypatch.setattr(Runner, "run", run)
        run(*arguments)
        try_others()

    if place == "s3":
        request.getfixturevalue("s3")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.tok").write_text("x\n")
    folder, run = "s3://texts/out" if place == "s3" else str(out), Runner.run
    command = "tag", tmp_path / "in", "-m", registry.path, "-o", folder, "--overwrite"
    if first == "stream":
        stream(try_others)
    else:
        monkeypatch.setattr(Runner, "run", run_beside_others)
    cli(*command)
    assert storage.read(f"{folder}/a.pos") == b"x/V1\n"


def test_a_killed_job_does_not_block_the_next(python, tag, text, model_path, out, tmp_path):
    os.mkfifo(pipe := tmp_path / "slow.tok")
    process = python("-m", "tagbeam", "tag", pipe, "-m", model_path, "-o", out)
    while not list(out.glob("_tagbeam-drafts-*")):
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)
    assert "another run" in tag(text, code=1).stderr
    process.kill()
    process.wait()
    tag(text)
    assert sorted(path.name for path in out.iterdir()) == [*OURS, "text.pos"]


def test_a_disk_without_locks_is_filled_all_the_same(tag, text, out, tagged_text):
    with mock.patch("fcntl.flock", side_effect=OSError(errno.ENOLCK, "No locks available")):
        tag(text)
    assert contents(out)["text.pos"] == tagged_text


@pytest.mark.parametrize("good_lines", [0, 300_000])
def test_a_bad_record_is_reported_as_itself_on_s3(
    cli, s3, registry, tmp_path, monkeypatch, good_lines
):
    # Small parts, so that the longer file's upload has begun when the bad record comes.
    monkeypatch.setattr("tagbeam.storage.stores.buckets.s3.PART_BYTES", 1 << 19)
    (tmp_path / "a.tok").write_bytes(b"x\n" * good_lines + b"\xff\n")
    result = cli("tag", tmp_path / "a.tok", "-m", registry.path, "-o", "s3://texts/out", code=1)
    assert f"a.tok:{good_lines + 1}: " in result.stderr
    assert not list(s3[0].multipart_uploads.all())
