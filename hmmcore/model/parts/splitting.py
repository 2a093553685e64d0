"""The parts that split raw text."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I8, I32, I64, U8, U16
from hmmcore.model.rows import count_words, require, require_between

#: Marks a word of an expansion that its token does not spell out.
LITERAL = 1 << 20


class Classifier(NamedTuple):
    """Weights that may overrule a proposed yes or no.

    Attributes:
        situations: those in which they are asked. In any other the proposal stands.
        weights: by a feature's hash, modulo their number, which is a power of two.
        trust: the weight of the proposal.
    """

    situations: U16
    weights: I8
    trust: int

    @classmethod
    def empty(cls) -> Classifier:
        return cls(np.empty(0, np.uint16), np.zeros(1, np.int8), 1)

    def check(self) -> None:
        require(self.situations, np.uint16, len(self.situations))
        require(self.weights, np.int8, 1 << max(len(self.weights) - 1, 0).bit_length())
        require_between(1, self.trust, 1000)


class Expansions(NamedTuple):
    """The rules that make several words of one token, and the tokens that each may suit.

    A rule reads a token as a head, a host and a tail. `n't` is a tail, and in `do` for `de o` the
    head is `d`. An entry is for one token, or it is *open*, for any with that head and tail.

    Attributes:
        keys, rules: (entries,), its `affix_key` and its rule.
        shares: (entries,), from 1 to 6 as the token more often had that rule, or 0 if it is open.
        margins: (rules, 2), the characters in the head and in the tail.
        sizes: (rules,), how many words each gives.
        words: (all rules' words, 2), where one starts and ends among the token's characters, with
            -1 for the token's end, -2 for one before that and so on. Or LITERAL and its number.
        literals: packed, in small letters.
    """

    keys: I64
    rules: I32
    shares: U8
    margins: I32
    sizes: U16
    words: I32
    literals: bytes

    @classmethod
    def empty(cls) -> Expansions:
        keys, rules, shares, sizes = (np.empty(0, kind) for kind in ("i8", "i4", "u1", "u2"))
        pairs = np.empty((0, 2), np.int32)
        return cls(keys, rules, shares, pairs, sizes, pairs, b"")

    def check(self) -> None:
        entries, rules = len(self.keys), len(self.sizes)
        require(self.keys, np.int64, entries)
        require(self.rules, np.int32, entries)
        require(self.shares, np.uint8, entries)
        require(self.margins, np.int32, rules, 2)
        require(self.sizes, np.uint16, rules)
        require(self.words, np.int32, int(self.sizes.sum()), 2)
        require_between(0, self.rules, rules - 1)
        require_between(0, self.margins, LITERAL)
        require_between(2, self.sizes, 100)
        require_between(-LITERAL, self.words, LITERAL)
        literals = self.words[self.words[:, 0] == LITERAL, 1]
        require_between(0, literals, count_words(self.literals) - 1)


class Splitting(NamedTuple):
    """What was learned from the corpus's running text. docs/splitting.md has the method.

    Attributes:
        gaps, ends, readings: whether a token ends, a sentence ends, and a rule suits a token.
    """

    gaps: Classifier
    ends: Classifier
    readings: Classifier
    expansions: Expansions

    @classmethod
    def empty(cls) -> Splitting:
        return cls(Classifier.empty(), Classifier.empty(), Classifier.empty(), Expansions.empty())

    def check(self) -> None:
        for part in self:
            part.check()
