"""Scoring a tagger against gold tags, in integer counts that merge in any order."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hmmcore.errors import InputError
from hmmcore.evaluation.examples import Examples, example_at, sample
from hmmcore.evaluation.layers import LayerScore, Tallies, layer_scores, tally_layers
from hmmcore.evaluation.novelty import Novelty, training_files
from hmmcore.kernels.compiled import I32, I64, Bools
from hmmcore.kernels.vocabulary import distinct
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded

_TAGS_NAMED = 5
_Z_95 = 1.96


class TagScore(NamedTuple):
    """How many words have a tag in the gold text, were given it, and both."""

    tag: str
    gold: int
    predicted: int
    correct: int

    @property
    def errors(self) -> int:
        return self.gold + self.predicted - 2 * self.correct

    @property
    def precision(self) -> float | None:
        return _share(self.correct, self.predicted)

    @property
    def recall(self) -> float | None:
        return _share(self.correct, self.gold)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.correct, self.gold + self.predicted)


@dataclass(frozen=True)
class Score:
    """What was right and wrong. Words with no gold tag count in `untagged` alone.

    Attributes:
        confusions: words by (gold tag, predicted tag), the correct ones included.
        known: words that training saw.
        sentences: sentences whose every word has a gold tag.
        model_tags: the tags that the model can give.
        outcomes: sentences by (words with a gold tag, words that were right).
        examples: some errors of each confusion, if they were asked for.
        files: how new each file's words are to the model. Batches with no source count under "".
        tallies: of the other `layers`.
    """

    confusions: Mapping[tuple[str, str], int] = field(default_factory=dict)
    known: int = 0
    known_correct: int = 0
    sentences: int = 0
    sentences_correct: int = 0
    untagged: int = 0
    model_tags: frozenset[str] = frozenset()
    outcomes: Mapping[tuple[int, int], int] = field(default_factory=dict)
    examples: Examples = field(default_factory=dict)
    files: Mapping[str, Novelty] = field(default_factory=dict)
    tallies: Tallies = field(default_factory=dict)

    @staticmethod
    def merge(parts: Iterable[Score]) -> Score:
        scores = list(parts)
        confusions: Counter[tuple[str, str]] = Counter()
        outcomes: Counter[tuple[int, int]] = Counter()
        files: dict[str, list[Novelty]] = defaultdict(list)
        tallies: Counter[tuple[str, str, bool, bool]] = Counter()
        for part in scores:
            tallies.update(part.tallies)
            for name, novelty in part.files.items():
                files[name].append(novelty)
            confusions.update(part.confusions)
            outcomes.update(part.outcomes)
        return Score(
            dict(sorted(confusions.items())),
            known=sum(part.known for part in scores),
            known_correct=sum(part.known_correct for part in scores),
            sentences=sum(part.sentences for part in scores),
            sentences_correct=sum(part.sentences_correct for part in scores),
            untagged=sum(part.untagged for part in scores),
            model_tags=frozenset().union(*(part.model_tags for part in scores)),
            outcomes=dict(sorted(outcomes.items())),
            examples=sample(
                (confusion, example)
                for part in scores
                for confusion, examples in part.examples.items()
                for example in examples
            ),
            files={name: Novelty.merge(files[name]) for name in sorted(files)},
            tallies=dict(sorted(tallies.items())),
        )

    @property
    def tokens(self) -> int:
        return sum(self.confusions.values())

    @property
    def correct(self) -> int:
        return sum(n for (gold, predicted), n in self.confusions.items() if gold == predicted)

    @property
    def unknown(self) -> int:
        return self.tokens - self.known

    @property
    def accuracy(self) -> float | None:
        return _share(self.correct, self.tokens)

    @property
    def known_accuracy(self) -> float | None:
        return _share(self.known_correct, self.known)

    @property
    def unknown_accuracy(self) -> float | None:
        return _share(self.correct - self.known_correct, self.unknown)

    @property
    def sentence_accuracy(self) -> float | None:
        return _share(self.sentences_correct, self.sentences)

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, widened because the errors of a sentence come together.

        The sample's size is taken as that of independent words which would vary as much as these
        sentences do (Kish's effective size), and never as more than the words.
        """
        if (share := self.accuracy) is None:
            return None
        spread = sum(
            n * (right - share * words) ** 2 for (words, right), n in self.outcomes.items()
        )
        independent = self.tokens * share * (1 - share)
        size = self.tokens * (independent / spread if spread > independent else 1)
        pull = _Z_95**2 / size
        middle = (share + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return max(middle - reach, 0.0), min(middle + reach, 1.0)

    @property
    def layers(self) -> dict[str, LayerScore]:
        """Those beside the tag that both the model and the gold text have."""
        return layer_scores(self.tallies)

    @property
    def trained_on(self) -> list[str]:
        """The files that the model was evidently trained on, and whose accuracy is too high."""
        return training_files(self.files)

    def by_tag(self) -> list[TagScore]:
        """Every tag that occurs on either side, the commonest in the gold text first."""
        gold: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (wanted, given), words in self.confusions.items():
            gold[wanted] += words
            predicted[given] += words
        return [
            TagScore(tag, gold[tag], predicted[tag], self.confusions.get((tag, tag), 0))
            for tag in sorted(gold | predicted, key=lambda tag: (-gold[tag], tag))
        ]

    def mistakes(self) -> list[tuple[str, str, int]]:
        """(gold tag, predicted tag, words) for each kind of error, the commonest first."""
        wrong = [(*pair, words) for pair, words in self.confusions.items() if pair[0] != pair[1]]
        return sorted(wrong, key=lambda mistake: (-mistake[2], mistake))

    def check_tag_set(self) -> None:
        """Raise an InputError if most words have a gold tag that the model cannot give.

        Call it on the merged score: one shard is too little to judge by.
        """
        foreign: Counter[str] = Counter()
        for (gold, _), words in self.confusions.items():
            if gold not in self.model_tags:
                foreign[gold] += words
        if 2 * foreign.total() > self.tokens:
            theirs = " ".join(tag[:40] for tag, _ in foreign.most_common(_TAGS_NAMED))
            ours = " ".join(sorted(self.model_tags)[:_TAGS_NAMED])
            raise InputError(
                f"the gold tags are from another tag set than the model's: "
                f"{foreign.total() / self.tokens:.0%} of the words have tags such as {theirs}, and "
                f"the model has tags such as {ours}. Pass the `tag_column` that holds the model's "
                "tag set (upos or xpos in CoNLL-U), or use a model trained on these tags."
            )


class Marks(NamedTuple):
    """A tagger's answers beside the gold ones.

    Attributes:
        gold: (words,), positions in `names`, or -1 for a word with no tag.
        words, right: (sentences,), how many words have a gold tag, and how many were given it.
    """

    decoded: Decoded
    names: list[str]
    gold: I32
    correct: Bools
    words: I64
    right: I64


def mark(tagger: Tagger, batch: Batch) -> Marks:
    if batch.tags is None:
        raise InputError("these sentences were read without tags. Read them with gold=True.")
    (names, gold), decoded = distinct(batch.data, batch.tags), tagger.decode(batch)
    numbers = {tag: number for number, tag in enumerate(tagger.tags)}
    # The last entry serves the -1 of a word with no tag.
    correct = np.array([*(numbers.get(name, -1) for name in names), -1])[gold] == decoded.tags
    return Marks(decoded, names, gold, correct, *map(batch.per_sentence, (gold >= 0, correct)))


def score(tagger: Tagger, batch: Batch, *, examples: bool = False) -> Score:
    decoded, names, gold, correct, words, right = mark(tagger, batch)
    scored, width = gold >= 0, len(tagger.tags)
    pairs = gold[scored].astype(np.int64) * width + decoded.tags[scored]
    cells, sizes = np.unique(pairs, return_counts=True)
    whole = (words == np.diff(batch.sentences)) & (words > 0)
    shown = np.flatnonzero(scored & ~correct).tolist() if examples else []
    return Score(
        {
            (names[cell // width], tagger.tags[cell % width]): size
            for cell, size in zip(cells.tolist(), sizes.tolist(), strict=True)
        },
        known=int(np.count_nonzero(decoded.known & scored)),
        known_correct=int(np.count_nonzero(decoded.known & correct)),
        sentences=int(np.count_nonzero(whole)),
        sentences_correct=int(np.count_nonzero(whole & (right == words))),
        untagged=int(np.count_nonzero(~scored)),
        model_tags=frozenset(tagger.tags),
        outcomes=Counter(zip(words.tolist(), right.tolist(), strict=True)),
        examples=sample(
            (
                (names[gold[word]], tagger.tags[decoded.tags[word]]),
                example_at(batch, word, bool(decoded.known[word])),
            )
            for word in shown
        ),
        files={batch.source or "": Novelty.of(tagger.model, batch, scored, decoded.known)},
        tallies=tally_layers(tagger, batch, decoded),
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
