"""The model: named parts of plain arrays, which are checked when they are loaded."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hmmcore.errors import ArtifactError, SettingsError
from hmmcore.files.container import write_atomically
from hmmcore.kernels.compiled import I64
from hmmcore.model.builtin.finding import builtin_file, is_builtin
from hmmcore.model.parts.layers import Layers
from hmmcore.model.parts.splitting import Splitting
from hmmcore.model.parts.tagging import (
    Caseless,
    Context,
    Endings,
    Guess,
    Lexicon,
    Scoring,
    Transitions,
)
from hmmcore.model.rows import require
from hmmcore.model.stored import FORMAT
from hmmcore.settings import Settings
from hmmcore.text.spelling.forms import counted, plain
from hmmcore.text.tagset import (
    ALL,
    LAYERS,
    MAX_TAGS,
    NUMBERS,
    Column,
    Layer,
    layers_named,
    mostly_upos,
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained tagger. With T tags, tag number T is the sentence boundary.

    Attributes:
        settings: what it was trained with. Tagging reads the parts alone.
        column: where its tags belong in CoNLL-U.
        tokens, sentences, untagged: what the corpus held.
        tag_counts: (T + 1,), how often each tag occurred.
        guess, endings: what stands in for a word's own counts, by default and in the paper.
        layering: what gives the other `layers`, if the corpus had any.
    """

    settings: Settings
    tags: tuple[str, ...]
    column: Column
    tokens: int
    sentences: int
    untagged: int
    tag_counts: I64
    transitions: Transitions
    context: Context
    lexicon: Lexicon
    guess: Guess | None
    endings: Endings | None
    scoring: Scoring
    splitting: Splitting
    caseless: Caseless | None = None
    layering: Layers | None = None

    def __repr__(self) -> str:
        return f"<Model: {len(self.tags)} tags, trained on {self.tokens:,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_bytes(),)

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the artifact."""
        return hashlib.sha256(self.to_bytes()).hexdigest()

    @cached_property
    def has_upos_tags(self) -> bool:
        """Column 4 of CoNLL-X holds other tags, so `column` does not tell."""
        return mostly_upos(self.tags, self.tag_counts)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        """Those that it can give, with the tag's own if that is one."""
        others = self.layering.names if self.layering else ()
        return tuple(layer for layer in LAYERS if layer in others or layer == self.column)

    @property
    def hint_count(self) -> int:
        """How many spellings have a guess from untagged text."""
        return len(self.guess.hints.keys) if self.guess else 0

    def as_looked_up(self, packed: bytes) -> bytes:
        """Words in the form that the lexicon has."""
        return plain(packed) if self.scoring.plain_words else counted(packed)

    def layers_among(
        self, names: str | Iterable[str], whose: str = "the model"
    ) -> tuple[Layer, ...]:
        """Those that are named, beside the tag. Refuses one that the model does not have."""
        wanted = layers_named(names)
        if missing := next((name for name in wanted if name not in (*self.layers, ALL)), None):
            raise SettingsError(
                f"there is no {missing} layer in {whose}. To get one, train on CoNLL-U that has "
                f"its {missing.upper()} column filled in, or on columns under a header that names "
                f"{missing}, with all `layers` or with that one among them."
            )
        others = self.layering.names if self.layering else ()
        return tuple(layer for layer in others if layer in wanted or ALL in wanted)

    def to_bytes(self) -> bytes:
        return self._artifact

    @cached_property
    def _artifact(self) -> bytes:
        return FORMAT.write(self)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the model") -> Model:
        model = FORMAT.read(data, name, lambda parts: cls(**parts)._checked())
        # Also for an earlier version, since a registry knows a model by its checksum.
        model.__dict__["_artifact"] = data
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        name = os.fspath(path)
        if is_builtin(name):
            path = builtin_file(name)
        elif Path(path).is_dir():
            raise ArtifactError(
                f"{name}: is a folder, not a model file. If it is a registry, load its current "
                f"model with tagbeam.models.load_model({name!r}), and pass that to Tagger."
            )
        return cls.from_bytes(Path(path).read_bytes(), name)

    def _checked(self) -> Model:
        """Kernels trust these arrays, so rule out any that could lead one astray."""
        states = len(self.tags) + 1
        if not (all(self.tags) and 0 < len(set(self.tags)) == len(self.tags) <= MAX_TAGS):
            raise ValueError("the tag set is not a list of different names within the limit")
        if self.column not in NUMBERS:
            raise ValueError("its tags belong in no column")
        require(self.tag_counts, np.int64, states)
        if (self.tag_counts <= 0).any():
            raise ValueError("a tag never occurred")
        self.transitions.check(states)
        self.lexicon.check(len(self.tags))
        self.context.check(len(self.lexicon.usual), states)
        stand_in = self.endings if self.settings.preset == "paper" else self.guess
        if stand_in is None or (self.endings and (self.guess or self.caseless)):
            raise ValueError("its parts do not fit its preset")
        stand_in.check(len(self.tags))
        self.scoring.check(len(self.tags))
        self.splitting.check()
        if self.caseless:
            self.caseless.check(len(self.tags))
        if self.layering:
            self.layering.check(len(self.lexicon.usual), len(self.tags))
        return self


def _unpickled(data: bytes) -> Model:
    return Model.from_bytes(data)
