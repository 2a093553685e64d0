"""From what was counted of the other layers to their part of a model."""

from collections.abc import Sequence

from hmmcore.counts.counts import Counts
from hmmcore.estimation.layers.fit_bundles import fit_bundles
from hmmcore.estimation.layers.fit_lemmas import fit_lemmas
from hmmcore.estimation.layers.inventory import inventory_of
from hmmcore.kernels.hashing import index_of
from hmmcore.layers.bundles.tables import Words
from hmmcore.model.features import Relatives
from hmmcore.model.parts.layers import Layers
from hmmcore.model.parts.tagging import Lexicon
from hmmcore.text.spelling.letters import keys_of


def fit_layers(counts: Counts, lexicon: Lexicon, tags: Sequence[str]) -> Layers | None:
    """`tags` are in the model's order."""
    if not counts.analyses.records:
        return None
    inventory = inventory_of(counts.analyses, lexicon.words, tags)
    if not inventory.layers:
        return None
    keys = keys_of(lexicon.words)
    words = Words.of(lexicon.words, index_of(keys.exact), Relatives.of(lexicon, keys))
    lemmas = fit_lemmas(inventory, words) if "lemma" in inventory.layers else None
    bundled = inventory.layers != ("lemma",)
    bundles = fit_bundles(counts.sample, inventory, words) if bundled else inventory.table
    return Layers(inventory.layers, bundles, lemmas)
