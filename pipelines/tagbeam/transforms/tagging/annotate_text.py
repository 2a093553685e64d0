"""Annotating a document an element."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar

import apache_beam as beam
import numpy as np

from hmmcore.documents.document import Document
from hmmcore.splitting.splitter import encoded, text_or_empty
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.places import SENTENCE, Texts
from hmmcore.text.results import Tally
from hmmcore.text.tagset import ALL, layers_named
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.batching import TagAll, TagElements


class DocumentCoder(beam.coders.Coder):
    def encode(self, document: Document) -> bytes:
        return document.to_bytes()

    def decode(self, data: bytes) -> Document:
        return Document.from_bytes(data)

    def is_deterministic(self) -> bool:
        return True

    def to_type_hint(self) -> type:
        return Document


beam.coders.registry.register_coder(Document, DocumentCoder)


def _annotate(texts: Sequence[str | None], tagger: Tagger, **how: Any) -> list[Document]:
    given = list(map(text_or_empty, texts))
    words = tagger.annotations(Texts.of(list(map(encoded, given))), **how)
    sentences = int(np.count_nonzero(words.places.opens & SENTENCE))
    metrics.report(Tally(len(words.known), sentences, int(np.count_nonzero(~words.known))))
    return [Document(text, words, number) for number, text in enumerate(given)]


@dataclass(eq=False)
class AnnotateText(TagElements):
    """From strings or None, bounded or not, to `Document`s, keeping timestamps and windows.

    Attributes:
        model: as for `TagSentences`.
        layers, confidence, sentence_per_line: as for `Tagger.annotate`.
    """

    _: KW_ONLY
    layers: str | Sequence[str] = ALL
    confidence: bool = False
    sentence_per_line: bool = False

    PerKey: ClassVar[type[AnnotateText]]
    _result = Document

    def __post_init__(self) -> None:
        self.layers = layers_named(self.layers)

    def _tag_all(self) -> TagAll:
        per_line = self.sentence_per_line
        return partial(
            _annotate, layers=self.layers, confidence=self.confidence, sentence_per_line=per_line
        )


class AnnotateTextPerKey(AnnotateText):
    """From (key, string) to (key, `Document`)."""

    _keyed = True


AnnotateText.PerKey = AnnotateTextPerKey
