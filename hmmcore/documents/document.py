"""A document's sentences and words, which are made from arrays only when they are asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from hmmcore.documents.annotations import Annotations
from hmmcore.documents.coding import decoded, encoded
from hmmcore.text.places import SENTENCE

_WORDS_SHOWN = 12


class Word(NamedTuple):
    """`text[start:end]` is the word, or its token if the text does not spell the word out.

    What the model lacks, or was not asked for, is None.
    """

    form: str
    start: int
    end: int
    tag: str
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None
    lemma: str | None = None
    confidence: float | None = None
    unknown: bool | None = None


class Document:
    """An annotated `text`. Its length is its number of words."""

    def __init__(self, text: str, among: Annotations, number: int = 0) -> None:
        self.text, self._among, self._number = text, among, number

    @cached_property
    def annotations(self) -> Annotations:
        return self._among.between(*self._among.places.firsts[self._number :][:2].tolist())

    @cached_property
    def words(self) -> list[Word]:
        fields = self.annotations.fields()
        columns = (
            fields[name].tolist() if name in fields else repeat(None) for name in Word._fields
        )
        return list(map(Word._make, zip(*columns, strict=False)))

    @cached_property
    def sentences(self) -> list[Sentence]:
        starts = np.flatnonzero(self.annotations.places.opens & SENTENCE).tolist()
        return [Sentence(self, first, last) for first, last in pairwise([*starts, len(self)])]

    def to_conllu(self, id: str = "document") -> str:
        """As `tagbeam tag` writes it. Sentences are called after `id` and their byte offsets."""
        from hmmcore.documents.conllu import as_conllu  # The formats are slow to import.

        return as_conllu(self.text, self.annotations, id)

    def to_bytes(self) -> bytes:
        """Equal documents have equal bytes. They are for a pipeline, and no format to store."""
        return encoded(self.text, self.annotations)

    @staticmethod
    def from_bytes(data: bytes) -> Document:
        return Document(*decoded(data))

    def __reduce__(self) -> tuple[Any, ...]:
        return Document.from_bytes, (self.to_bytes(),)

    def __len__(self) -> int:
        firsts = self._among.places.firsts
        return int(firsts[self._number + 1] - firsts[self._number])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Document) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return "\n".join(map(str, self.sentences))

    def __repr__(self) -> str:
        first = Document(self.text, self.annotations.between(0, min(len(self), _WORDS_SHOWN)))
        more = " …" * (len(self) > len(first))
        return f"<Document of {len(self):,} words: {_shown(first.words)}{more}>"


class Sentence:
    """A stretch of a document, from the code point `start` to `end`."""

    __slots__ = ("_document", "_first", "_last", "end", "start")

    def __init__(self, document: Document, first: int, last: int) -> None:
        self._document, self._first, self._last = document, first, last
        offsets = document.annotations.places.offsets
        self.start: int = offsets.item(first, 0)
        self.end: int = offsets.item(last - 1, 1)

    @property
    def words(self) -> list[Word]:
        return self._document.words[self._first : self._last]

    @property
    def text(self) -> str:
        return self._document.text[self.start : self.end]

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._last - self._first

    def __str__(self) -> str:
        return _shown(self.words)

    def __repr__(self) -> str:
        return f"<Sentence: {self}>"


def _shown(words: Sequence[Word]) -> str:
    return " ".join(f"{word.form}/{word.tag}" for word in words)
