"""Tagging the records of a chunk, and writing them out."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmcore.corpus.chunk import Chunk, Reject
from hmmcore.formats.base import Parsed
from hmmcore.formats.choosing import output_format
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.writing.extras import Extras
from hmmcore.formats.writing.rendering import Labels
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch
from hmmcore.text.results import MAX_ANALYZED

#: The decoder holds a whole sentence, at up to a kilobyte a word.
MAX_SENTENCE = 120_000
#: A chunk's best sequences are all held until it is written. This many tags bound them.
MAX_N_BEST_TAGS = 2_000_000
#: Writes tagged sentences for people to read, in place of a format.
Display = Callable[[list[list[tuple[str, str]]]], bytes]


class Tagged(NamedTuple):
    data: bytes
    words: int
    sentences: int
    unknown: int


def tag_chunk(
    chunk: Chunk,
    tagger: Tagger,
    reject: Callable[[Reject], object] | None = None,
    display: Display | None = None,
) -> Iterator[Tagged]:
    """The whole chunk or, with `reject`, the parts around the bad records, which it is given."""
    return chunk.skipping(lambda part: _tagged(part, tagger, display), reject)


def _tagged(chunk: Chunk, tagger: Tagger, display: Display | None) -> Tagged:
    source = chunk.source(chunk.options.for_model(tagger.model), False, lambda: tagger.splitter)
    source = source._replace(upos_tags=tagger.model.has_upos_tags)
    options = chunk.options
    target = output_format(chunk.format, options)
    parsed = chunk.format.read(source)
    _check_lengths(parsed, options)
    batch = parsed.batch
    found = tagger.details(batch, options.confidence, options.n_best)
    tags = Labels(tagger.tags, found.tags)
    n_best = found.alternatives(tagger.tags, batch.sentences) if options.n_best else None
    extras = Extras(~found.known, found.confidences, n_best)
    if display:
        data = display(_pairs(batch, tags))
    elif parsed.fill and target.name == chunk.format.tagged_as:
        data = parsed.fill(tags, extras)
    else:
        data = target.write(source, parsed, tags, extras)
    unknown = int(np.count_nonzero(extras.unknown))
    return Tagged(data, batch.word_count, batch.sentence_count, unknown)


def _check_lengths(parsed: Parsed, options: ReadOptions) -> None:
    most, purpose = MAX_SENTENCE, "tagging"
    if options.has_extras:
        most, purpose = MAX_ANALYZED, "--confidence and --n-best"
    starts = parsed.batch.sentences
    if (long := np.diff(starts) > most).any():
        raise parsed.fault(
            int(starts[long.argmax()]),
            f"a sentence has more than {most:,} words, the limit for {purpose}. "
            "Split it, or pass another --format.",
        )
    # The reader cuts smaller chunks for n-best, so only a long record can make one this large.
    if options.n_best and options.n_best * parsed.batch.word_count > MAX_N_BEST_TAGS:
        raise parsed.fault(
            0,
            f"the best sequences of the text here have more than {MAX_N_BEST_TAGS:,} tags, the "
            "limit for one record. Split it into paragraphs, or pass a smaller --n-best.",
        )


def _pairs(batch: Batch, tags: Labels) -> list[list[tuple[str, str]]]:
    pairs = [
        (batch.data[start:end].decode(), tags.names[tag])
        for (start, end), tag in zip(batch.words.tolist(), tags.chosen.tolist(), strict=True)
    ]
    return [pairs[start:end] for start, end in pairwise(batch.sentences.tolist())]
