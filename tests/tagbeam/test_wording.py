from dataclasses import fields

from hmmcore import Settings
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam.wording import as_flags


def test_every_option_becomes_its_flag():
    names = {field.name for kind in (Settings, ReadOptions, WriteOptions) for field in fields(kind)}
    for name in names - {"default_column"}:
        assert as_flags(f"`{name}`") == "--" + name.replace("_", "-")


def test_a_value_is_kept_as_it_is():
    assert as_flags("`tags_field='isTrue_*'` or `format='text'`") == (
        "--tags-field 'isTrue_*' or --format text"
    )


def test_the_users_own_text_is_left_alone():
    message = "the file's word 'a `format`' is bad. Pass "
    assert as_flags(message + "`format`.") == message + "--format."
