"""`Bundles` ready to be looked up, and the score of one by the lanes of its items."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import F32, I8, I16, I32, I64, U8, U16, inlined, kernel
from hmmcore.kernels.hashing import both
from hmmcore.kernels.intrinsics import address_of, item, lowest_bit, prefetch, put, sum_sixteens
from hmmcore.kernels.vocabulary import spans_of
from hmmcore.model.features import Relatives
from hmmcore.model.parts.layers import LANES, MOST_ITEMS, Bundles
from hmmcore.model.parts.tagging import BLOCK

NO_BUNDLE = -1


class Words(NamedTuple):
    """The lexicon. `finder` finds a word by `Spelling.exact`, and `spans` places it in `text`."""

    text: U8
    spans: I32
    finder: I64
    relatives: Relatives

    @classmethod
    def of(cls, packed: bytes, finder: I64, relatives: Relatives) -> Words:
        return cls(as_array(packed), spans_of(packed), finder, relatives)


class Chooser(NamedTuple):
    """The fields that `Bundles` does not describe are:

    Attributes:
        starts, seen, counts: word w has the cells from `starts[w]`, each with a bundle and a count.
        usual: (words + 1,), each one's commonest bundle, or NO_BUNDLE. The last is for ABSENT.
        firsts: (tags + 1,), each one's first bundle.
        widths, tag_blocks: (tags,), the most items in one of its bundles, and a bit for each block
            of lanes that they use.
        blocks: (bundles that can be chosen, blocks), a bit for each of its lanes.
        biases: likewise, the weight of `bias_of` each.
    """

    words: Words
    starts: I64
    seen: U16
    counts: F32
    usual: I32
    tags: U16
    values: I32
    firsts: I64
    widths: I64
    tag_blocks: I64
    lanes: U8
    blocks: U16
    weights: I8
    margins: U8
    biases: I8

    @classmethod
    def of(cls, bundles: Bundles, words: Words) -> Chooser:
        _, tags, values, lanes, seen, weights, margins = bundles
        usual, order = (
            np.full(len(seen.sizes) + 1, NO_BUNDLE, np.int32),
            seen.values.argsort(kind="stable"),
        )
        usual[seen.owners()[order]] = seen.columns[order]
        firsts = tags[: len(lanes)].searchsorted(np.arange(int(tags.max()) + 2))
        widths = np.maximum.reduceat(np.count_nonzero(lanes, axis=1), firsts[:-1])
        has = np.zeros((len(lanes), LANES), bool)
        np.put_along_axis(has, lanes, lanes > 0, axis=1)
        blocks = np.packbits(has, axis=1, bitorder="little").view(np.uint16)
        used = np.logical_or.reduceat(blocks, firsts[:-1]) @ (1 << np.arange(LANES // BLOCK))
        biases = np.empty(len(lanes), np.int8)
        _look_up_biases(weights, biases)
        cells = seen.starts(), seen.columns, seen.values
        return cls(
            words,
            *cells,
            usual,
            tags,
            values,
            firsts,
            widths,
            used,
            lanes,
            blocks,
            weights,
            margins,
            biases,
        )


@inlined
def slot_of(feature: int, weights: I8 | F32) -> int:
    """Where a feature's lanes start."""
    return feature * 0x2545F4914F6CDD1D >> 32 & len(weights) - LANES - 1


@inlined
def bias_of(bundle: int) -> int:
    """The feature that a bundle has for any word."""
    return both(0, bundle)


@kernel
def _look_up_biases(weights: I8, biases: I8) -> None:
    for bundle in range(len(biases)):
        biases[bundle] = weights[slot_of(bias_of(bundle), weights)]


@inlined
def differing_blocks(chooser: Chooser, bundles: I32) -> int:
    """A bit for each block of lanes in which these bundles differ. The others cannot matter."""
    found = 0
    for block in range(LANES // BLOCK):
        first, differs = chooser.blocks[bundles[0], block], 0
        for bundle in bundles:
            differs |= item(chooser.blocks, bundle * (LANES // BLOCK) + block) ^ first
        found |= (differs != 0) << block
    return found


@inlined
def sum_lanes(weights: I8, features: I64, count: int, blocks: int, sums: I16) -> None:
    """Of the first `count` features, which are used up."""
    first = BLOCK * lowest_bit(blocks | 1 << LANES // BLOCK - 1)
    for at in range(count):
        put(features, at, slot_of(item(features, at), weights))
        prefetch(address_of(weights, item(features, at) + first))
    while blocks:
        first = BLOCK * lowest_bit(blocks)
        sum_sixteens(sums, first, weights, features, count)
        blocks &= blocks - 1
    sums[0] = 0


@inlined
def score_of(chooser: Chooser, bundle: int, tag: int, sums: I16) -> int:
    score = 0
    for at in range(bundle * MOST_ITEMS, bundle * MOST_ITEMS + item(chooser.widths, tag)):
        score += item(sums, item(chooser.lanes, at))
    return score


@inlined
def fits(values: I32, seen: int, bundle: int) -> bool:
    """Whether a bundle has every value of another that is not ANY."""
    agrees = True
    for layer in range(values.shape[1]):
        agrees &= (values[seen, layer] < 0) | (values[seen, layer] == values[bundle, layer])
    return agrees
