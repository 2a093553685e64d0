"""The experiment of the paper's Figure 2: a grid of settings, each scored on the same text."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from hmmcore.errors import InputError
from hmmcore.estimation.words.endings import frequencies, with_settings
from hmmcore.evaluation.bootstrap import Gain, paired_gain
from hmmcore.evaluation.score import Score, mark
from hmmcore.inspection.parameters import parameters_of
from hmmcore.kernels.compiled import I64
from hmmcore.model.model import Model
from hmmcore.settings import Settings
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.batch import Batch


def grid_of(
    strategies: Iterable[str],
    ending_lengths: Iterable[int],
    whole_words: Iterable[int | Literal["all"]],
) -> list[Settings]:
    """Every combination once, in the order of the paper's table."""
    combinations = itertools.product(whole_words, ending_lengths, strategies)
    return sorted({Settings("paper", *each) for each in combinations}, key=_place_in_table)


def _place_in_table(settings: Settings) -> tuple[object, ...]:
    count = np.inf if settings.whole_words == "all" else settings.whole_words
    return settings.ending_length, settings.strategy, count


def with_all_words(settings: Settings) -> Settings:
    return replace(settings, whole_words="all")


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting's result, with the `words` and `right` of its `Marks`."""

    settings: Settings
    parameters: int
    words: I64
    correct: I64


def run_trial(settings: Settings, all_words: Model, gold: Sequence[Batch]) -> Trial:
    tagger = Tagger(with_settings(all_words, settings))
    marks = [mark(tagger, batch) for batch in gold]
    if not any(each.words.any() for each in marks):
        raise InputError("the test text has no tagged words. Check it and `tag_column`.")
    words, right = map(np.concatenate, zip(*((m.words, m.right) for m in marks), strict=True))
    return Trial(settings, sum(parameters_of(tagger.model).values()), words, right)


class Cell(NamedTuple):
    settings: Settings
    parameters: int
    accuracy: float


@dataclass(frozen=True)
class Findings:
    """What a sweep found.

    Attributes:
        cells: in the grid's order.
        best: the most accurate cell or, of equals, the smallest.
        gains: the best cell's gain over all words in its own row and, if another row does better
            with all words, in the best such row.
        default: the default model's score.
        tokens, words, seen_once: the training corpus's size, its different words, and how many of
            those it has once.
    """

    cells: list[Cell]
    best: Cell
    gains: list[tuple[Cell, Gain]]
    default: Score
    tokens: int
    words: int
    seen_once: int


def conclude(
    trials: Iterable[Trial], grid: Sequence[Settings], all_words: Model, default: Score
) -> Findings:
    """`trials` has the grid, and each of its rows `with_all_words`."""
    correct, cells = {}, {}
    for trial in trials:
        words, accuracy = trial.words, float(trial.correct.sum() / trial.words.sum())
        cells[trial.settings] = Cell(trial.settings, trial.parameters, accuracy)
        correct[trial.settings] = trial.correct
    asked = [cells[settings] for settings in grid]
    best = max(asked, key=lambda cell: (cell.accuracy, -cell.parameters))
    rivals = [cells[with_all_words(settings)] for settings in (best.settings, *grid)]
    gains = [
        (rival, paired_gain(correct[best.settings], correct[rival.settings], words))
        for rival in dict.fromkeys([rivals[0], max(rivals, key=lambda cell: cell.accuracy)])
        if rival != best
    ]
    totals = frequencies(all_words.lexicon)
    once = int(np.count_nonzero(totals == 1))
    return Findings(asked, best, gains, default, all_words.tokens, len(totals), once)
