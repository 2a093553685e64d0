"""Why a word gets its tags. The shares and scores come from the decoder's own functions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmcore.decoding.engine import Engine
from hmmcore.decoding.scores.lattice import EMISSION, INSIDE, OPENING, TAG, Lattice
from hmmcore.decoding.scores.sparse import SCALE
from hmmcore.decoding.words.emissions import Emissions, add_opening_shares, as_read, tag_shares
from hmmcore.inspection.parameters import whole_words
from hmmcore.kernels.compiled import F32, U8, kernel
from hmmcore.kernels.hashing import ABSENT, find
from hmmcore.kernels.vocabulary import pack, unpack
from hmmcore.model.guess import Scratch, guess_shares, hint_of
from hmmcore.model.model import Model
from hmmcore.model.rows import Rows
from hmmcore.text.lists import batch_of
from hmmcore.text.spelling.letters import ending_keys, spell

ByTag = dict[str, float]


class Reading(NamedTuple):
    """A word at one place in a sentence.

    Attributes:
        shares: P(tag | word), for the tags above 0.
        scores: the decoder's candidates, each with its log score before any neighbour is known.
    """

    shares: ByTag
    scores: ByTag


class Explanation(NamedTuple):
    """What a model makes of a word.

    Attributes:
        rank: its place in the lexicon by frequency, from 1, or None if training never saw it.
        own: its tag counts, if the model kept them.
        ending: its last letters, in the paper.
        ending_counted: whether the model has counts for that ending.
        stand_in: the guess or, in the paper, the counts of its ending or else of the rarest words.
        is_hinted: whether untagged text gave that guess.
        inside, opening: the result within a sentence, and as its first word.
    """

    rank: int | None
    own: ByTag
    ending: str | None
    ending_counted: bool
    stand_in: ByTag
    is_hinted: bool
    inside: Reading
    opening: Reading


@kernel
def _record_shares(
    emissions: Emissions, scratch: Scratch, text: U8, guess: F32, inside: F32, opening: F32
) -> bool:
    """Returns whether the word has a hint."""
    word = spell(text, 0, scratch.letters)
    word = as_read(emissions, text, word, find(emissions.finder, word.exact) != ABSENT, scratch)
    guess_shares(emissions.guesser, word, scratch)
    for tag in range(len(guess)):
        guess[tag] = scratch.shares[tag]
    tag_shares(emissions, text, word, scratch)
    for tag in range(len(inside)):
        inside[tag] = scratch.shares[tag]
    add_opening_shares(emissions, word, scratch)
    for tag in range(len(opening)):
        opening[tag] = scratch.shares[tag]
    return hint_of(emissions.guesser, word) != ABSENT


def explain(model: Model, word: str) -> Explanation:
    engine = Engine(replace(model, caseless=None))
    lattice, emissions = engine.lattice(batch_of([[word]])), engine.emissions
    spelled = unpack(model.as_looked_up(pack([word.encode()])))[0]
    packed = pack([spelled])
    guess, inside, opening = np.empty((3, len(model.tags)), np.float32)
    text = np.frombuffer(packed, np.uint8)
    is_hinted = _record_shares(
        emissions, Scratch.new(len(model.tags)), text, guess, inside, opening
    )

    words = unpack(model.lexicon.words)
    row = words.index(spelled) if spelled in words else None
    is_whole = row is not None and whole_words(model)[row]
    ending, counted, stand_in = None, False, _by_tag(model, guess / guess.sum())
    if model.endings is not None:
        length = model.endings.length
        (found,) = np.nonzero(model.endings.keys == ending_keys(packed, length))
        ending, counted = spelled.decode()[-length:], len(found) > 0
        ending_row = int(found[0]) if counted else len(model.endings.keys)
        stand_in = _counts(model, model.endings.counts, ending_row)
    return Explanation(
        None if row is None else row + 1,
        _counts(model, model.lexicon.counts, row) if row is not None and is_whole else {},
        ending,
        counted,
        stand_in,
        is_hinted,
        _reading(model, inside, lattice, INSIDE),
        _reading(model, opening, lattice, OPENING),
    )


def _reading(model: Model, shares: F32, lattice: Lattice, place: int) -> Reading:
    first, count = lattice.entries[lattice.words[0], place : place + 2]
    candidates = lattice.candidates[first : first + count].tolist()
    scores = {model.tags[each[TAG]]: each[EMISSION] / SCALE for each in candidates}
    return Reading(_by_tag(model, shares / shares.sum()), scores)


def _counts(model: Model, rows: Rows, row: int) -> ByTag:
    cells = slice(*rows.starts()[row : row + 2])
    counts = np.zeros(len(model.tags), np.float32)
    counts[rows.columns[cells]] = rows.values[cells]
    return _by_tag(model, counts)


def _by_tag(model: Model, values: F32) -> ByTag:
    return {tag: value for tag, value in zip(model.tags, values.tolist(), strict=True) if value}
