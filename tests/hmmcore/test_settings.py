import pytest

from hmmcore import Settings
from hmmcore.errors import SettingsError


def test_the_paper_preset_fills_in_only_what_is_left_out():
    assert Settings("paper", whole_words=0) == Settings("paper", 0, 2, "A")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ending_length": 2}, "`ending_length` means nothing"),
        ({"strategy": "A"}, "`strategy` means nothing"),
        ({"preset": "paper", "ending_length": 0}, "1 to 6"),
        ({"preset": "paper", "ending_length": 7}, "1 to 6"),
        ({"preset": "paper", "strategy": "E"}, "A, B, C or D"),
        ({"preset": "paper", "whole_words": -1}, "from 0"),
        ({"preset": "neufeld"}, "unknown preset"),
    ],
)
def test_a_meaningless_setting_is_refused(fields, message):
    with pytest.raises(SettingsError, match=message):
        Settings(**fields)
