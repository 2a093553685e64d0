"""Remembers the candidates of the words that one thread has met, within a bound."""

import numpy as np

from hmmcore.decoding.scores.lattice import CANDIDATE_SIZE, CODE, ENTRY_SIZE, TAG, Lattice
from hmmcore.decoding.words.allowed import Allowed
from hmmcore.decoding.words.candidates import describe
from hmmcore.decoding.words.emissions import Emissions
from hmmcore.kernels.compiled import I32
from hmmcore.kernels.vocabulary import Vocabulary, pack
from hmmcore.model.guess import Scratch
from hmmcore.text.batch import Batch
from hmmcore.text.spelling import LONG, plain

# Each is a little below a size that its arrays grow to, so one more batch seldom doubles them.
_MAX_WORDS = 240_000
_MAX_TEXT = 3_800_000
_MAX_CANDIDATES = 950_000
_FIRST_WORDS = 1 << 16
_NONE_FIXED = np.empty(0, np.int32)


def _doubled(table: I32, used: int) -> I32:
    larger = np.empty((2 * len(table), table.shape[1]), np.int32)
    larger[:used] = table[:used]
    return larger


class WordCache:
    def __init__(self, emissions: Emissions, allowed: Allowed) -> None:
        self._tables = emissions, allowed, Scratch.new(len(emissions.scoring.log_priors))
        self._entries = np.empty((_FIRST_WORDS, ENTRY_SIZE), np.int32)
        self._candidates = np.zeros((4 * _FIRST_WORDS, CANDIDATE_SIZE), np.int32)
        self._candidates[0, TAG], self._candidates[0, CODE] = (
            len(emissions.scoring.log_priors),
            LONG,
        )
        self._vocabulary = Vocabulary(_FIRST_WORDS)
        self._described, self._used, self._full = 0, 1, False

    def lattice(self, batch: Batch, fixed: I32 | None = None) -> Lattice:
        """The lattice of these sentences, good until the next call.

        `fixed` has for each word the one tag that it must take, or -1.
        """
        if self._full:
            self._vocabulary.clear()
            self._described, self._used, self._full = 0, 1, False
        vocabulary = self._vocabulary
        words = vocabulary.intern(batch.data, batch.words)
        size = len(vocabulary)
        if size > self._described:
            self._used = self._describe(vocabulary.packed(self._described), _NONE_FIXED, size)
            self._described = size
            crowded = size > _MAX_WORDS or self._used > _MAX_CANDIDATES
            self._full = crowded or vocabulary.text_size > _MAX_TEXT
        if fixed is not None:
            # These get entries past the remembered ones, which the next new words overwrite.
            places = np.flatnonzero(fixed >= 0)
            spellings = pack(batch.data[start:end] for start, end in batch.words[places].tolist())
            self._describe(spellings, fixed[places].astype(np.int32), size + len(places))
            words[places] = size + np.arange(len(places))
        return Lattice(self._candidates, self._entries, words, batch.sentences)

    def _describe(self, packed: bytes, fixed: I32, size: int) -> int:
        """Fill the entries up to `size` from these words. Returns how many candidates there are."""
        done, used = self._described, self._used
        while size > len(self._entries):
            self._entries = _doubled(self._entries, done)
        text = np.frombuffer(plain(packed), np.uint8)
        while True:
            count, read, used = describe(
                *self._tables, text, fixed, self._candidates, used, self._entries[done:]
            )
            done += count
            if done == size:
                return int(used)
            text, fixed = text[read:], fixed[count:]
            self._candidates = _doubled(self._candidates, used)
