"""The parts of a model. Kernels trust their arrays, so each part checks its own when it is loaded.

docs/model.md has the formulas.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I8, I32, I64, U8, U16
from hmmcore.kernels.vocabulary import END
from hmmcore.model.rows import Backoff, Rows, require, require_between
from hmmcore.settings import MAX_ENDING_LENGTH
from hmmcore.text.spelling import LONG, MARKS

#: The guess keeps weights for this many consecutive tags at a time.
BLOCK = 16
NO_TAG = 0xFFFF
#: The decoder numbers a word's candidates in one byte.
MAX_CANDIDATES = 256
#: Marks a word of an expansion that its token does not spell out.
LITERAL = 1 << 20


class GoodTuring(NamedTuple):
    """How the bigrams were smoothed. Only `inspect` reads it."""

    unseen: float
    slope: float | None
    fitted: bool


class Transitions(NamedTuple):
    """How tags follow one another.

    Attributes:
        bigrams: P(tag), by the tag before. It refines the tags' frequencies.
        trigrams: P(tag), by the two tags before. It refines the bigrams.
        final_weight: of the bigram that ends a sentence.
    """

    bigrams: Backoff
    trigrams: Backoff
    final_weight: float
    good_turing: GoodTuring

    def check(self, states: int) -> None:
        self.bigrams.check(states, states)
        self.trigrams.check(states, states, states)
        require_between(0, self.final_weight, 10)


class Context(NamedTuple):
    """How words prefer their surroundings. A word is the lexicon's number for its commonest casing.

    Attributes:
        classes: by class and tag, P(tag before) in the first T + 1 columns and P(tag after) in the
            rest. A case refines the tag alone, and a case with an ending refines the case.
        neighbours: the same by word and tag, refining the word's class.
        between: P(tag after), by word, tag and tag before.
        leading: P(second tag after), by word, tag and tag after.
        pairs: by word, tag and the `code_of` the next word, for each tag of that word: how much
            more often than expected the two stood together. These are not distributions.
    """

    classes: Backoff
    neighbours: Backoff
    between: Backoff
    leading: Backoff
    pairs: Backoff

    def check(self, words: int, states: int) -> None:
        self.classes.check(2 * states, 1 << 28, states)
        self.neighbours.check(2 * states, words, states)
        self.between.check(states, words, states, states)
        self.leading.check(states, words, states, states)
        self.pairs.check(states, words, states, LONG)


class Lexicon(NamedTuple):
    """Every word that training saw, the most frequent first.

    Attributes:
        words: packed.
        usual: (words, 2), its commonest tag and the runner-up, or NO_TAG. Other words' guesses
            read these, also when the word has no counts.
        counts: words × tags. A word whose counts were discarded has an empty row or, under the
            paper's strategies A and B, its ending's counts for the tags that it was seen with.
    """

    words: bytes
    usual: U16
    counts: Rows

    def check(self, tags: int) -> None:
        require(self.usual, np.uint16, _count_words(self.words), 2)
        self.counts.check_counts(len(self.usual), tags)


class Endings(NamedTuple):
    """The paper's stand-in for a word that is not whole.

    Attributes:
        keys: (endings,), each one's `ending_key`.
        counts: (endings + 1) × tags. The last row, for any other ending, counts the rarest words.
        length: how many letters an ending has.
    """

    keys: I64
    counts: Rows
    length: int

    def check(self, tags: int) -> None:
        require(self.keys, np.int64, len(self.keys))
        require_between(1, self.length, MAX_ENDING_LENGTH)
        self.counts.check_counts(len(self.keys) + 1, tags)
        if not self.counts.sizes.all():
            raise ValueError("an ending has no tag")


class Guess(NamedTuple):
    """A logistic regression from a word's spelling to its tag.

    Attributes:
        features: (features,), each one's hash.
        weights: features × blocks of tags. A cell is BLOCK weights.
        step: the unit of those.
        marks: (MARKS, tags), the shares of words that are made of such marks. Their guess has no
            other tag. There are no rows if training saw no mark.
    """

    features: I32
    weights: Rows
    step: float
    marks: F32

    def check(self, tags: int) -> None:
        require(self.features, np.int32, len(self.features))
        require_between(0, self.step, 1)
        require(self.marks, np.float32, len(MARKS) * bool(len(self.marks)), tags)
        require_between(0, self.marks, 1)
        require_between(0.5, self.marks.sum(axis=1), 2)
        self.weights.check(len(self.features), -(-tags // BLOCK), np.int8, BLOCK)


class Scoring(NamedTuple):
    """How a word's shares of the tags become candidates with scores, and scores probabilities.

    Attributes:
        log_priors: (tags,), the log of what each tag's share is divided by.
        opening_weight: how many occurrences a sentence's first word borrows from its other casing.
        min_share: a tag below this part of the word's best share is no candidate.
        most_coverage: the most certain that a word's tag is among its candidates.
        sharpness: scales the scores of paths before they are read as log probabilities.
    """

    log_priors: F32
    opening_weight: float
    min_share: float
    most_candidates: int
    most_coverage: float
    sharpness: float

    def check(self, tags: int) -> None:
        require(self.log_priors, np.float32, tags)
        require_between(-100, self.log_priors, 100)
        require_between(0, self.opening_weight, 1000)
        require_between(0, self.min_share, 1)
        require_between(1, self.most_candidates, MAX_CANDIDATES)
        require_between(0.5, self.most_coverage, 1)
        require_between(0.1, self.sharpness, 1)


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
    def empty(cls) -> "Classifier":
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
    def empty(cls) -> "Expansions":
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
        require_between(0, literals, _count_words(self.literals) - 1)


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
    def empty(cls) -> "Splitting":
        return cls(Classifier.empty(), Classifier.empty(), Classifier.empty(), Expansions.empty())

    def check(self) -> None:
        for part in self:
            part.check()


def _count_words(packed: bytes) -> int:
    packed.replace(bytes([END]), b" ").decode()
    if packed[-1:] not in (b"", bytes([END])):
        raise ValueError("a list of words is not closed")
    return packed.count(END)
