"""What a user may choose about a model."""

from dataclasses import dataclass
from typing import Literal

from hmmcore.errors import SettingsError

PRESETS = ("default", "paper")
STRATEGIES = ("A", "B", "C", "D")
MAX_ENDING_LENGTH = 6
# The setting that does best on Brown's dev split. docs/paper.md has the search.
_PAPER_DEFAULTS = {"whole_words": 10_000, "ending_length": 2, "strategy": "A"}


@dataclass(frozen=True)
class Settings:
    """How counts become a model. The paper preset fills in what is left None.

    Attributes:
        preset: "default", or "paper" for Neufeld's equation 1.
        whole_words: how many words keep statistics of their own: the most informative by default,
            the most frequent in the paper.
        ending_length: how many last letters stand for any other word. Paper only.
        strategy: under A and B a seen word takes only tags that it was seen with, and under A and C
            a whole word is left out of its ending's counts. Paper only.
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
            raise SettingsError(f"`whole_words` takes a number from 0 or 'all', not {count!r}.")
        if self.preset == "paper":
            self._complete_paper()
            return
        for name, value in (("ending_length", self.ending_length), ("strategy", self.strategy)):
            if value is not None:
                raise SettingsError(
                    f"`{name}` means nothing for the default preset. "
                    "Leave it out, or add `preset='paper'`."
                )

    def check_untagged(self) -> None:
        if self.preset == "paper":
            raise SettingsError(
                "the paper's model cannot learn from `untagged` text. Use `preset='default'`."
            )

    def _complete_paper(self) -> None:
        for name, value in _PAPER_DEFAULTS.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)
        length = self.ending_length
        if not (type(length) is int and 1 <= length <= MAX_ENDING_LENGTH):
            raise SettingsError(f"`ending_length` takes 1 to {MAX_ENDING_LENGTH}, not {length!r}.")
        if self.strategy not in STRATEGIES:
            raise SettingsError(f"`strategy` takes A, B, C or D, not {self.strategy!r}.")
