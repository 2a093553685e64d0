import pytest

from hmmcore.errors import SettingsError
from hmmcore.formats import ReadOptions


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", "csv"),
        ("encoding", "klingon"),
        ("encoding", "base64"),
        ("tag_column", 0),
        ("tag_column", "lemma"),
        ("separator", " "),
        ("separator", ""),
        ("separator", "//"),
    ],
)
def test_a_bad_option_is_refused_by_its_flags_name(field, value):
    with pytest.raises(SettingsError, match="--" + field.replace("_", "-")):
        ReadOptions(**{field: value})


@pytest.mark.parametrize("name", ["UTF8", "utf_8_sig"])
def test_spellings_of_utf_8_are_the_default(name):
    assert ReadOptions(encoding=name) == ReadOptions()
