import pytest

from hmmcore.errors import SettingsError
from hmmcore.formats import ReadOptions
from hmmcore.formats.choosing import FORMATS
from hmmcore.formats.options import READABLE, WRITABLE


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", "xlsx"),
        ("encoding", "klingon"),
        ("encoding", "base64"),
        ("tag_column", 0),
        ("tag_column", "lemma"),
        ("separator", " "),
        ("separator", ""),
        ("separator", "//"),
    ],
)
def test_a_bad_option_is_refused_by_its_arguments_name(field, value):
    with pytest.raises(SettingsError, match=f"`{field}"):
        ReadOptions(**{field: value})


@pytest.mark.parametrize("name", ["UTF8", "utf_8_sig"])
def test_spellings_of_utf_8_are_the_default(name):
    assert ReadOptions(encoding=name) == ReadOptions()


def test_the_options_name_the_formats_that_there_are():
    assert set(FORMATS) == {*READABLE, *WRITABLE}
    assert [name for name, format in FORMATS.items() if format.tagged_as == name] == list(WRITABLE)
