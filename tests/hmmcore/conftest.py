import functools

import numba
import numpy as np
import pytest

from hmmcore import Tagger
from hmmcore.decoding.words import emissions
from hmmcore.kernels.arrays import key_of
from hmmcore.kernels.vocabulary import pack
from hmmcore.model.guess import Scratch, guess_shares
from hmmcore.text.spelling.letters import CASE_SHIFT, LONG, keys_of, spell


@pytest.fixture(scope="session")
def sample_sentences(sample):
    lines = (sample / "train.pos").read_text(encoding="utf-8").splitlines()
    return [[tuple(pair.rsplit("/", 1)) for pair in line.split()] for line in lines]


@numba.njit
def _fill_shares(tables, scratch, text, opening):
    word = spell(text, 0, scratch.letters)
    guess_shares(tables.guesser, word, scratch)
    emissions.tag_shares(tables, text, word, scratch)
    if opening:
        emissions.add_opening_shares(tables, word, scratch)


class Reference:
    """A path's score by the formulas of docs/model.md, term by term from the stored arrays."""

    def __init__(self, model):
        self.model = model
        self.states = len(model.tags) + 1
        self._emissions = Tagger(model)._engine.emissions
        self._folded = keys_of(model.lexicon.words).folded.tolist()

    def row(self, table, *key):
        """The row's bonuses, wide enough for two sides, and its leftover."""
        bonuses = np.zeros(2 * self.states)
        found = table.keys == key_of(*key)
        cells = found[table.bonuses.owners()]
        bonuses[table.bonuses.columns[cells]] = table.bonuses.values[cells]
        return bonuses, table.leftover[found].sum()

    def log_ratios(self, table, *key):
        bonuses, leftover = self.row(table, *key)
        return bonuses[: self.states] + leftover

    def bigram(self, previous):
        prior = np.log(self.model.tag_counts / self.model.tag_counts.sum())
        return prior + self.log_ratios(self.model.transitions.bigrams, previous)

    def trigram(self, first, second):
        return self.bigram(second) + self.log_ratios(self.model.transitions.trigrams, first, second)

    def shares(self, word, opening=False):
        scratch = Scratch.new(self.states - 1)
        text = np.frombuffer(pack([word.encode()]), np.uint8)
        _fill_shares(self._emissions, scratch, text, opening)
        return scratch.shares[: self.states - 1].astype(float)

    def candidates(self, words):
        shares = [self.shares(word, position == 0) for position, word in enumerate(words)]
        return [np.flatnonzero(each >= 0.01 * each.max()) for each in shares]

    def scorer(self, words):
        """A function from the tags of these words to the path's score."""
        edge, context, trigrams = (
            self.states - 1,
            self.model.context,
            self.model.transitions.trigrams,
        )
        prior = self.model.tag_counts[:-1] / self.model.tag_counts[:-1].sum()
        keys = keys_of(pack(word.encode() for word in words))
        shares = [self.shares(word, position == 0) for position, word in enumerate(words)]
        codes = [*keys.code, LONG]

        @functools.cache
        def transition(first, second, third):
            refinement = trigrams.weight * self.log_ratios(trigrams, first, second)
            return (self.bigram(second) + refinement)[third]

        @functools.cache
        def emission(i, before, tag, after, beyond):
            total = np.log(shares[i][tag] / prior[tag] ** 0.9)
            word = self._folded.index(keys.folded[i]) if keys.folded[i] in self._folded else -1
            for table, owner in [
                (context.classes, keys.case[i] << CASE_SHIFT),
                (context.classes, keys.word_class[i]),
                (context.neighbours, word),
            ]:
                bonuses, leftover = self.row(table, owner, tag)
                total += table.weight * (bonuses[before] + bonuses[self.states + after] + leftover)
            for table, given, column in [
                (context.between, before, after),
                (context.leading, after, beyond),
                (context.pairs, codes[i + 1], after),
            ]:
                total += table.weight * self.log_ratios(table, word, tag, given)[column]
            return total

        def score(tags):
            path = [edge, edge, *tags, edge, edge]
            total = sum(transition(*path[i : i + 3]) for i in range(len(words) + 1))
            return total + sum(emission(i, *path[i + 1 : i + 5]) for i in range(len(words)))

        return score


@pytest.fixture(scope="session")
def reference():
    return Reference
