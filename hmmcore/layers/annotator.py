"""The door to this folder: a batch and its tags in, and the other layers out."""

import threading
from collections.abc import Collection

import numpy as np

from hmmcore.kernels.arrays import SHORT_COPY, append, as_array, with_room
from hmmcore.kernels.compiled import I32, U8, U16, kernel
from hmmcore.kernels.intrinsics import item, put
from hmmcore.kernels.vocabulary import Vocabulary, packed_spans, spans_of
from hmmcore.layers.bundles.choosing import (
    BUNDLE,
    CHOICE_SIZE,
    ENTRY_SIZE,
    LEMMA,
    MOST_CHOICES,
    choose,
    describe,
)
from hmmcore.layers.bundles.context import Sentence
from hmmcore.layers.bundles.tables import NO_BUNDLE, Chooser, Words
from hmmcore.layers.bundles.words import Scratch
from hmmcore.layers.lemmas.finding import lemmas_of
from hmmcore.layers.lemmas.rules import Lemmatizer, Room
from hmmcore.model.parts.layers import Layers
from hmmcore.text.batch import Batch
from hmmcore.text.results import Strings
from hmmcore.text.spelling.forms import plain
from hmmcore.text.tagset import BUNDLED, Layer

_WORDS_AT_ONCE, _LONGEST = 1 << 15, 1 << 17
_MOST_ENTRIES, _MOST_TEXT = 230_000, 7_000_000


class _Memory(threading.local):
    """The tagged words that one thread has met, within a bound.

    Attributes:
        latest: by word, its newest entry. Entry 0 is the edge of a sentence, and ends a chain.
        links: by entry, its tag and the word's entry before it.
    """

    def __init__(self, chooser: Chooser) -> None:
        self.scratch, self.room, self.words = Scratch.new(chooser), Room.new(), Vocabulary(1 << 14)
        self.latest, self.links = np.zeros(0, np.int32), np.empty((1, 2), np.int32)
        self.entries = np.full((1, ENTRY_SIZE), NO_BUNDLE, np.int32)
        self.choices = np.empty((1, CHOICE_SIZE), np.int32)
        self.clear()

    def clear(self) -> None:
        self.words.clear()
        self.count, self.used, self.lemmas = 1, 0, bytearray()


class Annotator:
    """Threads may share one."""

    def __init__(self, layers: Layers, words: Words) -> None:
        self.chooser = Chooser.of(layers.bundles, words)
        self._lemmatizer = layers.lemmas and Lemmatizer.of(layers.lemmas)
        self._memory = _Memory(self.chooser)
        self._names = layers.bundles.names
        self._spans = dict(
            zip(BUNDLED, spans_of(self._names)[layers.bundles.values.clip(0).T], strict=True)
        )

    def annotate(self, batch: Batch, tags: U16, layers: Collection[Layer]) -> dict[Layer, Strings]:
        """The caller has checked that the model has these layers."""
        bundles, lemmas = np.empty(batch.word_count, np.int32), []
        try:
            for part, at, _ in batch.in_stretches(_LONGEST).parts(_WORDS_AT_ONCE):
                chosen = self._choose(part, tags[at], bundles[at])
                if "lemma" in layers:
                    lemmas.append(self._lemmas(part, chosen))
        except BaseException:  # Such as Ctrl-C, which may leave entries half made.
            self._memory.clear()
            raise
        found = self.values_of(bundles, layers)
        return found | {"lemma": Strings.joined(lemmas)} if lemmas else found

    def values_of(self, bundles: I32, layers: Collection[Layer]) -> dict[Layer, Strings]:
        """Those of some bundles, in the layers that bundles have."""
        return {
            layer: Strings(self._names, spans.take(bundles, 0))
            for layer, spans in self._spans.items()
            if layer in layers
        }

    def lemmas_of(self, words: bytes, bundles: I32) -> bytes:
        """From packed words to their packed lemmas."""
        assert self._lemmatizer is not None
        return lemmas_of(self._lemmatizer, self.chooser, self._memory.room, plain(words), bundles)

    def _lemmas(self, batch: Batch, chosen: I32) -> Strings:
        memory, spans = self._memory, np.empty_like(batch.words)
        news, bundles = np.empty(len(chosen), np.int32), np.empty(len(chosen), np.int32)
        if count := _without_lemma(chosen, memory.choices, news, bundles):
            words = packed_spans(batch.data, batch.words.take(news[:count], axis=0))
            new = self.lemmas_of(words, bundles[:count])
            _store_lemmas(chosen, news, spans_of(new), len(memory.lemmas), memory.choices)
            memory.lemmas += new
        out = np.empty(_total_length(chosen, memory.choices) + SHORT_COPY, np.uint8)
        size = _gather(as_array(memory.lemmas), chosen, memory.choices, out, spans)
        return Strings(out[:size].tobytes(), spans)

    def _choose(self, batch: Batch, tags: U16, bundles: I32) -> I32:
        """Fill in each word's bundle. Returns its choice."""
        memory, chooser, size = self._memory, self.chooser, batch.word_count
        if memory.count > _MOST_ENTRIES or memory.words.text_size + len(memory.lemmas) > _MOST_TEXT:
            memory.clear()
        known, count = len(memory.words), memory.count
        rows, news = memory.words.intern(batch.data, batch.words), np.empty(size, np.int32)
        memory.latest = with_room(memory.latest, len(memory.words))
        memory.links = with_room(memory.links, count + size)
        memory.count = _number(rows, tags, known, count, memory.latest, memory.links, news)
        if len(news := news[: memory.count - count]):
            memory.entries = with_room(memory.entries, memory.count)
            memory.choices = with_room(memory.choices, memory.used + len(news) * MOST_CHOICES + 1)
            text = as_array(plain(packed_spans(batch.data, batch.words.take(news, axis=0))))
            out = memory.entries[count:], memory.choices, memory.used
            memory.used = describe(chooser, memory.scratch, text, tags.take(news), *out)
        whole, chosen = Sentence(memory.entries, rows, bundles, 0, 0), np.empty(size, np.int32)
        choose(chooser, memory.scratch, whole, batch.sentences, memory.choices, chosen)
        return chosen


@kernel
def _number(
    rows: I32, tags: U16, known: int, count: int, latest: I32, links: I32, news: I32
) -> int:
    """Turn words' numbers into their entries'. `news` gets the first place of each new one."""
    first = count
    for at in range(len(rows)):
        word, tag = item(rows, at), item(tags, at)
        if word == known:
            put(latest, word, 0)
            known += 1
        entry = item(latest, word)
        while entry and item(links, 2 * entry) != tag:
            entry = item(links, 2 * entry + 1)
        if not entry:
            links[count, 0], links[count, 1], news[count - first] = tag, latest[word], at
            latest[word] = entry = count
            count += 1
        put(rows, at, entry)
    return count


@kernel
def _without_lemma(chosen: I32, choices: I32, news: I32, bundles: I32) -> int:
    """List the first place and the bundle of each choice whose lemma is not known."""
    count = 0
    for at in range(len(chosen)):
        end = item(chosen, at) * CHOICE_SIZE + LEMMA + 1
        if item(choices, end) == 0:
            put(choices, end, -1)
            put(news, count, at)
            put(bundles, count, item(choices, item(chosen, at) * CHOICE_SIZE + BUNDLE))
            count += 1
    return count


@kernel
def _store_lemmas(chosen: I32, news: I32, spans: I32, shift: int, choices: I32) -> None:
    for number in range(len(spans)):
        for side in range(2):
            choices[chosen[news[number]], LEMMA + side] = spans[number, side] + shift


@kernel
def _total_length(chosen: I32, choices: I32) -> int:
    total = 0
    for choice in chosen:
        total += item(choices, choice * CHOICE_SIZE + LEMMA + 1) - item(
            choices, choice * CHOICE_SIZE + LEMMA
        )
    return total


@kernel
def _gather(lemmas: U8, chosen: I32, choices: I32, out: U8, spans: I32) -> int:
    size = 0
    for at in range(len(chosen)):
        span = item(chosen, at) * CHOICE_SIZE + LEMMA
        put(spans, 2 * at, size)
        size = append(out, size, lemmas, item(choices, span), item(choices, span + 1))
        put(spans, 2 * at + 1, size)
    return size
