import numba
import numpy as np
import pytest

from hmmcore.decoding import emissions
from hmmcore.hashing import mixed
from hmmcore.vocabulary import pack
from hmmcore.words.spelling import keys_of, spell


@pytest.fixture(scope="session")
def sample_sentences(sample):
    lines = (sample / "train.pos").read_text(encoding="utf-8").splitlines()
    return [[tuple(pair.rsplit("/", 1)) for pair in line.split()] for line in lines]


@numba.njit
def _fill_shares(tables, scratch, text):
    emissions.tag_shares(tables, spell(text, 0, scratch.letters), scratch)


class Reference:
    """A path's score by the formulas of docs/model.md, term by term from the stored arrays."""

    def __init__(self, model):
        self.model = model
        self.states = len(model.tags) + 1

    def row(self, table, key, width):
        logs = np.zeros(width)
        for number in np.flatnonzero(table.keys == key):
            cells = table.bonuses.owners() == number
            logs[table.bonuses.columns[cells]] = table.bonuses.values[cells]
            logs += table.leftover[number]
        return logs

    def bigram(self, previous):
        prior = np.log(self.model.tag_counts / self.model.tag_counts.sum())
        return prior + self.row(self.model.bigrams, previous, self.states)

    def trigram(self, first, second):
        key = first * self.states + second
        return self.bigram(second) + self.row(self.model.trigrams, key, self.states)

    def shares(self, word):
        tables = emissions.Emissions.of(self.model, np.zeros(len(self.model.neighbours.keys)))
        scratch = emissions.Scratch.new(self.states - 1)
        _fill_shares(tables, scratch, np.frombuffer(pack([word.encode()]), np.uint8))
        return scratch.shares[: self.states - 1].astype(float)

    def candidates(self, word):
        shares = self.shares(word)
        return np.flatnonzero(shares >= emissions.MIN_SHARE * shares.max())

    def score(self, words, tags):
        edge = self.states - 1
        path = [edge, edge, *tags, edge]
        total = sum(self.trigram(*path[i : i + 2])[path[i + 2]] for i in range(len(path) - 2))
        prior = self.model.tag_counts[:-1] / self.model.tag_counts[:-1].sum()
        keys = keys_of(pack(word.encode() for word in words))
        for i, (word, tag) in enumerate(zip(words, tags, strict=True)):
            total += np.log(self.shares(word)[tag] / prior[tag])
            for key in mixed(np.array([keys.folded[i], keys.word_class[i]]), np.array([tag, tag])):
                row = self.row(self.model.neighbours, key, 2 * self.states)
                leftover = self.model.neighbours.leftover[self.model.neighbours.keys == key].sum()
                total += row[path[i + 1]] + row[self.states + path[i + 3]] - leftover
        return total


@pytest.fixture(scope="session")
def reference():
    return Reference
