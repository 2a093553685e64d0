import contextlib
import gzip
import json
import os
import shutil
import signal
import time

import pytest

import hmmcore
from hmmcore.errors import TaggerError
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from tagbeam import storage
from tagbeam.jobs.stream import stream as job
from tagbeam.jobs.stream.watching import Watcher
from tagbeam.runner.runner import Runner
from tagging import parquet_of, table_of


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(storage, "poll_seconds", lambda _: 0)
    monkeypatch.setattr("tagbeam.jobs.stream.watching._IDLE_SHARE", float("inf"))


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def running(inbox, out, registry):
    """Start a stream, and give it one round after each step of a generator."""

    def run(steps=(None,), watch=inbox, output=out):
        stream = job.Stream(
            *map(str, (watch, registry.path, output)),
            options=ReadOptions(),
            writing=WriteOptions(),
            runner=Runner(),
            settle=0,
            say=print,
        )
        steps = iter(steps)
        stream.run(lambda: next(steps, "done") == "done")
        return stream

    return run


def outputs(out):
    names = [name for name, _ in storage.files_below(str(out)) if not name.startswith("_")]
    return {name: storage.read(f"{out}/{name}").decode() for name in names}


def note(out, name):
    return json.loads((out / f"{name}.json").read_bytes())


def test_each_file_is_tagged_by_the_version_that_its_record_names(
    running, inbox, out, registry, caplog
):
    def steps():
        for name, version in (("first", 1), ("promoted", 2), ("broken", 3), ("back", 1)):
            registry.point_at(version)
            (inbox / f"{name}.tok").write_text("x\n")
            yield

    assert running(steps()).tagged == 4
    for name, version in {"first": 1, "promoted": 2, "broken": 2, "back": 1}.items():
        assert outputs(out)[f"{name}.pos"] == f"x/V{version}\n"
        record = note(out, f"_records/{name}.pos")
        assert record["version"] == version
        assert record["checksum"] == hmmcore.Model.load(registry.path / f"{version}.hmm").checksum
    assert caplog.text.count("Version 2 keeps serving") == 1


def test_a_file_that_grows_is_tagged_again_and_one_that_turns_bad_is_withdrawn(running, inbox, out):
    def steps():
        with (inbox / "a.tok").open("wb", buffering=0) as file:
            for expected in ("x/V1\n", "x/V1\nx/V1\n"):
                file.write(b"x\n")
                yield
                assert outputs(out) == {"a.pos": expected}
            file.write(b"\xff\n")
        yield
        assert outputs(out) == {}
        assert "a.tok:3" in note(out, "_rejects/a.tok")["reason"]
        (inbox / "a.tok").write_text("x x\n")
        yield

    running(steps())
    assert outputs(out) == {"a.pos": "x/V1 x/V1\n"}
    assert not (out / "_rejects/a.tok.json").exists()


def test_a_file_that_changes_as_it_is_read_is_not_published(running, inbox, out, monkeypatch):
    collect = Runner.collect

    def collect_and_write(*arguments):
        monkeypatch.setattr(Runner, "collect", collect)
        found = collect(*arguments)
        (inbox / "a.tok").write_text("x x\n")
        return found

    def steps():
        (inbox / "a.tok").write_text("x\n")
        yield
        assert outputs(out) == {}
        yield

    monkeypatch.setattr(Runner, "collect", collect_and_write)
    running(steps())
    assert outputs(out) == {"a.pos": "x/V1 x/V1\n"}


def test_a_file_is_given_once_it_has_been_still_for_long_enough(inbox, out, monkeypatch):
    watcher = Watcher(f"{inbox}/*.tok", 10, str(out))

    def poll_at(second):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda: second)
            return [arrival.name for arrival in watcher.poll()]

    (inbox / "a.tok").write_text("x")
    assert poll_at(0) == poll_at(9) == []
    (inbox / "a.tok").write_text("x x")
    assert [poll_at(second) for second in (11, 20, 21, 40)] == [[], [], ["a.tok"], []]


def test_bad_files_are_rejected_and_nothing_is_overwritten(running, inbox, out):
    out.mkdir()
    (out / "mine.pos").write_text("the user's")
    odd = os.fsdecode(b"caf\xe9 [1]")
    for name in ("a.tok", "mine.tok", "what.xyz", "_hidden.tok", f"{odd}.tok", "l" * 251 + ".txt"):
        (inbox / name).write_text("x\n")
    (inbox / "cut.tok.gz").write_bytes(gzip.compress(b"x\n")[:-4])
    os.mkfifo(inbox / "pipe.tok")

    def steps():
        yield
        (inbox / "a.tok.gz").write_bytes(gzip.compress(b"x x\n"))
        yield

    assert running(steps()).rejected == 5
    assert outputs(out) == {"a.pos": "x/V1\n", f"{odd}.pos": "x/V1\n", "mine.pos": "the user's"}
    reasons = {"a.tok.gz": "already", "mine.tok": "in the way", "cut.tok.gz": "cut off"}
    for name, reason in {**reasons, "what.xyz": "--format"}.items():
        assert reason in note(out, f"_rejects/{name}")["reason"]
    assert running().tagged == 0


def test_its_own_outputs_are_not_inputs(running, inbox):
    (inbox / "deep").mkdir()
    (inbox / "deep/a.pos").write_text("x/X\n")
    (inbox / "link").symlink_to(inbox / "out")
    running([None] * 3, output=inbox / "out")
    assert outputs(inbox / "out") == {"deep/a.pos": "x/V1\n"}
    with pytest.raises(TaggerError, match="holds the watched files"):
        running(output=inbox)


def test_a_second_stream_is_refused(running):
    def steps():
        with pytest.raises(TaggerError, match="another run"):
            running()
        yield

    running(steps())


@pytest.mark.parametrize("step", ["write", "move"])
def test_a_restart_takes_up_a_publication_that_was_cut_short(
    running, inbox, out, monkeypatch, step
):
    def die(*_):
        raise SystemExit

    def steps(patch):
        patch.setattr(*((storage, "move") if step == "move" else (job.StreamFolder, "_write")), die)
        yield

    (inbox / "a.tok").write_text("x\n")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        running(steps(patch))
    assert running().tagged == (step == "write")
    assert outputs(out) == {"a.pos": "x/V1\n"}
    assert not list((out / "_work").iterdir())


def test_a_bucket_is_watched_and_filled(running, s3):
    s3[0].put_object(Key="in/a.tok", Body=b"x\n")
    places = {"watch": "s3://texts/in/*.tok", "output": "s3://texts/out"}
    assert [running(**places).tagged for _ in range(2)] == [1, 0]
    assert outputs("s3://texts/out") == {"a.pos": "x/V1\n"}


def test_the_command_survives_a_kill_and_stops_on_sigterm(python, inbox, out, registry):
    def run_until(count, number):
        process = python("-m", "tagbeam", "stream", "--watch", inbox, "-m", registry.path, *rest)
        deadline = time.monotonic() + 120
        while len(list(out.glob("*.pos"))) < count:
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.002)
        process.send_signal(number)
        return process.wait(60)

    rest = "-o", out, "--settle", 0
    for number in range(1, 101):
        (inbox / f"{number}.tok").write_text("x\n" * number)
    assert run_until(1, signal.SIGKILL) == -signal.SIGKILL
    assert run_until(100, signal.SIGTERM) == 0
    assert outputs(out) == {f"{number}.pos": "x/V1\n" * number for number in range(1, 101)}
    assert not list((out / "_work").iterdir())


def as_released(path):
    """Leave in a record only what version 0.1 wrote, and keep its date."""
    status, record = path.stat(), json.loads(path.read_bytes())
    keys = "input", "output", "version", "checksum", "words", "stamp", "draft"
    path.write_text(json.dumps({key: record[key] for key in keys}))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def later():
    """Let the clock that dates files move on."""
    time.sleep(0.02)


@pytest.mark.parametrize("released", [False, True])
def test_only_a_new_text_or_a_touch_tags_a_file_again(running, inbox, out, tmp_path, released):
    def edit_and_keep_the_date():
        status = file.stat()
        file.write_text("y\n")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def tagged_after(change):
        later()
        change()
        return running().tagged

    file = inbox / "a.tok"
    assert tagged_after(lambda: file.write_text("x\n")) == 1
    if released:
        as_released(out / "_records/a.pos.json")
    assert tagged_after(lambda: file.chmod(0o640)) == 0
    assert tagged_after(lambda: os.chown(file, os.getuid(), os.getgid())) == 0
    assert tagged_after(lambda: os.link(file, tmp_path / "link")) == 0
    assert tagged_after(edit_and_keep_the_date) == 1
    assert outputs(out) == {"a.pos": "y/V1\n"}
    assert tagged_after(file.touch) == 1


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("content", [b"x x\n", b"\xff\n"])
def test_only_an_output_that_is_as_it_was_written_is_replaced_or_withdrawn(
    running, inbox, out, tmp_path, content, released
):
    names = "edited", "moved", "linked", "untouched"
    (tmp_path / "older").write_text("mine\n")
    later()
    for name in names:
        (inbox / f"{name}.tok").write_text("x\n")
    running()
    later()
    (out / "edited.pos").write_text("x/V9\n")
    (tmp_path / "older").replace(out / "moved.pos")
    (out / "linked.pos").replace(tmp_path / "taken")
    (out / "linked.pos").symlink_to(tmp_path / "taken")
    (out / "untouched.pos").chmod(0o600)
    for name in names:
        (inbox / f"{name}.tok").write_bytes(content)
        if released:
            as_released(out / f"_records/{name}.pos.json")
    running()
    ours = {"untouched.pos": "x/V1 x/V1\n"} if content.isascii() else {}
    theirs = {"edited.pos": "x/V9\n", "moved.pos": "mine\n", "linked.pos": "x/V1\n"}
    assert outputs(out) == ours | theirs
    assert "Move that away" in note(out, "_rejects/edited.tok")["reason"]

    (out / "edited.pos").unlink()
    (inbox / "edited.tok").write_text("x\n")
    running()
    assert outputs(out)["edited.pos"] == "x/V1\n"


@pytest.mark.parametrize("killed", [False, True])
def test_an_output_that_is_edited_at_the_last_moment_stays(
    running, inbox, out, monkeypatch, killed
):
    def edit(*arguments):
        (out / "a.pos").write_text("mine\n")
        if killed:
            raise SystemExit
        return collect(*arguments)

    collect = Runner.collect
    (inbox / "a.tok").write_text("x\n")
    running()
    (inbox / "a.tok").write_text("x x\n")
    with monkeypatch.context() as patch, contextlib.suppress(SystemExit):
        patch.setattr(*((storage, "move") if killed else (Runner, "collect")), edit)
        running()
    assert running().rejected == 1
    assert outputs(out) == {"a.pos": "mine\n"}


def test_a_forged_record_moves_no_draft_out_of_the_folder(running, inbox, out, tmp_path):
    (inbox / "a.tok").write_text("x\n")
    running()
    record = note(out, "_records/a.pos") | {"output": "../planted", "draft": "_work/draft"}
    (out / "_records/b.pos.json").write_text(json.dumps(record))
    (out / "_work/draft").write_text("planted")
    running()
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize("pattern", ["", "/**/*.tok"])
def test_links_to_folders_give_a_file_no_second_output(running, inbox, out, pattern):
    for here, there in ("ab", "ba"):
        (inbox / here).mkdir()
        (inbox / here / "x.tok").write_text("x\n")
        (inbox / here / "across").symlink_to(inbox / there)
    (inbox / "a/up").symlink_to(inbox)
    running([None] * 2, watch=f"{inbox}{pattern}")
    assert outputs(out) == {"a/x.pos": "x/V1\n", "b/x.pos": "x/V1\n"}


@pytest.mark.parametrize("inside", [False, True])
def test_a_watched_folder_that_vanishes_is_reported_and_taken_up_again(
    running, inbox, out, registry, caplog, inside
):
    def steps():
        yield
        shutil.rmtree(inbox)
        registry.point_at(2)
        yield
        yield
        assert caplog.text.count("the watched folder is gone") == 1
        inbox.mkdir()
        (inbox / "a.tok").write_text("x\n")
        yield
        yield
        with pytest.raises(TaggerError, match="another"):
            running(output=output)

    output = inbox / "out" if inside else out
    running(steps(), output=output)
    assert outputs(output) == {"a.pos": "x/V2\n"}


def test_a_released_record_of_a_file_in_a_bucket_still_holds(running, s3, out):
    stamp = s3[0].put_object(Key="in/a.tok", Body=b"x\n").e_tag
    running(watch="s3://texts/in")
    as_released(out / "_records/a.pos.json")
    assert note(out, "_records/a.pos")["stamp"] == stamp
    assert running(watch="s3://texts/in").tagged == 0


def test_a_bad_record_is_rejected_as_itself_on_s3(running, s3, inbox):
    (inbox / "a.tok").write_bytes(b"x\n\xff\n")
    assert running(output="s3://texts/out").rejected == 1
    assert "a.tok:2" in json.loads(storage.read("s3://texts/out/_rejects/a.tok.json"))["reason"]
    assert not list(s3[0].multipart_uploads.all())


def test_private_text_stays_private(running, inbox, out, readable, monkeypatch):
    def run_and_look(*arguments):
        run(*arguments)
        assert readable(out, "secret") == []

    for name, content in {"good.tok": "secret\n", "bad.pos": "secret\n"}.items():
        (inbox / name).write_text(content)
        (inbox / name).chmod(0o600)
    (inbox / "open.tok").write_text("public\n")
    run = Runner.run
    monkeypatch.setattr(Runner, "run", run_and_look)
    running()
    assert "secret" in outputs(out)["good.pos"]
    assert "secret" in note(out, "_rejects/bad.pos")["reason"]
    assert readable(out, "secret") == []
    assert readable(out, "public") == ["open.pos"]


def test_tables_and_xml_are_tagged_as_they_arrive(running, inbox, out, registry):
    registry.point_at(1)
    (inbox / "a.parquet").write_bytes(parquet_of({"id": [7], "text": ["x"]}))
    (inbox / "b.tsv").write_text("id\ttext\n7\tx\n")
    (inbox / "c.xml").write_text("<p>x</p>")
    assert running().tagged == 3
    (row,) = table_of((out / "a.parquet").read_bytes()).to_pylist()
    assert json.loads((out / "b.jsonl").read_bytes()) == row | {"id": "7"}
    assert f"<s>\nx\t{row['tags'][0]}\n</s>" in (out / "c.vrt").read_text()


def test_new_and_replaced_files_are_noticed_without_a_full_listing(tmp_path, monkeypatch):
    (inbox := tmp_path / "in").mkdir()
    (inbox / "old.tok").write_text("a")
    watcher = Watcher(str(inbox), 0, str(tmp_path / "out"))
    monkeypatch.setattr("tagbeam.jobs.stream.watching._IDLE_SHARE", 1e-12)
    assert [each.name for each in watcher.poll()] == ["old.tok"]
    monkeypatch.delattr(Watcher, "_list")
    for name in ("new.tok", "old.tok"):
        time.sleep(0.02)  # A folder's stamp is only as fine as the system's tick.
        (inbox / f".{name}").write_text("b c")
        assert watcher.poll() == []
        time.sleep(0.02)
        (inbox / f".{name}").rename(inbox / name)
        assert [each.name for each in watcher.poll()] == [name]
