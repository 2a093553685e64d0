"""From a word's spelling to its candidate tags and their scores."""

from typing import NamedTuple

import numpy as np

from hmmcore.compiled import F32, I32, I64, U8, U16, Bools, inlined, kernel
from hmmcore.decoding.sparse import SCALE, scores_of
from hmmcore.decoding.viterbi import CLASS_ROW, EMISSION, MAX_CANDIDATES, TAG, WORD_ROW
from hmmcore.hashing import ABSENT, find, index_of, mix, mixed
from hmmcore.model import BLOCK, WEIGHT_STEP, Model
from hmmcore.words.features import MAX_FEATURES, Relatives, feature_key, features_of
from hmmcore.words.spelling import Letters, Spelling, class_of, keys_of, spell

# The guess counts for this many occurrences of the word.
GUESS_WEIGHT = 0.7
# A tag below this share of the word's best one is not a candidate.
MIN_SHARE = 0.01


class Matrix(NamedTuple):
    """`Rows` with an index to them."""

    finder: I64
    starts: I64
    columns: U16
    values: np.ndarray


class Emissions(NamedTuple):
    """What is known about words, ready to be looked up.

    Attributes:
        words: each word's tag counts, by `Spelling.exact`.
        guess: each feature's weights.
        log_priors: (tags,)
        row_finder: finds the row of `rows` for a word or a class, with a tag.
        rows: (rows + 1, 2), the base and leftover of its neighbour scores. The last is for ABSENT.
    """

    words: Matrix
    relatives: Relatives
    guess: Matrix
    log_priors: F32
    row_finder: I64
    rows: I32

    @classmethod
    def of(cls, model: Model, neighbour_bases: I32) -> "Emissions":
        keys = keys_of(model.lexicon.words)
        counts, weights = model.lexicon.counts, model.guess.weights
        features = model.guess.features.astype(np.int64)
        rows = np.zeros((len(neighbour_bases) + 1, 2), np.int32)
        rows[:-1, 0], rows[:-1, 1] = neighbour_bases, scores_of(model.neighbours.leftover)
        return cls(
            Matrix(index_of(keys.exact), counts.starts(), counts.columns, counts.values),
            Relatives.of(keys, model.lexicon.usual),
            Matrix(index_of(mixed(0 * features, features)), weights.starts(), *weights[1:]),
            np.log(model.tag_counts[:-1] / model.tag_counts[:-1].sum()).astype(np.float32),
            index_of(model.neighbours.keys),
            rows,
        )


class Scratch(NamedTuple):
    """Room to work on one word. `sums` and `shares` have an item for each tag, in whole blocks."""

    letters: Letters
    features: I64
    sums: I32
    shares: F32

    @classmethod
    def new(cls, tags: int) -> "Scratch":
        room = -(-tags // BLOCK) * BLOCK
        features = np.empty(MAX_FEATURES, np.int64)
        return cls(Letters.new(), features, np.empty(room, np.int32), np.empty(room, np.float32))


@inlined
def guess_shares(emissions: Emissions, word: Spelling, scratch: Scratch) -> None:
    """Set `scratch.shares` to P(tag | spelling)."""
    guess, sums, shares = emissions.guess, scratch.sums, scratch.shares
    tags = len(emissions.log_priors)
    for tag in range(len(sums)):
        sums[tag] = 0
    for number in range(features_of(word, scratch.letters, emissions.relatives, scratch.features)):
        feature = find(guess.finder, feature_key(scratch.features[number]))
        if feature != ABSENT:
            for cell in range(guess.starts[feature], guess.starts[feature + 1]):
                for lane in range(BLOCK):
                    sums[guess.columns[cell] * BLOCK + lane] += guess.values[cell, lane]
    best = sums[0]
    for tag in range(tags):
        best = max(best, sums[tag])
    total = np.float32(0)
    for tag in range(tags):
        shares[tag] = np.exp(np.float32((sums[tag] - best) * WEIGHT_STEP))
        total += shares[tag]
    for tag in range(tags):
        shares[tag] /= total


@inlined
def tag_shares(emissions: Emissions, word: Spelling, scratch: Scratch) -> bool:
    """Set `scratch.shares` to P(tag | word). Returns whether training saw the word."""
    guess_shares(emissions, word, scratch)
    words, shares = emissions.words, scratch.shares
    number = find(words.finder, word.exact)
    if number == ABSENT:
        return False
    total = GUESS_WEIGHT
    for cell in range(words.starts[number], words.starts[number + 1]):
        shares[words.columns[cell]] += words.values[cell] / GUESS_WEIGHT
        total += words.values[cell]
    for tag in range(len(emissions.log_priors)):
        shares[tag] *= GUESS_WEIGHT / total
    return True


@inlined
def _floor(shares: F32, tags: int) -> float:
    """A share that at most MAX_CANDIDATES tags are above, ties aside."""
    best = shares[0]
    for tag in range(tags):
        best = max(best, shares[tag])
    floor: float = MIN_SHARE * best
    while tags > MAX_CANDIDATES and floor * 1.25 < best:
        above = 0
        for tag in range(tags):
            above += shares[tag] >= floor
        if above <= MAX_CANDIDATES:
            break
        floor *= 1.25
    return floor


@inlined
def _write_candidates(emissions: Emissions, word: Spelling, scratch: Scratch, out: I32) -> int:
    tags = len(emissions.log_priors)
    floor = _floor(scratch.shares, tags)
    word_class = class_of(word, scratch.letters)
    count = 0
    for tag in range(tags):
        if scratch.shares[tag] >= floor and count < MAX_CANDIDATES:
            own = find(emissions.row_finder, mix(word.folded, tag))
            shared = find(emissions.row_finder, mix(word_class, tag))
            log_ratio = np.log(scratch.shares[tag]) - emissions.log_priors[tag]
            leftover = emissions.rows[own, 1] + emissions.rows[shared, 1]
            out[count, TAG] = tag
            out[count, EMISSION] = np.rint(log_ratio * SCALE) + leftover
            out[count, WORD_ROW] = emissions.rows[own, 0]
            out[count, CLASS_ROW] = emissions.rows[shared, 0]
            count += 1
    return count


@kernel
def describe(
    emissions: Emissions,
    scratch: Scratch,
    text: U8,
    candidates: I32,
    used: int,
    choices: I32,
    known: Bools,
) -> tuple[int, int, int]:
    """Append the candidates of packed words while there is room, and fill their `choices`.

    Returns how many words and bytes were read, and how many candidates there now are.
    """
    number = at = 0
    while at < len(text) and used + MAX_CANDIDATES <= len(candidates):
        word = spell(text, at, scratch.letters)
        known[number] = tag_shares(emissions, word, scratch)
        count = _write_candidates(emissions, word, scratch, candidates[used:])
        choices[number, 0], choices[number, 1] = used, count
        used += count
        number += 1
        at = word.end + 1
    return number, at, used
