"""Whether a word's other layers are right, as Universal Dependencies' scorer compares them."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.vocabulary import distinct
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded, Strings
from hmmcore.text.tagset import BLANK, LAYERS, Layer

# The features that count, among those that are written as Universal Dependencies writes them.
_UNIVERSAL = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person "  # noqa: SIM905
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
#: Words by their file, a layer, whether the gold value is other than `_`, and whether it was given.
Tallies = Mapping[tuple[str, str, bool, bool], int]


class LayerScore(NamedTuple):
    words: int
    correct: int

    @property
    def accuracy(self) -> float:
        return self.correct / self.words


def comparable(layer: str, values: Strings) -> NDArray[np.object_]:
    """Each word's value, or "" for a gap."""
    names, chosen = distinct(*values)
    if layer == "feats":
        names = ["|".join(sorted(filter(_counts, name.split("|")))) or BLANK for name in names]
    return np.array([*names, BLANK if layer == "feats" else ""], object)[chosen]


def _counts(item: str) -> bool:
    name, equals, _ = item.partition("=")
    return name in _UNIVERSAL or not (equals and name[:1].isupper())


def shared_layers(tagger: Tagger, gold: Batch) -> tuple[Layer, ...]:
    return tuple(layer for layer in tagger.model.layers_among("all") if layer in gold.layers)


def tally_layers(tagger: Tagger, gold: Batch, decoded: Decoded) -> Tallies:
    tallies: Counter[tuple[str, str, bool, bool]] = Counter()
    for layer, found in tagger.with_layers(
        gold, decoded, shared_layers(tagger, gold)
    ).layers.items():
        wanted = comparable(layer, Strings(gold.data, gold.layers[layer]))
        kinds = (2 * (wanted != BLANK) + (wanted == comparable(layer, found)))[wanted != ""]
        for kind, words in enumerate(np.bincount(kinds).tolist()):
            tallies[gold.source or "", layer, kind > 1, kind % 2 == 1] = words
    return +tallies


def layer_scores(tallies: Tallies) -> dict[str, LayerScore]:
    """A file whose FEATS are all `_` has no such layer."""
    given = {(source, layer) for source, layer, has_value, _ in tallies if has_value}
    words, correct = Counter[str](), Counter[str]()
    for (source, layer, _, right), count in tallies.items():
        if (source, layer) in given:
            words[layer] += count
            correct[layer] += count * right
    return {layer: LayerScore(words[layer], correct[layer]) for layer in LAYERS if words[layer]}
