import gzip
import itertools
from unittest import mock

import pytest

from tagbeam import storage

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

        def stop(path, data, real=real, ending=ending):
            if path.endswith(ending):
                raise KeyboardInterrupt
            real(path, data)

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
