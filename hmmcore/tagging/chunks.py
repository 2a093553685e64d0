"""Tagging the records of a chunk, and writing them out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from hmmcore.corpus.chunk import Chunk, Reject
from hmmcore.formats.base import Output, Parsed
from hmmcore.formats.choosing import output_format
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.parsing.faults import Fault
from hmmcore.splitting.splitter import Splitter, TooManyWordsError
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.lists import tag_lists
from hmmcore.text.results import MAX_ANALYZED, Tally

#: A record's results are held whole, at about 300 bytes a word.
MAX_WORDS = 8_000_000
#: A chunk's best sequences are all held until it is written. This many tags bound them.
MAX_N_BEST_TAGS = 2_000_000
#: Writes tagged sentences for people to read, in place of a format.
Display = Callable[[list[list[tuple[str, str]]]], bytes]


class Tagged(NamedTuple):
    data: Output
    tally: Tally


@dataclass(frozen=True)
class ChunkTagger:
    """A tagger, and how its results are written."""

    tagger: Tagger
    writing: WriteOptions = field(default_factory=WriteOptions)
    display: Display | None = None

    def __call__(self, chunk: Chunk, reject: Callable[[Reject], object] | None) -> Iterator[Tagged]:
        """The whole chunk or, with `reject`, the parts around the bad records that it is given."""
        return chunk.skipping(self._tagged, reject)

    def frame(self, chunk: Chunk) -> tuple[Output, Output]:
        """What goes before and after the results of this chunk's file, however few they are."""
        target = output_format(chunk.format, self.writing)
        if self.display:
            return b"", b""
        if target.name == "parquet":  # No rows, but their columns.
            return next(self(chunk.emptied(), None)).data, b""
        return target.frame(chunk.format, chunk.label)

    @cached_property
    def _writing(self) -> WriteOptions:
        return self.writing.for_model(self.tagger.model)

    @cached_property
    def _reading(self) -> Callable[[ReadOptions], ReadOptions]:
        return cache(partial(ReadOptions.for_model, model=self.tagger.model))

    def _splitter(self) -> Splitter:
        return self.tagger.splitter._replace(most_words=MAX_WORDS)

    def _tagged(self, chunk: Chunk) -> Tagged:
        tagger, writing = self.tagger, self._writing
        source = chunk.source(self._reading(chunk.options), False, self._splitter)
        source = source._replace(
            writing=writing, upos_tags=tagger.model.has_upos_tags, tags=tagger.tags
        )
        target = output_format(chunk.format, writing)
        try:
            parsed = chunk.format.read(source)
        except TooManyWordsError as error:
            raise Fault(0, str(error)) from None
        _check_lengths(parsed, writing)
        batch = parsed.batch
        found = tagger.decode(batch, None, writing.confidence, writing.n_best)
        layers = writing.layers
        if layers is None and not self.display:
            layers = target.default_layers(parsed, tagger.every_layer)
        if layers:
            found = tagger.with_layers(batch, found, tagger.model.layers_among(layers))
        data: Output
        if self.display:
            sentences = zip(batch.word_lists(), tag_lists(found), strict=True)
            data = self.display([list(zip(*each, strict=True)) for each in sentences])
        elif fill := parsed.fills.get(target.name):
            data = fill(found)
        else:
            data = target.write(source, parsed, found)
        return Tagged(data, Tally.of(found))


def _check_lengths(parsed: Parsed, writing: WriteOptions) -> None:
    if not writing.n_best:
        return
    starts = parsed.batch.sentences
    if (long := np.diff(starts) > MAX_ANALYZED).any():
        raise parsed.fault(
            int(starts[long.argmax()]),
            f"a sentence has more than {MAX_ANALYZED:,} words, the limit for `n_best`. "
            "Split it, or pass another `format`.",
        )
    # The reader cuts smaller chunks for n-best, so only a long record can make one this large.
    if writing.n_best * parsed.batch.word_count > MAX_N_BEST_TAGS:
        raise parsed.fault(
            0,
            f"the best sequences of the text here have more than {MAX_N_BEST_TAGS:,} tags, the "
            "limit for one record. Split it into paragraphs, or pass a smaller `n_best`.",
        )
