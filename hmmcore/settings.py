"""What a user may choose about a model."""

from dataclasses import dataclass
from typing import Literal

from hmmcore.errors import SettingsError

PRESETS = ("default",)


@dataclass(frozen=True)
class Settings:
    """How counts become a model.

    Attributes:
        preset: the kind of model.
        whole_words: how many words keep statistics of their own. None leaves it to the preset.
    """

    preset: str = "default"
    whole_words: int | Literal["all"] | None = None
    ending_length: int | None = None
    strategy: str | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise SettingsError(f"unknown preset {self.preset!r}. Choose {' or '.join(PRESETS)}.")
        count = self.whole_words
        if count not in (None, "all") and not (type(count) is int and 0 <= count < 2**63):
            raise SettingsError(f"--whole-words takes a number from 0 or 'all', not {count!r}.")
        for option in ("ending_length", "strategy"):
            if getattr(self, option) is not None:
                flag = "--" + option.replace("_", "-")
                raise SettingsError(f"{flag} means nothing for the default preset. Leave it out.")
