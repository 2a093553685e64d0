"""How many numbers a model has learnt."""

import numpy as np

from hmmcore.kernels.compiled import Bools
from hmmcore.model.model import Model
from hmmcore.model.parts.layers import IRREGULAR
from hmmcore.model.rows import Backoff


def whole_words(model: Model) -> Bools:
    """(words,), which words of the lexicon have counts of their own."""
    sizes, count = model.lexicon.counts.sizes, model.settings.whole_words
    if model.endings is not None and isinstance(count, int):
        return np.arange(len(sizes)) < count
    return sizes > 0


def tag_list_entries(model: Model) -> int:
    """The word and tag pairs that strategies A and B keep only to rule other tags out."""
    return int(model.lexicon.counts.sizes[~whole_words(model)].sum())


def parameters_of(model: Model) -> dict[str, int]:
    """The counts and weights by kind, without the kinds that the model lacks."""
    context = model.context
    kinds = {
        "tags": len(model.tag_counts),
        "tag bigrams": _size(model.transitions.bigrams),
        "tag trigrams": _size(model.transitions.trigrams),
        "whole words' tags": len(model.lexicon.counts.values) - tag_list_entries(model),
        "endings' tags": len(model.endings.counts.values) if model.endings else 0,
        "guess weights": np.count_nonzero(model.guess.weights.values) if model.guess else 0,
        "hints' tags": len(model.guess.hints.drops.values) if model.guess else 0,
        "word classes' contexts": _size(context.classes),
        "words' contexts": sum(map(_size, (context.neighbours, context.between, context.leading))),
        "word pairs": _size(context.pairs),
    }
    if model.layering:
        _, bundles, lemmas = model.layering
        kinds["words' bundles"] = len(bundles.seen.values)
        kinds["bundle weights"] = np.count_nonzero(bundles.weights)
        if lemmas:
            kinds["lemma rules and weights"] = len(lemmas.rules) + np.count_nonzero(lemmas.weights)
            kinds["irregular lemmas"] = np.count_nonzero(lemmas.cells >= IRREGULAR)
    return {kind: int(count) for kind, count in kinds.items() if count}


def _size(table: Backoff) -> int:
    return len(table.bonuses.values) + int(np.count_nonzero(table.leftover))
