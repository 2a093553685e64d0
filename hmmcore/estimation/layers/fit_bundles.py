"""Fitting the weights of `Bundles` on the sample, by putting to it the questions of new text."""

from itertools import pairwise

import numpy as np

from hmmcore.counts.sampling.records import keys_of_records
from hmmcore.counts.sampling.sample import Sample
from hmmcore.estimation.layers.inventory import Inventory
from hmmcore.estimation.layers.ranking import Examples, Recipe, fit_ranking, keep_if_open
from hmmcore.kernels.compiled import I32, I64, kernel
from hmmcore.kernels.intrinsics import item
from hmmcore.layers.bundles.context import Sentence, context_features
from hmmcore.layers.bundles.tables import NO_BUNDLE, Chooser, Words, bias_of, fits
from hmmcore.layers.bundles.words import (
    EVIDENCE,
    MOST_FEATURES,
    USUAL,
    Scratch,
    favour_the_seen,
    list_candidates,
    word_features,
)
from hmmcore.model.parts.layers import STEP, Bundles
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import spell

_FOLDS = 10
_RECIPE = Recipe(
    start=favour_the_seen,
    most_slots=1 << 20,
    rate=0.2,
    epochs=6,
    least_weight=0.08,
    caution=0.3,
    loose_rate=0.08,
)
# Each fold gives at most this many, which bounds the time for any number of bundles.
_MOST_CANDIDATES = 600_000
# A tag's margin keeps the right bundle for this share of the sample's words, with some to spare.
_KEPT, _SPARE_MARGIN = 0.995, 1.5


def fit_bundles(sample: Sample, inventory: Inventory, words: Words) -> Bundles:
    """Each fold is read with the counts of the rest. Otherwise no word would ever be new."""
    table, (keys, sentences) = inventory.table, keys_of_records(sample.records)
    order = np.lexsort((inventory.cells, inventory.keys))
    analyses = order[inventory.keys[order].searchsorted(keys).clip(max=len(order) - 1)]
    tagged = inventory.keys[analyses] == keys
    analyses, sentences = analyses[tagged], np.append(0, np.cumsum(tagged))[sentences]
    places = words.spans[inventory.words[analyses], 0]
    gold = inventory.bundles[analyses].astype(np.int32)
    parts = []
    for first, last in pairwise(np.linspace(0, len(sentences) - 1, _FOLDS + 1).astype(int)):
        fold = slice(sentences[first], sentences[last])
        seen, count = table.seen, fold.stop - fold.start
        rest = seen.values - np.bincount(
            inventory.cells[analyses[fold]], minlength=len(seen.values)
        )
        cells = seen.owners()[rest > 0], seen.columns[rest > 0], rest[rest > 0].astype(np.float32)
        chooser = Chooser.of(table._replace(seen=Rows.of(len(seen.sizes), *cells)), words)
        room = _MOST_CANDIDATES + len(table.lanes)
        examples = Examples.room_for(count, count * MOST_FEATURES, room, EVIDENCE + 1)
        profiles = np.full((count + 1, USUAL + 1), NO_BUNDLE, np.int32)
        whole = Sentence(profiles, np.arange(1, count + 1, dtype=np.int32), gold[fold].copy(), 0, 0)
        text = places[fold], gold[fold], sentences[first : last + 1] - fold.start
        parts.append(examples.first(_ask(chooser, Scratch.new(chooser), *text, whole, examples)))
    weights, rows, deficits = fit_ranking(parts, table.lanes, _RECIPE)
    margins = table.margins.copy()
    for tag in np.unique(tags := table.tags[rows]):
        margin = np.quantile(deficits[tags == tag], _KEPT) + _SPARE_MARGIN
        margins[tag] = min(margin / STEP, 255)
    return table._replace(weights=weights, margins=margins)


@kernel
def _ask(
    chooser: Chooser,
    scratch: Scratch,
    places: I32,
    gold: I32,
    sentences: I64,
    whole: Sentence,
    examples: Examples,
) -> int:
    """Returns how many examples there are. `places` has where each word is in the lexicon."""
    profiles, rows, bundles, _, _ = whole
    count = 0
    for number in range(len(sentences) - 1):
        sentence = Sentence(profiles, rows, bundles, sentences[number], sentences[number + 1])
        size = sentence.end - sentence.start
        # A first round fills in the profiles, which the words before them read in the second.
        for step in range(2 * size):
            at = sentence.start + step % size
            word, tag = (
                spell(chooser.words.text, item(places, at), scratch.letters),
                item(chooser.tags, gold[at]),
            )
            seen, candidates = list_candidates(chooser, word, tag, scratch, profiles[at + 1])
            if gold[at] >= len(chooser.lanes):
                bundles[at] = profiles[at + 1, USUAL]
            first = examples.starts[count, 1]
            if step < size or candidates == 1 or first + candidates > len(examples.right):
                continue
            for place in range(candidates):
                bundle = examples.rows[first + place] = scratch.candidates[place]
                examples.right[first + place] = fits(chooser.values, gold[at], bundle)
                for column in range(EVIDENCE):
                    examples.own[first + place, column] = scratch.evidence[min(place, seen), column]
                examples.own[first + place, EVIDENCE] = bias_of(item(scratch.candidates, place))
            out = examples.features[examples.starts[count, 0] :]
            features = word_features(chooser, word, tag, scratch.letters, out)
            examples.starts[count, 2] = features
            features += context_features(chooser, sentence, at, out[features:])
            count = keep_if_open(examples, count, features, candidates)
    return count
