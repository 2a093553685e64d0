"""Finding the sentences of one text in another, whatever their formats, tags and case."""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I64
from hmmcore.kernels.hashing import mixed
from hmmcore.kernels.vocabulary import Vocabulary
from hmmcore.text.batch import Batch
from hmmcore.text.spelling.forms import plain
from hmmcore.text.spelling.letters import keys_of

# Any two texts share short sentences. Of those with 8 words, the splits of one treebank share up
# to 0.5%, which are forms and signatures.
_LONG, _SHORTEST_LONG = 8, 4
_SHARE_BY_CHANCE, _SENTENCES_BY_CHANCE = 0.01, 2


class Sentences(NamedTuple):
    """A text's different long sentences.

    Attributes:
        hashes: (sentences,), rising. A sentence's number is its position here.
    """

    hashes: I64

    @classmethod
    def of(cls, batches: Iterable[Batch]) -> Sentences:
        hashes, lengths = map(np.concatenate, zip(*map(_hashed, batches), strict=True))
        least = np.clip(np.median(lengths), _SHORTEST_LONG, _LONG)
        return cls(np.unique(hashes[lengths >= least]))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.hashes.astype("<i8").tobytes()).hexdigest()[:32]

    def found_in(self, batch: Batch) -> tuple[list[int], int]:
        """The numbers of those that the batch has, and how many of its words they make up."""
        hashes, lengths = _hashed(batch)
        numbers = self.hashes.searchsorted(hashes)
        found = numbers < self.hashes.searchsorted(hashes, "right")
        return numbers[found].tolist(), int(lengths[found].sum())

    def beyond_chance(self, numbers: Collection[int]) -> bool:
        """Whether an independent text would hardly have so many of them."""
        few = min(_SENTENCES_BY_CHANCE, len(self.hashes) // 2)
        return len(numbers) > max(few, _SHARE_BY_CHANCE * len(self.hashes))


def _hashed(batch: Batch) -> tuple[I64, I64]:
    """Each sentence's hash and length."""
    vocabulary = Vocabulary(batch.word_count // 4 + 1)
    words = vocabulary.intern(batch.data, batch.words)
    lengths = np.diff(batch.sentences).astype(np.int64)
    places = np.arange(len(words)) - np.repeat(batch.sentences[:-1], lengths)
    terms = mixed(keys_of(plain(vocabulary.packed())).folded[words], places)
    return np.diff(np.append(0, np.cumsum(terms))[batch.sentences]), lengths
