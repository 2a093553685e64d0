"""Scoring from a treebank's running text, by the measures of Universal Dependencies."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hmmcore.corpus.boundaries import whole_records, with_offsets
from hmmcore.errors import InputError
from hmmcore.evaluation.layers import comparable
from hmmcore.evaluation.raw.alignment import Word, aligned
from hmmcore.formats.prose.text import PROSE
from hmmcore.kernels.compiled import I64
from hmmcore.kernels.vocabulary import distinct
from hmmcore.splitting.given.running import running_text
from hmmcore.splitting.sections import forced_cuts
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch
from hmmcore.text.results import Strings
from hmmcore.text.tagset import ALL, BLANK, LAYERS, Layer

_Span = tuple[int, int]


class Measure(NamedTuple):
    """How many there are in the gold text, how many were found, and how many are both."""

    gold: int = 0
    found: int = 0
    correct: int = 0

    @property
    def precision(self) -> float:
        return self.correct / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.gold + self.found, 1)


class RawScore(NamedTuple):
    """A token or a sentence is right if both its ends are, and a tag only if its word is.

    The other layers have no gold words unless both the model and the text have them.
    """

    tokens: Measure = Measure()
    sentences: Measure = Measure()
    words: Measure = Measure()
    tags: Measure = Measure()
    upos: Measure = Measure()
    xpos: Measure = Measure()
    feats: Measure = Measure()
    lemma: Measure = Measure()

    def measures(self) -> dict[str, Measure]:
        return {name: it for name, it in self._asdict().items() if it.gold or name not in LAYERS}

    @staticmethod
    def merge(parts: Iterable[RawScore]) -> RawScore:
        sides = zip(RawScore(), *parts, strict=True)
        return RawScore(*(Measure(*map(sum, zip(*each, strict=True))) for each in sides))


class _Reading(NamedTuple):
    """One side's view of a stretch of the text. `values` has each word's tag, then its layers."""

    tokens: list[_Span]
    sentences: list[_Span]
    words: list[Word]
    values: list[tuple[str, ...]]

    @classmethod
    def of(
        cls, batch: Batch, spans: I64, tags: list[str], layers: Mapping[Any, Strings]
    ) -> _Reading:
        """`spans` has the places of the batch's tokens in the whole text."""
        assert batch.tokens is not None
        sizes, firsts = (
            np.diff(batch.tokens.words),
            batch.tokens.words.searchsorted(batch.sentences),
        )
        forms = ("".join(word.lower().split()) for word in chain(*batch.word_lists()))
        starts, ends = spans.repeat(sizes, axis=0).T.tolist()
        return cls(
            list(zip(*spans.T.tolist(), strict=True)),
            list(
                zip(spans[firsts[:-1], 0].tolist(), spans[firsts[1:] - 1, 1].tolist(), strict=True)
            ),
            list(map(Word, starts, ends, (sizes > 1).repeat(sizes).tolist(), forms, strict=True)),
            list(zip(tags, *(comparable(*each) for each in layers.items()), strict=True)),
        )

    def extend(self, more: _Reading) -> None:
        self.tokens.extend(more.tokens)
        self.sentences.extend(more.sentences)
        self.words.extend(more.words)
        self.values.extend(more.values)

    def take_before(self, offset: int) -> _Reading:
        words = bisect_left(self.words, (offset,))
        return _Reading(
            _take(self.tokens, bisect_left(self.tokens, (offset,))),
            _take(self.sentences, bisect_left(self.sentences, (offset,))),
            _take(self.words, words),
            _take(self.values, words),
        )


def _take(items: list[Any], count: int) -> list[Any]:
    taken, items[:count] = items[:count], []
    return taken


def score_raw(tagger: Tagger, batches: Iterable[Batch]) -> RawScore:
    """Of one file's gold batches, in order. Its text is cut and split as a file of it would be."""
    waiting, total = _Reading([], [], [], []), RawScore()
    layers, given = tagger.model.layers_among(ALL), set[str]()
    for offset, data, _ in whole_records(with_offsets(_text_of(batches, layers, waiting)), PROSE):
        batch = tagger.splitter.split(data, False, forced_cuts(data, offset), strict=False)
        assert batch.tokens is not None
        decoded = tagger.with_layers(batch, tagger.decode(batch), layers)
        tags = [tagger.tags[tag] for tag in decoded.tags.tolist()]
        found = _Reading.of(
            batch, batch.tokens.spans.astype(np.int64) + offset, tags, decoded.layers
        )
        gold = waiting.take_before(offset + len(data))
        given |= {
            each
            for n, each in enumerate(layers, 1)
            if any(v[n] not in ("", BLANK) for v in gold.values)
        }
        total = RawScore.merge([total, _compared(gold, found, layers)])
    return total._replace(**{layer: Measure() for layer in layers if layer not in given})


def _text_of(batches: Iterable[Batch], layers: Sequence[Layer], gold: _Reading) -> Iterator[bytes]:
    """The running text. What the batches say of it is added to `gold` on the way."""
    offset, gap = 0, b""
    for batch in batches:
        if batch.heads is None or batch.tags is None:
            raise InputError(
                f"{batch.source}: only CoNLL-U shows how its words were written, "
                "so this file has no running text to score. Leave out `raw`."
            )
        if batch.word_count:
            data, spans = running_text(batch)
            gap = b"\n\n" if offset and batch.heads.opens[0] else gap
            names, tags = distinct(batch.data, batch.tags)
            named = np.array([*names, ""], object)[tags].tolist()
            values = {
                each: Strings(batch.data, batch.columns.get(each, 0 * batch.words))
                for each in layers
            }
            gold.extend(_Reading.of(batch, spans + offset + len(gap), named, values))
            text, gap = gap + data[: spans[-1, 1]], data[spans[-1, 1] :]
            offset += len(text)
            yield text
    yield b"\n"


def _compared(gold: _Reading, found: _Reading, layers: Sequence[Layer]) -> RawScore:
    def by_place(ours: list[_Span], theirs: list[_Span]) -> Measure:
        return Measure(len(ours), len(theirs), len(set(ours).intersection(theirs)))

    pairs, sizes = list(aligned(gold.words, found.words)), (len(gold.words), len(found.words))

    def by_value(column: int, gap: str | None) -> Measure:
        """A gap in the gold text stands for `gap`, or with None for anything."""
        sides = ((gold.values[left][column], found.values[right][column]) for left, right in pairs)
        return Measure(
            *sizes, sum(ours == theirs if ours else gap in (None, theirs) for ours, theirs in sides)
        )

    return RawScore(
        by_place(gold.tokens, found.tokens),
        by_place(gold.sentences, found.sentences),
        Measure(*sizes, len(pairs)),
        by_value(0, ""),
        **{
            each: by_value(n, None if each == "lemma" else BLANK)
            for n, each in enumerate(layers, 1)
        },
    )
