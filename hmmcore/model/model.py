"""The model: plain arrays, checked when they are loaded. docs/model.md has the formulas."""

import dataclasses
import hashlib
import os
import typing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hmmcore.errors import ArtifactError
from hmmcore.files.container import Container, write_atomically
from hmmcore.kernels.compiled import I32, I64, U16
from hmmcore.kernels.vocabulary import END
from hmmcore.model.rows import Backoff, Rows, require
from hmmcore.settings import Settings
from hmmcore.text.spelling import LONG
from hmmcore.text.tagset import MAX_TAGS, NUMBERS, Column, mostly_upos

FORMAT = Container("model", 1, "Copy it again, or train a new one.")
# The guess keeps weights for this many consecutive tags at a time, in steps of WEIGHT_STEP.
BLOCK = 16
WEIGHT_STEP = 1 / 16
NO_TAG = 0xFFFF


class Context(NamedTuple):
    """How words prefer their surroundings. A word is the lexicon's number for its commonest casing.

    Attributes:
        classes: by class and tag, P(tag before) in the first T + 1 columns and P(tag after) in the
            rest. A case refines the tag alone, and a case with an ending refines the case.
        neighbours: the same by word and tag, refining the word's class.
        between: P(tag after), by word, tag and tag before.
        leading: P(second tag after), by word, tag and tag after.
        pairs: by word, tag and the `code_of` the next word, for each tag of that word: how much
            more often than expected the two stood together. These are not distributions.
    """

    classes: Backoff
    neighbours: Backoff
    between: Backoff
    leading: Backoff
    pairs: Backoff

    def check(self, words: int, states: int) -> None:
        self.classes.check(2 * states, 1 << 28, states)
        self.neighbours.check(2 * states, words, states)
        self.between.check(states, words, states, states)
        self.leading.check(states, words, states, states)
        self.pairs.check(states, words, states, LONG)


class Lexicon(NamedTuple):
    """Every word that training saw, the most frequent first.

    Attributes:
        words: packed.
        usual: (words, 2), its commonest tag and the runner-up, or NO_TAG. Other words' guesses
            read these, also when the word has no counts.
        counts: words × tags. A word whose counts were discarded has an empty row or, under the
            paper's strategies A and B, its ending's counts for the tags that it was seen with.
    """

    words: bytes
    usual: U16
    counts: Rows

    def check(self, tags: int) -> None:
        self.words.replace(bytes([END]), b" ").decode()
        if not self.words.endswith(bytes([END])):
            raise ValueError("the word list is not closed")
        require(self.usual, np.uint16, self.words.count(END), 2)
        self.counts.check_counts(len(self.usual), tags)


class Endings(NamedTuple):
    """The paper's stand-in for a word that is not whole.

    Attributes:
        keys: (endings,), each one's `ending_key`.
        counts: (endings + 1) × tags. The last row, for any other ending, counts the rarest words.
    """

    keys: I64
    counts: Rows

    def check(self, tags: int) -> None:
        require(self.keys, np.int64, len(self.keys))
        self.counts.check_counts(len(self.keys) + 1, tags)
        if not self.counts.sizes.all():
            raise ValueError("an ending has no tag")


class Guess(NamedTuple):
    """A logistic regression from a word's spelling to its tag.

    Attributes:
        features: (features,), each one's hash.
        weights: features × blocks of tags. A cell is BLOCK weights.
    """

    features: I32
    weights: Rows

    def check(self, tags: int) -> None:
        require(self.features, np.int32, len(self.features))
        self.weights.check(len(self.features), -(-tags // BLOCK), np.int8, BLOCK)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained tagger. With T tags, tag number T is the sentence boundary.

    Attributes:
        column: where its tags belong in CoNLL-U.
        tokens, sentences, untagged: what the corpus held.
        good_turing: how the bigrams were smoothed: `unseen`, `slope` and `fitted`.
        tag_counts: (T + 1,), how often each tag occurred.
        bigrams: P(tag), by the tag before. It refines the tags' frequencies.
        trigrams: P(tag), by the two tags before. It refines the bigrams.
        guess, endings: what stands in for a word's own counts, by default and in the paper.
    """

    settings: Settings
    tags: tuple[str, ...]
    column: Column
    tokens: int
    sentences: int
    untagged: int
    good_turing: dict[str, Any]
    tag_counts: I64
    bigrams: Backoff
    trigrams: Backoff
    context: Context
    lexicon: Lexicon
    guess: Guess | None
    endings: Endings | None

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

    def to_bytes(self) -> bytes:
        return self._artifact

    @cached_property
    def _artifact(self) -> bytes:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return FORMAT.pack({name: _as_map(value) for name, value in fields.items()})

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the model") -> "Model":
        fields = FORMAT.unpack(data, name)
        try:
            model: Model = _from_map(cls, fields)
            model._check()
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise FORMAT.inconsistent(name, error) from None
        model.__dict__["_artifact"] = data
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        name = os.fspath(path)
        if Path(path).is_dir():
            raise ArtifactError(
                f"{name}: is a folder, not a model file. If it is a registry, load its current "
                f"model with tagbeam.models.load_model({name!r}), and pass that to Tagger."
            )
        return cls.from_bytes(Path(path).read_bytes(), name)

    def _check(self) -> None:
        """Kernels trust these arrays, so rule out any that could lead one astray."""
        states = len(self.tags) + 1
        named = all(isinstance(tag, str) and tag for tag in self.tags)
        if not (named and 0 < len(set(self.tags)) == len(self.tags) <= MAX_TAGS):
            raise ValueError("the tag set is not a list of different names within the limit")
        sizes = (self.tokens, self.sentences, self.untagged)
        if self.column not in NUMBERS or any(type(size) is not int for size in sizes):
            raise ValueError("the corpus is not described")
        require(self.tag_counts, np.int64, states)
        if (self.tag_counts <= 0).any():
            raise ValueError("a tag never occurred")
        self.bigrams.check(states, states)
        self.trigrams.check(states, states, states)
        self.lexicon.check(len(self.tags))
        self.context.check(len(self.lexicon.usual), states)
        stand_in = self.endings if self.settings.preset == "paper" else self.guess
        if stand_in is None or (self.endings is not None and self.guess is not None):
            raise ValueError("its parts do not fit its preset")
        stand_in.check(len(self.tags))


def _unpickled(data: bytes) -> Model:
    return Model.from_bytes(data)


def _as_map(value: Any) -> Any:
    if isinstance(value, Settings):
        return dataclasses.asdict(value)
    if hasattr(value, "_asdict"):
        return {name: _as_map(part) for name, part in value._asdict().items()}
    return value


def _from_map(kind: Any, value: Any) -> Any:
    if kind in (Guess | None, Endings | None) and value is not None:
        kind = typing.get_args(kind)[0]
    if kind in (Model, Settings, Backoff, Context, Lexicon, Guess, Endings, Rows):
        kinds = kind.__annotations__
        return kind(**{name: _from_map(kinds[name], part) for name, part in value.items()})
    return tuple(value) if isinstance(value, list) else value
