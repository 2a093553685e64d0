"""Which words have earned counts of their own: those that the guess gets wrong (Neufeld)."""

import numpy as np

from hmmcore.estimation.words.fit_guess import fit_guess
from hmmcore.kernels.arrays import largest
from hmmcore.kernels.compiled import F32, F64, I64, U8, U16, Bools, kernel
from hmmcore.model.features import Relatives
from hmmcore.model.guess import Guesser, Scratch, guess_shares
from hmmcore.model.parts.tagging import Guess, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import Keys, spell

LEAST_INFORMATION = 0.05
CONTEXT_SHARE = 0.05


@kernel
def _guess_own_tags(
    guesser: Guesser, scratch: Scratch, text: U8, starts: I64, tags: U16, out: F32
) -> None:
    at = 0
    for number in range(len(starts) - 1):
        word = spell(text, at, scratch.letters)
        guess_shares(guesser, word, scratch)
        for cell in range(starts[number], starts[number + 1]):
            out[cell] = scratch.shares[tags[cell]]
        at = word.end + 1


def guess_and_information(
    lexicon: Lexicon, keys: Keys, totals: I64, tags: int
) -> tuple[Guess, F64]:
    relatives = Relatives.of(lexicon, keys)
    guess = fit_guess(lexicon, relatives, keys, totals, tags)
    return guess, word_information(lexicon, Guesser.of(guess, relatives, tags), totals)


def word_information(lexicon: Lexicon, guesser: Guesser, totals: I64) -> F64:
    """How much each word's counts raise the log likelihood of its own tags over the guess alone."""
    counts = lexicon.counts
    guessed = np.empty(len(counts.values), np.float32)
    text = np.frombuffer(lexicon.words, np.uint8)
    scratch = Scratch.new(guesser.tags)
    _guess_own_tags(guesser, scratch, text, counts.starts(), counts.columns, guessed)
    owners = counts.owners()
    ratios = (counts.values / (guessed + 1e-12) + 1) / (totals[owners] + 1)
    return np.bincount(owners, counts.values * np.log(ratios)).astype(np.float64)


def choose_words(own: F64, context: F64, count: int | str | None) -> tuple[Bools, Bools]:
    """Which words keep their tag counts, and which their contexts, from the information in each."""
    everything = np.ones(len(own), bool)
    if isinstance(count, int):
        chosen = largest(own + CONTEXT_SHARE * context, count)
        return chosen, chosen
    return (everything if count == "all" else own >= LEAST_INFORMATION), everything


def with_counts_of(lexicon: Lexicon, chosen: Bools) -> Lexicon:
    counts = lexicon.counts
    cells = chosen[counts.owners()]
    return lexicon._replace(
        counts=Rows(counts.sizes * chosen, counts.columns[cells], counts.values[cells])
    )
