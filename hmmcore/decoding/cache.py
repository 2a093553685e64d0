"""Remembers the candidates of the words that one thread has met, within a bound."""

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I32
from hmmcore.decoding.emissions import Emissions, describe
from hmmcore.decoding.guess import Scratch
from hmmcore.decoding.lattice import CANDIDATE_SIZE, CODE, ENTRY_SIZE, TAG, Lattice
from hmmcore.vocabulary import Vocabulary
from hmmcore.words.spelling import LONG, plain

_MAX_WORDS = 400_000
_MAX_TEXT = 1 << 24
_MAX_CANDIDATES = 1_500_000
_FIRST_WORDS = 1 << 16


def _doubled(table: I32, used: int) -> I32:
    larger = np.empty((2 * len(table), table.shape[1]), np.int32)
    larger[:used] = table[:used]
    return larger


class WordCache:
    def __init__(self, emissions: Emissions) -> None:
        self._emissions = emissions
        self._scratch = Scratch.new(len(emissions.log_priors))
        self._entries = np.empty((_FIRST_WORDS, ENTRY_SIZE), np.int32)
        self._candidates = np.zeros((4 * _FIRST_WORDS, CANDIDATE_SIZE), np.int32)
        self._candidates[0, TAG], self._candidates[0, CODE] = len(emissions.log_priors), LONG
        self._forget()

    def lattice(self, batch: Batch) -> Lattice:
        """The lattice of these sentences, good until the next call."""
        if self._full:
            self._forget()
        words = self._vocabulary.intern(batch.data, batch.words)
        if len(self._vocabulary) > self._described:
            self._describe_new_words()
        return Lattice(self._candidates, self._entries, words, batch.sentences)

    def _forget(self) -> None:
        self._vocabulary = Vocabulary(_FIRST_WORDS)
        self._described, self._used, self._full = 0, 1, False

    def _describe_new_words(self) -> None:
        size = len(self._vocabulary)
        while size > len(self._entries):
            self._entries = _doubled(self._entries, self._described)
        text = np.frombuffer(plain(self._vocabulary.packed(self._described)), np.uint8)
        while True:
            entries = self._entries[self._described :]
            count, read, self._used = describe(
                self._emissions, self._scratch, text, self._candidates, self._used, entries
            )
            self._described += count
            if self._described == size:
                break
            text = text[read:]
            self._candidates = _doubled(self._candidates, self._used)
        self._full = (
            size > _MAX_WORDS
            or self._used > _MAX_CANDIDATES
            or self._vocabulary.text_size > _MAX_TEXT
        )
