"""Remembers the candidates of the words that one thread has met, within a bound."""

from collections.abc import Callable

import numpy as np

from hmmcore.decoding.scores.lattice import (
    CANDIDATE_SIZE,
    CODE,
    ENTRY_SIZE,
    TAG,
    Lattice,
)
from hmmcore.decoding.words.allowed import Allowed
from hmmcore.decoding.words.candidates import describe
from hmmcore.decoding.words.caseless import Twins, pair_twins, use_twins
from hmmcore.decoding.words.emissions import Emissions
from hmmcore.decoding.words.group import Group
from hmmcore.kernels.arrays import as_array, with_room
from hmmcore.kernels.compiled import I32
from hmmcore.kernels.vocabulary import END, Vocabulary, packed_spans
from hmmcore.text.batch import Batch
from hmmcore.text.spelling.letters import LONG

# Each is a little below a size that its arrays grow to, so one more batch seldom doubles them.
_MAX_WORDS = 240_000
_MAX_TEXT = 3_800_000
_MAX_CANDIDATES = 950_000
_FIRST_WORDS = 1 << 16
_NONE_FIXED = np.empty(0, np.int32)


class WordCache:
    """`plain` is the model's `as_looked_up`."""

    def __init__(
        self,
        emissions: Emissions,
        twins: Twins | None,
        allowed: Allowed,
        plain: Callable[[bytes], bytes],
    ) -> None:
        self._emissions, self._twins, self._allowed, self._plain = emissions, twins, allowed, plain
        self._group = Group.new(
            len(emissions.scoring.log_priors), emissions.scoring.most_candidates
        )
        self._entries = np.empty((_FIRST_WORDS, ENTRY_SIZE), np.int32)
        self._candidates = np.zeros((4 * _FIRST_WORDS, CANDIDATE_SIZE), np.int32)
        self._candidates[0, TAG], self._candidates[0, CODE] = (
            len(emissions.scoring.log_priors),
            LONG,
        )
        self._vocabulary = Vocabulary(_FIRST_WORDS)
        self._described, self._used, self._full, self._busy = 0, 1, False, False

    def lattice(self, batch: Batch, fixed: I32 | None = None) -> Lattice:
        """The lattice of these sentences, good until the next call.

        `fixed` has for each word the one tag that it must take, or -1.
        """
        if self._full or self._busy:
            self._vocabulary.clear()
            self._described, self._used, self._full = 0, 1, False
        self._busy = True  # It stays so after Ctrl-C, which may leave entries half made.
        words = self._vocabulary.intern(batch.data, batch.words)
        if len(self._vocabulary) > self._described:
            self._remember(self._emissions, self._plain(self._vocabulary.packed(self._described)))
        if self._twins:
            missing = np.empty(len(words), np.int32)
            if count := use_twins(self._entries, words, batch.sentences, missing):
                self._add_twins(self._twins, batch, words, missing[:count])
        if fixed is not None:
            # These get entries past the remembered ones, which the next new words overwrite.
            places = np.flatnonzero(fixed >= 0)
            spellings = self._plain(packed_spans(batch.data, batch.words[places]))
            self._describe(self._emissions, spellings, fixed[places].astype(np.int32))
            words[places] = self._described + np.arange(len(places))
        self._busy = False
        return Lattice(self._candidates, self._entries, words, batch.sentences)

    def _add_twins(self, twins: Twins, batch: Batch, words: I32, places: I32) -> None:
        """For the words at these places. A byte that no word has makes each a new name."""
        spellings = packed_spans(batch.data, batch.words.take(places, axis=0))
        rows = self._vocabulary.intern_packed(spellings.replace(b"\xff", b"\xfe\xff"))
        self._remember(twins.emissions, twins.spelt(self._plain(spellings)))
        pair_twins(self._entries, words.take(places), rows)
        use_twins(self._entries, words, batch.sentences, places)

    def _remember(self, emissions: Emissions, packed: bytes) -> None:
        self._used = self._describe(emissions, packed, _NONE_FIXED)
        self._described = len(self._vocabulary)
        crowded = self._described > _MAX_WORDS or self._used > _MAX_CANDIDATES
        self._full = crowded or self._vocabulary.text_size > _MAX_TEXT

    def _describe(self, emissions: Emissions, packed: bytes, fixed: I32) -> int:
        """Fill the next entries from these words. Returns how many candidates there are."""
        done, used, text = self._described, self._used, as_array(packed)
        self._entries = with_room(self._entries, done + packed.count(END))
        while True:
            room = self._candidates, used, self._entries, done
            count, read, used = describe(emissions, self._allowed, self._group, text, fixed, *room)
            if read == len(text):
                return int(used)
            done, text, fixed = done + count, text[read:], fixed[count:]
            self._candidates = with_room(self._candidates, len(self._candidates) + 1)
