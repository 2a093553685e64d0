"""Telling text that a model was trained on from text that is new to it.

A word that training saw once would be unknown, had its text been held out. So a file's uses of
such words say how many unknown words to expect of it, at its own level of difficulty (Good 1953).
New text has about as many unknown words as that, or more. Training text has none.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I64, Bools
from hmmcore.kernels.vocabulary import Vocabulary, pack, sorted_order
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import HIDDEN
from hmmcore.text.batch import Batch
from hmmcore.text.spelling.letters import keys_of

# A verdict takes this many different rare words, so that a short or repetitive text gets none.
_EVIDENCE = 20
# Above 0, because a corpus is often corrected a little after a model was trained on it.
_UNKNOWN_PER_RARE = 0.1
_MODELS_KEPT = 2


class Novelty(NamedTuple):
    """How new a text's words are to a model. Parts merge in any order.

    Attributes:
        unknown: words that training never saw.
        rare: words that training saw once, or as seldom as it saw any.
        witnesses: the smallest few hashes of the rare words.
    """

    unknown: int
    rare: int
    witnesses: tuple[int, ...]

    @staticmethod
    def of(model: Model, batch: Batch, scored: Bools, known: Bools) -> Novelty:
        """Of the batch's `scored` words."""
        words = Vocabulary()
        uses = np.bincount(words.intern(batch.data, batch.words[scored]))
        keys, rarest = keys_of(words.packed()).exact, _rarest_words(model)
        rare = rarest.take(rarest.searchsorted(keys), mode="clip") == keys
        return Novelty(
            int(np.count_nonzero(scored & ~known)),
            int(uses[rare].sum()),
            tuple(np.sort(keys[rare])[:_EVIDENCE].tolist()),
        )

    @staticmethod
    def merge(parts: Iterable[Novelty]) -> Novelty:
        unknown, rare, witnesses = zip(Novelty(0, 0, ()), *parts, strict=True)
        smallest = sorted(set().union(*witnesses))[:_EVIDENCE]
        return Novelty(sum(unknown), sum(rare), tuple(smallest))

    @property
    def is_training_text(self) -> bool:
        return len(self.witnesses) == _EVIDENCE and self.unknown <= _UNKNOWN_PER_RARE * self.rare


def training_files(files: Mapping[str, Novelty]) -> list[str]:
    """The files that were evidently trained on, in name order.

    Files with no unknown word that are too short to judge alone are judged together, unless the
    other short files show that this is what short files of new text are like.
    """
    found = [name for name, each in files.items() if each.is_training_text]
    short = {name: each for name, each in files.items() if len(each.witnesses) < _EVIDENCE}
    if Novelty.merge(short.values()).is_training_text:
        found += [name for name, each in short.items() if not each.unknown]
    return sorted(found)


@functools.lru_cache(maxsize=_MODELS_KEPT)
def _rarest_words(model: Model) -> I64:
    """The sorted hashes of the words that training saw least often.

    A model discards many words' counts, but lists its words by falling frequency and then by
    spelling. So the rarest are those after the last place where the spelling starts over.
    """
    words = model.lexicon.words.replace(pack([HIDDEN]), b"")
    falls = np.flatnonzero(np.diff(np.argsort(sorted_order(words))) < 0)
    return np.sort(keys_of(words).exact[falls.max(initial=-1) + 1 :])
