import pytest

from hmmcore.errors import InputError, TaggerError
from tagbeam.inputs.matching import InputFile, match_inputs


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    names = ["b.pos", "a.pos", "a [1].pos", "a 1.pos", "x [y]/c.pos", "_SUCCESS", ".git/d.pos"]
    names.append("_temporary/c.pos")
    for name in names:
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("in", ["a 1.pos", "a [1].pos", "a.pos", "b.pos", "x [y]/c.pos"]),
        ("in/*", ["a 1.pos", "a [1].pos", "a.pos", "b.pos", "x [y]/c.pos"]),
        ("in/[ab].pos", ["a.pos", "b.pos"]),
        ("in/**/c.pos", ["x [y]/c.pos"]),
        ("in/a [1].pos", ["a [1].pos"]),
        ("in/x [y]/*.pos", ["x [y]/c.pos"]),
        ("in/_temp*/*", ["_temporary/c.pos"]),
        ("in/x [y]/", ["x [y]/c.pos"]),
        (["in/b.pos", "in/?.pos", "./in/a.pos"], ["b.pos", "a.pos"]),
    ],
)
def test_inputs_give_each_visible_file_once_in_order(inputs, expected, tmp_path):
    assert match_inputs(inputs) == [
        InputFile(f"in/{name}", str(tmp_path / "in" / name), len(name)) for name in expected
    ]


@pytest.mark.parametrize("pattern", ["in/*.conllu", "missing", ""])
def test_an_input_that_matches_nothing_is_an_error_beside_good_ones(pattern):
    with pytest.raises(InputError, match="no file matches"):
        match_inputs(["in", pattern])


def test_an_unknown_scheme_is_named():
    with pytest.raises(TaggerError, match="no file system for nosuch://"):
        match_inputs("nosuch://bucket/a.pos")


def test_a_link_back_to_a_folder_adds_no_files(tmp_path):
    before = match_inputs("in")
    (tmp_path / "in" / "latest").symlink_to(".")
    assert match_inputs("in") == before
