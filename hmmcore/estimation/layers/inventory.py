"""From counted analyses to the bundles that a model can give, and those that each word had."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.analyses import Analyses, keys_of_analyses
from hmmcore.kernels.compiled import I32, I64, U8
from hmmcore.kernels.vocabulary import Vocabulary, distinct, pack, packed_spans
from hmmcore.model.parts.layers import ANY, LANES, LONGEST, MOST_BUNDLES, MOST_ITEMS, Bundles
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.forms import plain
from hmmcore.text.tagset import BLANK, LAYERS, Layer

#: A tag's number, then a value for each of BUNDLED, or "" for ANY.
_Bundle = tuple[int, str, str, str]
_TYPO = "Typo=Yes"


class Inventory(NamedTuple):
    """The analyses that have a tag, less the misspellings that were seen once.

    Attributes:
        layers: those of which the corpus has some value.
        table: with no weights.
        keys, counts, words, bundles, cells: (analyses,), each one's key and count, and its place in
            the lexicon, in the table's bundles and in its `seen`.
        lemmas: (analyses, 2), spans in `data`.
    """

    layers: tuple[Layer, ...]
    table: Bundles
    keys: I64
    counts: I64
    words: I64
    bundles: I64
    cells: I64
    data: bytes
    lemmas: I32


def inventory_of(analyses: Analyses, words: bytes, tags: Sequence[str]) -> Inventory:
    data, fields = analyses.fields()
    # One slip says nothing of the same word in clean text.
    features, chosen = distinct(data, fields[:, 2 + LAYERS.index("feats")].copy())
    slips = np.array([*(_TYPO in each.split("|") for each in features), False])[chosen]
    tagged = (fields[:, 1, 1] > fields[:, 1, 0]) & ~(slips & (analyses.counts == 1))
    fields, counts = fields[tagged], analyses.counts[tagged]
    # Composing may make a lemma three times as long.
    fields[np.diff(fields[:, -1]).ravel() > LONGEST // 3, -1] = 0
    given = np.count_nonzero(fields[:, 2:, 1] > fields[:, 2:, 0], axis=0).tolist()
    lexicon = Vocabulary(len(words) // 4 + 1)
    lexicon.intern_packed(words)
    rows = lexicon.intern_packed(plain(packed_spans(data, fields[:, 0]))).astype(np.int64)

    names, ids = zip(*(distinct(data, fields[:, n].copy()) for n in range(1, 5)), strict=True)
    kinds, places = np.unique(np.stack(ids, axis=1), axis=0, return_inverse=True)
    numbers = {tag: number for number, tag in enumerate(tags)}
    spelt = [[*each, "" if has else BLANK] for each, has in zip(names[1:], given, strict=False)]
    seen: list[_Bundle] = [
        (numbers[names[0][tag]], spelt[0][upos], spelt[1][xpos], spelt[2][feats])
        for tag, upos, xpos, feats in kinds.tolist()
    ]
    table, numbered = _table(seen, np.bincount(places, counts).tolist(), len(tags))
    bundles = numbered[places]
    keys, cells = np.unique(rows << 16 | bundles, return_inverse=True)
    totals = np.bincount(cells, counts).astype(np.float32)
    return Inventory(
        tuple(layer for layer, has in zip(LAYERS, given, strict=True) if has),
        table._replace(seen=Rows.of(len(lexicon), keys >> 16, keys & 0xFFFF, totals)),
        keys_of_analyses(analyses.records)[tagged],
        counts,
        rows,
        bundles,
        cells,
        data,
        fields[:, -1].copy(),
    )


def _table(seen: list[_Bundle], counts: list[float], tags: int) -> tuple[Bundles, I64]:
    """With the number of each bundle that was seen. The rarest of very many lose their values."""
    ranked = sorted(zip(seen, counts, strict=True), key=lambda each: (-each[1], each[0]))
    common = dict(ranked[: MOST_BUNDLES // 2 - tags])
    whole = _completed(common, tags)
    order = sorted(whole, key=lambda bundle: (bundle[0], -whole[bundle], bundle))
    lanes = _lanes(order, [whole[bundle] for bundle in order])
    seen = [bundle if bundle in common else (bundle[0], "", "", "") for bundle in seen]
    order += sorted(set(seen) - whole.keys())
    names = [BLANK, *sorted({value for _, *values in order for value in values} - {"", BLANK})]
    numbers = {name: number for number, name in enumerate(names)} | {"": ANY}
    table = Bundles(
        pack(name.encode() for name in names),
        np.array([bundle[0] for bundle in order], np.uint16),
        np.array([[numbers[value] for value in bundle[1:]] for bundle in order], np.int32),
        lanes,
        Rows.empty(np.empty(0, np.float32)),
        np.zeros(1 + LANES, np.int8),
        np.zeros(tags, np.uint8),
    )
    places = {bundle: number for number, bundle in enumerate(order)}
    return table, np.array([places[bundle] for bundle in seen], np.int64)


def _completed(ranked: dict[_Bundle, float], tags: int) -> dict[_Bundle, float]:
    """The bundles with no gap, and enough others that every value and every tag is in one.

    The gaps of those are filled with their tag's commonest values.
    """
    usual: dict[tuple[int, int], str] = {}
    for tag, *values in ranked:
        for layer, value in enumerate(values):
            if value:
                usual.setdefault((tag, layer), value)
    whole: dict[_Bundle, float] = {}
    covered: set[_Bundle] = set()
    bare: list[_Bundle] = [(tag, "", "", "") for tag in range(tags)]
    for bundle in sorted([*ranked, *bare], key=lambda bundle: bundle.count("")):
        if bundle not in covered:
            tag, *values = bundle
            upos, xpos, feats = (v or usual.get((tag, n), BLANK) for n, v in enumerate(values))
            whole[tag, upos, xpos, feats] = ranked.get(bundle, 0)
            covered.update(
                (tag, u, x, f) for u in (upos, "") for x in (xpos, "") for f in (feats, "")
            )
    return whole


def _lanes(bundles: list[_Bundle], counts: list[float]) -> U8:
    """The commonest items get one each. They go by tag and name, so that rivals are neighbours."""
    lists = [
        [
            (layer, item)
            for layer, value in enumerate(values)
            for item in value.split("|")
            if item != BLANK
        ]
        for _, *values in bundles
    ]
    uses: collections.Counter[tuple[int, str]] = collections.Counter()
    tags: dict[tuple[int, str], collections.Counter[int]] = collections.defaultdict(
        collections.Counter
    )
    for (tag, *_), items, count in zip(bundles, lists, counts, strict=True):
        for item in items:
            uses[item] += int(count)
            tags[item][tag] += 1
    common = [(tags[item].most_common(1)[0][0], item) for item, _ in uses.most_common(LANES - 1)]
    numbers = {item: lane for lane, (_, item) in enumerate(sorted(common), 1)}
    lanes = np.zeros((len(bundles), MOST_ITEMS), np.uint8)
    for row, items in zip(lanes, lists, strict=True):
        found = sorted({numbers[item] for item in items if item in numbers})[:MOST_ITEMS]
        row[: len(found)] = found
    return lanes
