"""The parts that give a tagged word its other layers. docs/layers.md has the method."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I8, I32, I64, U8, U16
from hmmcore.kernels.vocabulary import spans_of
from hmmcore.model.rows import Rows, count_words, require, require_between
from hmmcore.text.tagset import BUNDLED, LAYERS, Layer

#: Each item of a bundle, such as `Case=Gen`, has a lane of the weights. Lane 0 is for none.
LANES = 256
MOST_ITEMS = 16
MOST_BUNDLES = 60_000
#: In bytes, for a lemma or an affix that is stored.
LONGEST = 600
#: The unit of weights.
STEP = 1 / 16
#: A value that the corpus did not give.
ANY = -1
#: What `Lemmas.cells` holds, unless it is IRREGULAR plus a lemma's number.
REGULAR, NO_LEMMA, IRREGULAR = range(3)


def _check_weights(weights: I8) -> None:
    require(weights, np.int8, (1 << max(len(weights) - LANES - 1, 0).bit_length()) + LANES)


class Bundles(NamedTuple):
    """A bundle is a tag with a value for each of BUNDLED.

    Those that can be chosen come first, by tag and then by falling frequency. Those after them
    have ANY for a value, and only stand for what a word was seen with.

    Attributes:
        names: the packed values.
        tags: (bundles,)
        values: (bundles, BUNDLED), positions in `names`.
        lanes: (those that can be chosen, MOST_ITEMS)
        seen: the lexicon's words × bundles, how often they went together.
        weights: by a feature's hash, modulo a power of two, plus a lane.
        margins: (tags,), how far behind a bundle may be, by the word alone, for its sentence to
            make up for it.
    """

    names: bytes
    tags: U16
    values: I32
    lanes: U8
    seen: Rows
    weights: I8
    margins: U8

    def check(self, words: int, tags: int) -> None:
        count, chosen = len(self.tags), len(self.lanes)
        require(self.tags, np.uint16, count)
        require(self.values, np.int32, count, len(BUNDLED))
        require(self.lanes, np.uint8, min(chosen, count), MOST_ITEMS)
        require_between(0, self.tags, tags - 1)
        require_between(ANY, self.values, count_words(self.names) - 1)
        require_between(0, self.values[:chosen], 2**31)
        steps = np.diff(self.tags[:chosen].astype(int), prepend=-1, append=tags)
        if steps[0] != 1 or steps[-1] != 1 or not np.isin(steps, (0, 1)).all():
            raise ValueError("a tag has no bundle, or they are out of order")
        require(self.margins, np.uint8, tags)
        self.seen.check_counts(words, count)
        _check_weights(self.weights)


class Lemmas(NamedTuple):
    """Rules that edit a word's two ends, and the lemmas that they would get wrong.

    Attributes:
        affixes: packed, in small letters. The first is empty.
        keys: (rules,), what each is found by. Equal ones stand together.
        rules: (rules, 4), the affix that is cut from the head, those that are added there and at
            the tail, and how well the rule is attested.
        reaches: (bundles,), the longest tail that is worth cutting from a word of each.
        known, facts: (lemmas,), the corpus's lemmas by a hash, and what is known of each.
        weights: by a feature's hash.
        dotless: whether a small `I` is `ı`.
        cells: for each cell of `Bundles.seen`, REGULAR, NO_LEMMA, or which of `irregular` it has.
        irregular: packed.
    """

    affixes: bytes
    keys: I64
    rules: I32
    reaches: U8
    known: I32
    facts: I32
    weights: I8
    dotless: bool
    cells: I32
    irregular: bytes

    def check(self, bundles: int, cells: int) -> None:
        require(self.reaches, np.uint8, bundles)
        require(self.keys, np.int64, len(self.keys))
        require(self.rules, np.int32, len(self.keys), 4)
        require_between(0, self.rules[:, :3], count_words(self.affixes) - 1)
        require_between(1, count_words(self.affixes), 2**31)
        require(self.known, np.int32, len(self.known))
        require(self.facts, np.int32, len(self.known))
        require_between(0, np.diff(spans_of(self.affixes + self.irregular)), LONGEST)
        _check_weights(self.weights)
        require(self.cells, np.int32, cells)
        require_between(0, self.cells, IRREGULAR + count_words(self.irregular) - 1)


class Layers(NamedTuple):
    """What a model gives beside the tag.

    Attributes:
        names: the layers that it has. The values of any other are all `_`.
    """

    names: tuple[Layer, ...]
    bundles: Bundles
    lemmas: Lemmas | None

    def check(self, words: int, tags: int) -> None:
        if not set(self.names) <= set(LAYERS) or ("lemma" in self.names) == (self.lemmas is None):
            raise ValueError("its layers are not those that it names")
        self.bundles.check(words, tags)
        if self.lemmas is not None:
            self.lemmas.check(len(self.bundles.tags), len(self.bundles.seen.columns))
