"""Remembers the candidates of the words that one thread has met, within a bound."""

import numpy as np

from hmmcore.compiled import I32, Bools
from hmmcore.decoding.emissions import Emissions, describe
from hmmcore.decoding.guess import Scratch
from hmmcore.decoding.lattice import CANDIDATE_SIZE, CODE, TAG, Lattice
from hmmcore.vocabulary import Vocabulary
from hmmcore.words.spelling import LONG, plain

_MAX_WORDS = 1 << 19
_MAX_TEXT = 1 << 24
_MAX_CANDIDATES = 1 << 21


class WordCache:
    def __init__(self, emissions: Emissions) -> None:
        self._emissions = emissions
        self._scratch = Scratch.new(len(emissions.log_priors))
        self._clear()

    def lattice(self, data: bytes, words: I32, sentences: I32) -> tuple[Lattice, Bools]:
        """The lattice of these sentences, good until the next call, and which words are known."""
        vocabulary = self._vocabulary
        full = len(vocabulary) > _MAX_WORDS or vocabulary.text_size > _MAX_TEXT
        if full or self._used > _MAX_CANDIDATES:
            self._clear()
        ids = self._vocabulary.intern(data, words)
        if len(self._vocabulary) > self._described:
            self._describe_new_words()
        return Lattice(self._candidates, self._entries, ids, sentences), self._known.take(ids)

    def _clear(self) -> None:
        self._vocabulary = Vocabulary(1 << 14)
        self._entries = np.empty((1 << 14, 4), np.int32)
        self._known = np.empty(1 << 14, np.bool_)
        self._candidates = np.zeros((1 << 15, CANDIDATE_SIZE), np.int32)
        self._candidates[0, TAG] = len(self._emissions.log_priors)
        self._candidates[0, CODE] = LONG
        self._described, self._used = 0, 1

    def _describe_new_words(self) -> None:
        size = len(self._vocabulary)
        if size > len(self._known):
            self._entries = np.resize(self._entries, (2 * size, 4))
            self._known = np.resize(self._known, 2 * size)
        text = np.frombuffer(plain(self._vocabulary.packed(self._described)), np.uint8)
        while True:
            first = self._described
            count, read, self._used = describe(
                self._emissions,
                self._scratch,
                text,
                self._candidates,
                self._used,
                self._entries[first:],
                self._known[first:],
            )
            self._described += count
            if self._described == size:
                return
            text = text[read:]
            self._candidates = np.resize(
                self._candidates, (2 * len(self._candidates), CANDIDATE_SIZE)
            )
