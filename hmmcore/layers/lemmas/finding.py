"""The lemmas of words with their bundles."""

import numpy as np

from hmmcore.kernels.arrays import append, as_array
from hmmcore.kernels.compiled import I8, I32, I64, U8, fixed_types, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, find
from hmmcore.kernels.intrinsics import item
from hmmcore.kernels.vocabulary import END
from hmmcore.layers.bundles.tables import Chooser, slot_of
from hmmcore.layers.lemmas.rules import Lemmatizer, Room, describe_edit, list_edits
from hmmcore.layers.lemmas.writing import append_lemma, describe_casings, read_letters
from hmmcore.model.features import other_casing
from hmmcore.model.parts.layers import IRREGULAR, LONGEST, NO_LEMMA
from hmmcore.text.spelling.letters import MAX_LETTERS, Spelling, spell


def lemmas_of(
    lemmatizer: Lemmatizer, chooser: Chooser, room: Room, words: bytes, bundles: I32
) -> bytes:
    """From plain words to their lemmas, both packed. None is empty."""
    out = np.empty(len(words) + len(bundles) * (2 * LONGEST + 4 * MAX_LETTERS), np.uint8)
    return out[: _write(lemmatizer, chooser, room, as_array(words), bundles, out)].tobytes()


@inlined
def _nearest_cell(lemmatizer: Lemmatizer, chooser: Chooser, word: int, bundle: int) -> int:
    """Among the word's that have a lemma: that of the bundle, or else its tag's commonest."""
    best, most = ABSENT, 0.0
    for cell in range(chooser.starts[word], chooser.starts[word + 1]):
        seen = chooser.seen[cell]
        if chooser.tags[seen] == chooser.tags[bundle] and lemmatizer.cells[cell] != NO_LEMMA:
            if seen == bundle:
                return cell
            if chooser.counts[cell] > most:
                best, most = cell, chooser.counts[cell]
    return best


@inlined
def _borrowed(lemmatizer: Lemmatizer, chooser: Chooser, word: Spelling, bundle: int) -> int:
    """The irregular lemma of the word's other casing, unless only its capitals are odd. Or -1."""
    cell = _nearest_cell(lemmatizer, chooser, other_casing(word, chooser.words.relatives), bundle)
    stored: int = item(lemmatizer.cells, cell) - IRREGULAR if cell != ABSENT else -1
    return -1 if stored >= 0 and lemmatizer.folded[stored] == word.folded else stored


@inlined
def _best(weights: I8, features: I64, count: int) -> int:
    best, most = 0, -(1 << 62)
    for number in range(count if count > 1 else 0):
        score = 0
        for feature in features[number]:
            score += item(weights, slot_of(feature, weights))
        if score > most:
            best, most = number, score
    return best


@fixed_types
@kernel
def _write(
    lemmatizer: Lemmatizer, chooser: Chooser, room: Room, words: U8, bundles: I32, out: U8
) -> int:
    following = size = 0
    for number in range(len(bundles)):
        word, bundle = spell(words, following, room.letters), item(bundles, number)
        following, tag = word.end + 1, item(chooser.tags, bundle)
        cell = _nearest_cell(lemmatizer, chooser, find(chooser.words.finder, word.exact), bundle)
        stored = lemmatizer.cells[cell] - IRREGULAR if cell != ABSENT else -1
        if cell != ABSENT:
            bundle = item(chooser.seen, cell)
        else:
            stored = _borrowed(lemmatizer, chooser, word, bundle)
        if stored >= 0:
            start, end = item(lemmatizer.spans, 2 * stored), item(lemmatizer.spans, 2 * stored + 1)
            size = append(out, size, lemmatizer.irregular, start, end)
        elif read_letters(lemmatizer, words, word, room):
            count = list_edits(lemmatizer, word, bundle, room)
            for edit in range(count if count > 1 else 0):
                describe_edit(word, tag, bundle, room, edit)
            edit = _best(lemmatizer.weights, room.features, count)
            count = describe_casings(word, tag, bundle, room, edit)
            casing = _best(lemmatizer.weights, room.features, count)
            size = append_lemma(lemmatizer, word.length, room, edit, casing, out, size)
        else:
            size = append(out, size, words, word.start, word.end)
        out[size] = END
        size += 1
    return size
