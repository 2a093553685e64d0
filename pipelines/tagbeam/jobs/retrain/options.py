"""A night's options: those that the registry remembers, unless others are given."""

import dataclasses
from collections.abc import Mapping
from importlib import metadata
from typing import Any, NamedTuple

from hmmcore.formats.options import ReadOptions
from hmmcore.settings import Settings
from tagbeam.registry.ledger import MadeWith
from tagbeam.registry.stored import RegistryError
from tagbeam.wording import flag

RELEASE = next((each.version for each in metadata.distributions(name="tagbeam")), "not installed")


class Options(NamedTuple):
    settings: Settings
    reading: ReadOptions

    @classmethod
    def remembered(cls, made_with: MadeWith) -> Options:
        """An option that the registry's release did not have is at its default."""
        try:
            return cls(Settings(**made_with.settings), ReadOptions(**made_with.reading_options))
        except TypeError:
            raise RegistryError(
                f"the registry has options of tagbeam {made_with.tagbeam}. Upgrade tagbeam."
            ) from None

    @property
    def made_with(self) -> MadeWith:
        return MadeWith(
            RELEASE, dataclasses.asdict(self.settings), dataclasses.asdict(self.reading)
        )

    def overridden(self, settings: Mapping[str, Any], reading: Mapping[str, Any]) -> Options:
        """With these fields instead. One preset's settings mean nothing for another."""
        same_preset = settings.get("preset", self.settings.preset) == self.settings.preset
        return Options(
            dataclasses.replace(self.settings, **settings) if same_preset else Settings(**settings),
            dataclasses.replace(self.reading, **reading),
        )

    def differences(self, other: Options) -> tuple[str, str]:
        """What each of the two has that the other lacks, as flags."""
        ours, theirs = (
            it.made_with.settings | it.made_with.reading_options for it in (self, other)
        )
        names = [name for name in ours if ours[name] != theirs[name]]
        names = ["preset"] if "preset" in names else names
        first, second = (", ".join(flag(n, side[n]) for n in names) for side in (ours, theirs))
        return first, second
