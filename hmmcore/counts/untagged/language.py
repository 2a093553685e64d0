"""Telling whether untagged text is in the language of some other text, by its commonest words."""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.surroundings import Surroundings
from hmmcore.kernels.arrays import largest
from hmmcore.kernels.compiled import F64, I64
from hmmcore.kernels.hashing import positions
from hmmcore.text.spelling.letters import keys_of

COMMON_WORDS = 100
#: Texts of one language share over 0.55 of those words' use, and of two languages under 0.25.
LEAST_IN_COMMON = 0.3
#: Fewer frames than this say too little.
FEWEST_FRAMES = 500


class Language(NamedTuple):
    """The hashes of a text's commonest words, and each one's share of all its frames."""

    folded: I64
    shares: F64

    @classmethod
    def of(cls, found: Surroundings) -> Language:
        frequencies = found.frequencies()
        common = largest(frequencies, COMMON_WORDS * (len(found.keys) >= FEWEST_FRAMES))
        return cls(keys_of(found.words).folded[common], frequencies[common] / frequencies.sum())

    def in_common(self, found: Surroundings) -> float:
        """How much of those shares another text has too. It is 1 if either is too short to tell."""
        if not len(self.folded) or len(found.keys) < FEWEST_FRAMES:
            return 1.0
        frequencies = found.frequencies()
        theirs = np.append(frequencies, 0)[positions(keys_of(found.words).folded, self.folded)]
        return float(np.minimum(self.shares, theirs / frequencies.sum()).sum() / self.shares.sum())
