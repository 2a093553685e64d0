"""Fitting `Lemmas` on the rare words, and keeping the lemmas that the result gets wrong."""

from typing import NamedTuple

import numpy as np

from hmmcore.estimation.layers.edits import affixes_of, edit_between, reaches_of, rules_of
from hmmcore.estimation.layers.inventory import Inventory
from hmmcore.estimation.layers.ranking import Examples, Recipe, fit_ranking, keep_if_open
from hmmcore.kernels.arrays import as_array, largest
from hmmcore.kernels.compiled import I32, I64, U8, Bools, inlined, kernel
from hmmcore.kernels.hashing import hash_bytes
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import (
    Vocabulary,
    pack,
    packed_spans,
    select,
    sorted_order,
    spans_of,
    unpack,
)
from hmmcore.layers.bundles.tables import Chooser, Words
from hmmcore.layers.lemmas.finding import lemmas_of
from hmmcore.layers.lemmas.rules import (
    CASE_SHIFT,
    FEATURES,
    LAST_TAG,
    MOST_EDITS,
    TAGS_SHIFT,
    Lemmatizer,
    Room,
    describe_edit,
    list_edits,
)
from hmmcore.layers.lemmas.writing import append_lemma, describe_casings, read_letters
from hmmcore.model.parts.layers import IRREGULAR, LONGEST, MOST_ITEMS, NO_LEMMA, REGULAR, Lemmas
from hmmcore.text.spelling.forms import counted, is_dotless, small
from hmmcore.text.spelling.letters import MAX_LETTERS, keys_of, spell

_FOLDS = 10
_RECIPE = Recipe(
    most_slots=1 << 17, rate=0.2, loose_rate=0.0, caution=0.1, epochs=5, least_weight=0.05
)
# Examples are the words seen at most this often with a bundle.
_RARE, _MOST_EXAMPLES = 4, 50_000
_MOST_KNOWN = 300_000


class _Known(NamedTuple):
    """For each pair of a word and a bundle, its lemma's row of `hashes`, tag, case and count."""

    hashes: I32
    rows: I64
    tags: I64
    cases: I64
    counts: I64

    def of_some(self, pairs: Bools) -> tuple[I32, I32]:
        """`Lemmas.known` and `Lemmas.facts`."""
        rows, tags, cases, counts = (each[pairs] for each in self[1:])
        facts, order = np.zeros(len(self.hashes), np.int64), np.argsort(counts, kind="stable")
        facts[rows[order]] = cases[order] + 1 << CASE_SHIFT
        np.bitwise_or.at(facts, rows, 1 << TAGS_SHIFT + tags.clip(max=LAST_TAG))
        forms = np.bincount(rows, minlength=len(facts))
        kept = largest(np.bincount(rows, counts, len(facts)), _MOST_KNOWN) & (forms > 0)
        return self.hashes[kept], (facts | forms.clip(max=3))[kept].astype(np.int32)


def fit_lemmas(inventory: Inventory, words: Words) -> Lemmas:
    table, (cells, lemmas) = inventory.table, _commonest(inventory)
    forms = packed_spans(words.text.tobytes(), words.spans[table.seen.owners()[cells]])
    bundles, counts = table.seen.columns[cells].astype(np.int32), table.seen.values[cells]
    dotless = is_dotless(forms)
    lowered = small(lemmas, dotless)
    hashes, tags = keys_of(lowered).folded, table.tags[bundles].astype(np.int64)
    distinct, rows = np.unique(hashes.astype(np.int32), return_inverse=True)
    known = _Known(distinct, rows, tags, keys_of(lemmas).case, counts.astype(np.int64))

    keys, short = keys_of(forms), np.diff(spans_of(forms)).ravel() <= MAX_LETTERS
    rare = np.flatnonzero(short & (counts <= max(_RARE, counts.min(initial=np.inf))))
    rare = rare[np.argsort(keys.exact[rare], kind="stable")[:_MOST_EXAMPLES]]
    texts = (unpack(next(select(each, [rare]))) for each in (small(forms, dotless), lowered))
    edits = [
        edit_between(word.decode(), lemma.decode()) for word, lemma in zip(*texts, strict=True)
    ]
    affixes, states = (
        affixes_of(filter(None, edits)),
        np.full(len(table.seen.columns), NO_LEMMA, np.int32),
    )
    states[cells] = REGULAR
    reaches = reaches_of(edits, bundles[rare], table.tags)

    def made_of(pairs: Bools) -> Lemmas:
        own = (
            edit for edit, kept in zip(edits, pairs[rare].tolist(), strict=True) if edit and kept
        )
        spelt = pack(affix.encode() for affix in affixes)
        rules, facts = rules_of(own, affixes), known.of_some(pairs)
        return Lemmas(spelt, *rules, reaches, *facts, table.weights, dotless, states, b"")

    # Each fold is read with the rules and the lemmas of the others, as a new word will be.
    folds, parts, exact = (keys.folded >> 32) % _FOLDS, [], keys_of(lemmas).exact
    for fold in range(_FOLDS):
        some = rare[folds[rare] == fold]
        examples = Examples.room_for(2 * len(some), 0, (MOST_EDITS + 3) * len(some), FEATURES)
        gold = _Gold(
            as_array(next(select(forms, [some]))),
            tags[some],
            bundles[some],
            hashes[some],
            exact[some],
        )
        lemmatizer, out = Lemmatizer.of(made_of(folds != fold)), np.empty(4 * LONGEST, np.uint8)
        parts.append(examples.first(_ask(lemmatizer, Room.new(), gold, out, examples)))
    weights = fit_ranking(parts, np.zeros((1, MOST_ITEMS), np.uint8), _RECIPE).weights
    regular = made_of(np.ones(len(cells), bool))._replace(weights=weights)
    found = lemmas_of(Lemmatizer.of(regular), Chooser.of(table, words), Room.new(), forms, bundles)

    wrong, irregular = np.flatnonzero(keys_of(found).exact != exact), Vocabulary()
    states[cells[wrong]] = IRREGULAR + irregular.intern_packed(next(select(lemmas, [wrong])))
    return regular._replace(cells=states, irregular=irregular.packed())


def _commonest(inventory: Inventory) -> tuple[I64, bytes]:
    """The cells that have a lemma, and the commonest of each, packed. Ties go by spelling."""
    sizes = np.diff(inventory.lemmas).ravel()
    given, vocabulary = sizes > 0, Vocabulary()
    numbers = vocabulary.intern_packed(
        counted(packed_spans(inventory.data, inventory.lemmas[given]))
    )
    order = sorted_order(vocabulary.packed())
    pairs, places = np.unique(
        inventory.cells[given] << 32 | order.argsort()[numbers], return_inverse=True
    )
    pairs = pairs[np.lexsort((-np.bincount(places, inventory.counts[given]), pairs >> 32))]
    cells, firsts = np.unique(pairs >> 32, return_index=True)
    return cells, next(select(vocabulary.packed(), [order[pairs[firsts] & 0xFFFFFFFF]]))


class _Gold(NamedTuple):
    """Packed words, each with its tag and bundle, and its lemma's `Spelling.folded` and `exact`."""

    text: U8
    tags: I64
    bundles: I32
    folded: I64
    exact: I64


@inlined
def _add_candidate(room: Room, number: int, right: bool, examples: Examples, count: int) -> None:
    row = examples.starts[count, 1] + number
    examples.right[row] = right
    for column in range(FEATURES):
        examples.own[row, column] = room.features[number, column]


@kernel
def _ask(lemmatizer: Lemmatizer, room: Room, gold: _Gold, out: U8, examples: Examples) -> int:
    """Each word gives an example of edits, and one of the right edit's casings."""
    at = count = 0
    for number in range(len(gold.tags)):
        word, tag, bundle = (
            spell(gold.text, at, room.letters),
            gold.tags[number],
            item(gold.bundles, number),
        )
        at, right = word.end + 1, -1
        edits = (
            list_edits(lemmatizer, word, bundle, room)
            if read_letters(lemmatizer, gold.text, word, room)
            else 0
        )
        for edit in range(edits):
            describe_edit(word, tag, bundle, room, edit)
            right = edit if room.results[edit] == gold.folded[number] else right
            _add_candidate(room, edit, right == edit, examples, count)
        if right >= 0:
            count = keep_if_open(examples, count, 0, edits)
            casings = describe_casings(word, tag, bundle, room, right)
            for casing in range(casings):
                size = append_lemma(lemmatizer, word.length, room, right, casing, out, 0)
                _add_candidate(
                    room, casing, hash_bytes(out, 0, size) == gold.exact[number], examples, count
                )
            count = keep_if_open(examples, count, 0, casings)
    return count
