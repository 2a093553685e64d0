"""Scoring a tagger against gold tags, in integer counts that merge in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import Bools
from hmmcore.errors import InputError
from hmmcore.tagger import Tagger
from hmmcore.vocabulary import distinct

_EXAMPLES = 5


@dataclass(frozen=True)
class Score:
    """What was right and wrong. Words with no gold tag count in `untagged` alone.

    Attributes:
        confusions: words by (gold tag, predicted tag), the correct ones included.
        known: words that training saw.
        sentences: sentences whose every word has a gold tag.
        model_tags: the tags that the model can give.
    """

    confusions: Mapping[tuple[str, str], int] = field(default_factory=dict)
    known: int = 0
    known_correct: int = 0
    sentences: int = 0
    sentences_correct: int = 0
    untagged: int = 0
    model_tags: frozenset[str] = frozenset()

    @staticmethod
    def merge(parts: Iterable[Score]) -> Score:
        scores = list(parts)
        confusions: Counter[tuple[str, str]] = Counter()
        for part in scores:
            confusions.update(part.confusions)
        return Score(
            dict(sorted(confusions.items())),
            known=sum(part.known for part in scores),
            known_correct=sum(part.known_correct for part in scores),
            sentences=sum(part.sentences for part in scores),
            sentences_correct=sum(part.sentences_correct for part in scores),
            untagged=sum(part.untagged for part in scores),
            model_tags=frozenset().union(*(part.model_tags for part in scores)),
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

    def check_tag_set(self) -> None:
        """Raise an InputError if most words have a gold tag that the model cannot give.

        Call it on the merged score: one shard is too little to judge by.
        """
        foreign: Counter[str] = Counter()
        for (gold, _), words in self.confusions.items():
            if gold not in self.model_tags:
                foreign[gold] += words
        if 2 * foreign.total() > self.tokens:
            theirs = " ".join(tag[:40] for tag, _ in foreign.most_common(_EXAMPLES))
            ours = " ".join(sorted(self.model_tags)[:_EXAMPLES])
            raise InputError(
                f"the gold tags are from another tag set than the model's: "
                f"{foreign.total() / self.tokens:.0%} of the words have tags such as {theirs}, and "
                f"the model has tags such as {ours}. Pass the --tag-column that holds the model's "
                "tag set (upos or xpos in CoNLL-U), or use a model trained on these tags."
            )


def score(tagger: Tagger, batch: Batch) -> Score:
    if batch.tags is None:
        raise InputError("these sentences were read without tags. Read them with gold=True.")
    names, gold = distinct(batch.data, batch.tags)
    decoded = tagger.decode(batch)
    scored = gold >= 0

    numbers = {tag: number for number, tag in enumerate(tagger.tags)}
    # The last entry serves the -1 of a word with no tag.
    as_model_tag = np.array([*(numbers.get(name, -1) for name in names), -1])
    correct = as_model_tag[gold] == decoded.tags

    width = len(tagger.tags)
    pairs = gold[scored].astype(np.int64) * width + decoded.tags[scored]
    cells, sizes = np.unique(pairs, return_counts=True)
    return Score(
        {
            (names[cell // width], tagger.tags[cell % width]): size
            for cell, size in zip(cells.tolist(), sizes.tolist(), strict=True)
        },
        known=int(np.count_nonzero(decoded.known & scored)),
        known_correct=int(np.count_nonzero(decoded.known & correct)),
        sentences=_whole_sentences(batch, scored),
        sentences_correct=_whole_sentences(batch, correct),
        untagged=int(np.count_nonzero(~scored)),
        model_tags=frozenset(tagger.tags),
    )


def _whole_sentences(batch: Batch, marked: Bools) -> int:
    """How many sentences have words, all of them marked."""
    lengths = np.diff(batch.sentences)
    counts = np.diff(np.concatenate(([0], np.cumsum(marked)))[batch.sentences])
    return int(np.count_nonzero((counts == lengths) & (lengths > 0)))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
