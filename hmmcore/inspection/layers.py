"""A word's other layers: those that it was seen with, and those that it would get."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.vocabulary import pack, unpack
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.lists import batch_of
from hmmcore.text.spelling.forms import plain
from hmmcore.text.tagset import ALL, Layer


class Analysed(NamedTuple):
    """`times` is how often training saw it. With 0, it is what the word alone would get."""

    tag: str
    times: int
    values: dict[Layer, str]


def analyses_of(tagger: Tagger, word: str, tags: Iterable[str]) -> list[Analysed]:
    """The commonest first, and then one for each other of these tags."""
    model, layers = tagger.model, tagger.model.layers_among(ALL)
    if not layers:
        return []
    annotator, words, found = tagger.annotator, unpack(model.lexicon.words), []
    if (spelled := plain(pack([word.encode()]))[:-1]) in words:
        chooser, row = annotator.chooser, words.index(spelled)
        cells = slice(*chooser.starts[row : row + 2])
        bundles = chooser.seen[cells].astype(np.int32)
        values = {
            layer: each.tolist() for layer, each in annotator.values_of(bundles, layers).items()
        }
        if "lemma" in layers:
            lemmas = annotator.lemmas_of(pack([spelled] * len(bundles)), bundles)
            values["lemma"] = [lemma.decode() for lemma in unpack(lemmas)]
        for n in np.argsort(-chooser.counts[cells], kind="stable").tolist():
            tag, count = model.tags[chooser.tags[bundles[n]]], int(chooser.counts[cells][n])
            found.append(Analysed(tag, count, {layer: values[layer][n] for layer in layers}))
    for tag in [tag for tag in tags if all(each.tag != tag for each in found)]:
        alone = annotator.annotate(
            batch_of([[word]]), np.array([model.tags.index(tag)], "u2"), layers
        )
        found.append(Analysed(tag, 0, {layer: each.tolist()[0] for layer, each in alone.items()}))
    return found
