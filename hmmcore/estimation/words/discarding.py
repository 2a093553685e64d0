"""Which words have earned counts of their own: those that the guess gets wrong (Neufeld)."""

import numpy as np

from hmmcore.estimation.words.guessing.fit_guess import examples_of, fit_guess
from hmmcore.estimation.words.guessing.fit_hints import Known, fit_hints
from hmmcore.estimation.words.guessing.vectors import Vectors
from hmmcore.kernels.arrays import largest
from hmmcore.kernels.compiled import F64, I64, Bools
from hmmcore.model.features import Relatives
from hmmcore.model.guess import Guesser, guesses_of
from hmmcore.model.parts.tagging import Guess, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.text.spelling.letters import Keys

LEAST_INFORMATION = 0.05
CONTEXT_SHARE = 0.05


def guess_and_information(
    lexicon: Lexicon, keys: Keys, totals: I64, tags: int, vectors: Vectors | None
) -> tuple[Guess, F64]:
    relatives = Relatives.of(lexicon, keys)
    examples = examples_of(lexicon, relatives, keys, totals)
    guess = fit_guess(examples, lexicon, keys, totals, tags)
    guesser = Guesser.of(guess, relatives, tags)
    if vectors:
        guess = guess._replace(hints=fit_hints(vectors, Known(lexicon, keys, examples, guesser)))
        guesser = Guesser.of(
            guess._replace(hints=guess.hints._replace(weight=1.0)), relatives, tags
        )
    return guess, word_information(lexicon, guesser, totals)


def word_information(lexicon: Lexicon, guesser: Guesser, totals: I64) -> F64:
    """How much each word's counts raise the log likelihood of its own tags over the guess alone."""
    counts = lexicon.counts
    guessed = guesses_of(guesser, lexicon.words, counts.starts(), counts.columns)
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
