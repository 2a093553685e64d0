"""Tagging with a model: batches for pipelines, lists for Python programs."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hmmcore.decoding.engine import Engine
from hmmcore.documents.annotations import Annotations
from hmmcore.documents.document import Document
from hmmcore.errors import InputError
from hmmcore.layers.annotator import Annotator
from hmmcore.layers.bundles.tables import Words
from hmmcore.model.model import Model
from hmmcore.splitting.splitter import Splitter, encoded, text_or_empty
from hmmcore.tagging.user_lexicon import LexiconSource, UserLexicon
from hmmcore.text.batch import Batch
from hmmcore.text.lists import as_lists, batch_of, tag_lists
from hmmcore.text.places import Texts
from hmmcore.text.results import MAX_ANALYZED, Analysis, Decoded, Strings, check_n_best, fixed_tags
from hmmcore.text.tagset import ALL, Column, Layer, layers_named, new_column

if TYPE_CHECKING:
    import pyarrow as pa

_SENTENCES_AT_ONCE = 1024


class Tagger:
    """A model made ready to tag. Threads may share one, and run in parallel when they do.

    Args:
        lexicon: the only tags that some words may take, as a mapping or a file's path.
    """

    def __init__(self, model: Model, lexicon: LexiconSource | None = None) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"expected a Model, found {model!r:.60}. Tagger.load takes a path.")
        self.model = model
        self.tags = model.tags
        self.lexicon = None if lexicon is None else UserLexicon.of(lexicon)
        allowed = self.lexicon.numbered(model.tags) if self.lexicon else {}
        self._listed = list(allowed)
        self._engine = Engine(model, allowed)
        #: Tags a `Batch` of any size.
        self.decode = self._engine.decode
        if self.lexicon:
            self.lexicon.check_sizes(allowed, model.scoring.most_candidates)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model, self.lexicon)

    @classmethod
    def load(cls, path: str | os.PathLike[str], lexicon: LexiconSource | None = None) -> Tagger:
        return cls(Model.load(path), lexicon)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter.of(self.model, self._listed)

    @cached_property
    def annotator(self) -> Annotator:
        assert self.model.layering is not None
        emissions = self._engine.emissions
        words = Words.of(self.model.lexicon.words, emissions.finder, emissions.guesser.relatives)
        return Annotator(self.model.layering, words)

    def with_layers(self, batch: Batch, found: Decoded, layers: Sequence[Layer]) -> Decoded:
        """What `decode` found, with some of `Model.layers_among`."""
        if not layers:
            return found
        return found._replace(layers=self.annotator.annotate(batch, found.tags, layers))

    def warm_up(self) -> None:
        """Load the kernels for raw text, so that the first real one does not wait for them."""
        self.annotate("This loads the kernels early.")

    def predict(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """The tags of each sentence's words."""
        result: list[list[str]] = []
        remaining = iter([sentences] if isinstance(sentences, str) else sentences)
        while some := list(itertools.islice(remaining, _SENTENCES_AT_ONCE)):
            result += self._tags_of(some, len(result))
        return result

    def _tags_of(
        self, sentences: list[Any], first: int = 0, fixed: Mapping[int, str] | None = None
    ) -> list[list[str]]:
        batch = batch_of(sentences, first)
        chosen = None if fixed is None else fixed_tags([fixed], batch.sentences, self.tags)
        return tag_lists(self.decode(batch, chosen))

    def tag(
        self, words: Sequence[str], fixed: Mapping[int, str] | None = None
    ) -> list[tuple[str, str]]:
        """One sentence's words, each with its tag. `fixed` dictates the tags at some positions."""
        lists = as_lists((words,))
        return list(zip(lists[0], self._tags_of(lists, fixed=fixed)[0], strict=True))

    def tag_text(self, text: str, sentence_per_line: bool = False) -> list[list[tuple[str, str]]]:
        """A raw text's sentences, split as the training corpus was, with each word's tag."""
        batch = self.splitter.split(encoded(text), sentence_per_line)
        sentences = zip(batch.word_lists(), tag_lists(self.decode(batch)), strict=True)
        return [list(zip(*each, strict=True)) for each in sentences]

    def annotate(
        self,
        text: str | None,
        *,
        layers: str | Iterable[str] = ALL,
        confidence: bool = False,
        sentence_per_line: bool = False,
    ) -> Document:
        """A raw text's sentences and words, with their offsets and layers. None is empty."""
        text = text_or_empty(text)
        texts = Texts.of([encoded(text)])
        return Document(text, self.annotations(texts, layers, confidence, sentence_per_line))

    def annotate_table(
        self,
        texts: Any,
        *,
        layers: str | Iterable[str] = ALL,
        confidence: bool = False,
        sentence_per_line: bool = False,
    ) -> pa.Table:
        """A row for each word of a list, an Arrow array, or a pandas or Polars column of texts."""
        from hmmcore.documents.table import words_table  # pyarrow is slow to import.

        named = layers_named(layers)
        return words_table(
            texts, lambda some: self.annotations(some, named, confidence, sentence_per_line)
        )

    def annotations(
        self, texts: Texts, layers: str | Iterable[str], confidence: bool, sentence_per_line: bool
    ) -> Annotations:
        wanted = self.every_layer if layers == ALL else self.model.layers_among(layers)
        batch, places = self.splitter.split_each(texts, sentence_per_line)
        found = self.decode(batch, None, confidence)
        values = self.annotator.annotate(batch, found.tags, wanted) if wanted else {}
        forms = Strings(batch.data, batch.words)
        return Annotations(
            places, forms, found.labels, self._column, values, found.known, found.confidences
        )

    @cached_property
    def every_layer(self) -> tuple[Layer, ...]:
        """The model's, beside the tag."""
        return self.model.layers_among(ALL)

    @cached_property
    def _column(self) -> Column:
        return new_column(self.model.column, self.model.has_upos_tags)

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        lists = as_lists(sentences)
        return [
            list(zip(*pair, strict=True)) for pair in zip(lists, self.predict(lists), strict=True)
        ]

    def analyze(
        self,
        words: Sequence[str],
        *,
        n_best: int | None = None,
        fixed: Mapping[int, str] | None = None,
        layers: str | Iterable[str] = (),
    ) -> Analysis:
        """One sentence's tags with their confidences, `n_best` tag sequences and `layers`."""
        return self.analyze_sents([words], n_best=n_best, fixed=[fixed], layers=layers)[0]

    def analyze_sents(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        n_best: int | None = None,
        fixed: Sequence[Mapping[int, str] | None] | None = None,
        layers: str | Iterable[str] = (),
    ) -> list[Analysis]:
        """As `analyze`, for each sentence. `fixed` has an item for each."""
        check_n_best(n_best)
        wanted = self.model.layers_among(layers)
        lists = as_lists([sentences] if isinstance(sentences, str) else sentences)
        batch = batch_of(lists)
        starts = batch.sentences
        if n_best and (long := np.diff(starts) > MAX_ANALYZED).any():
            raise InputError(
                f"sentence {long.argmax()} has more than {MAX_ANALYZED:,} words, "
                "the limit for `n_best`. Split it."
            )
        chosen = None if fixed is None else fixed_tags(fixed, starts, self.tags)
        found = self.with_layers(batch, self.decode(batch, chosen, True, n_best), wanted)
        values = {layer: each.tolist() for layer, each in found.layers.items()}
        confidences, unknown = np.asarray(found.confidences).tolist(), (~found.known).tolist()
        return [
            Analysis(
                words,
                tags,
                confidences[start:end],
                unknown[start:end],
                sequences,
                {layer: each[start:end] for layer, each in values.items()},
            )
            for words, tags, (start, end), sequences in zip(
                lists,
                tag_lists(found),
                itertools.pairwise(starts.tolist()),
                found.n_best(),
                strict=True,
            )
        ]
