"""The parts that choose tags. docs/model.md has the formulas."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I32, I64, U16
from hmmcore.model.rows import Backoff, Rows, count_words, require, require_between
from hmmcore.settings import MAX_ENDING_LENGTH
from hmmcore.text.spelling.letters import LONG, MARKS

#: The guess keeps weights for this many consecutive tags at a time.
BLOCK = 16
NO_TAG = 0xFFFF
#: Stands in a lexicon for each word whose spelling was taken out. No text has this character.
HIDDEN = "\uffff".encode()
#: The decoder numbers a word's candidates in one byte.
MAX_CANDIDATES = 256
HINT_SHIFT, HINT_FLOOR = 28, 160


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
        require(self.usual, np.uint16, count_words(self.words), 2)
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


class Hints(NamedTuple):
    """What untagged text says of some spellings. It stands in for the regression's guess.

    Attributes:
        keys: (spellings,), rising: each one's hash, less its low HINT_SHIFT bits.
        drops: spellings × tags, how many steps each tag's log share is below the best one's. A
            tag with no cell is HINT_FLOOR steps below.
        weight: how many occurrences a hint counts for. A guess counts for one.
    """

    keys: I64
    drops: Rows
    weight: float

    @classmethod
    def empty(cls) -> Hints:
        return cls(np.empty(0, np.int64), Rows.empty(np.empty(0, np.uint8)), 1.0)

    def check(self, tags: int) -> None:
        require(self.keys, np.int64, len(self.keys))
        self.drops.check(len(self.keys), tags, np.uint8)
        require_between(0.1, self.weight, 1000)


class Guess(NamedTuple):
    """A logistic regression from a word's spelling to its tag.

    Attributes:
        features: (features,), each one's hash.
        weights: features × blocks of tags. A cell is BLOCK weights.
        step: the unit of those.
        marks: (MARKS + 1, tags), the shares of words made of such marks. Their guess has no
            other tag. The last row has the tags of all other words. There are no rows if training
            saw no mark.
    """

    features: I32
    weights: Rows
    step: float
    marks: F32
    hints: Hints = Hints.empty()

    def check(self, tags: int) -> None:
        require(self.features, np.int32, len(self.features))
        require_between(0, self.step, 1)
        require(self.marks, np.float32, (len(MARKS) + 1) * bool(len(self.marks)), tags)
        require_between(0, self.marks, 1)
        require_between(0.5, self.marks.sum(axis=1), 2)
        self.weights.check(len(self.features), -(-tags // BLOCK), np.int8, BLOCK)
        self.hints.check(tags)


class Caseless(NamedTuple):
    """What stands for the lexicon and the guess in a sentence whose case says nothing.

    Attributes:
        lexicon: of words in small letters, with the counts of all their casings.
        dotless: whether a small `I` is `ı`.
    """

    lexicon: Lexicon
    guess: Guess
    dotless: bool

    def check(self, tags: int) -> None:
        self.lexicon.check(tags)
        self.guess.check(tags)


class Scoring(NamedTuple):
    """How a word's shares of the tags become candidates with scores, and scores probabilities.

    Attributes:
        log_priors: (tags,), the log of what each tag's share is divided by.
        opening_weight: how many occurrences a sentence's first word borrows from its other casing.
        min_share: a tag below this part of the word's best share is no candidate.
        most_coverage: the most certain that a word's tag is among its candidates.
        sharpness: scales the scores of paths before they are read as log probabilities.
        reads_names: whether a new word such as `Apollo11` is read by its letters alone.
        plain_words: whether words are looked up in their `plain` form, or else as `counted`.
    """

    log_priors: F32
    opening_weight: float
    min_share: float
    most_candidates: int
    most_coverage: float
    sharpness: float
    reads_names: bool = False
    plain_words: bool = True

    def check(self, tags: int) -> None:
        require(self.log_priors, np.float32, tags)
        require_between(-100, self.log_priors, 100)
        require_between(0, self.opening_weight, 1000)
        require_between(0, self.min_share, 1)
        require_between(1, self.most_candidates, MAX_CANDIDATES)
        require_between(0.5, self.most_coverage, 1)
        require_between(0.1, self.sharpness, 1)
