"""Fitting a `Classifier`: logistic regression on top of the proposals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I32, I64, Bools, kernel
from hmmcore.kernels.hashing import mixed
from hmmcore.kernels.intrinsics import item
from hmmcore.model.parts.splitting import Classifier
from hmmcore.splitting.deciding.linear import SITUATIONS, Questions

_EPOCHS = 5
_STEP = 1 / 32


class Recipe(NamedTuple):
    """How one kind of question is learned.

    Attributes:
        trust: the log odds that a proposal has before anything is learned.
        least_wrong: the share of proposals that must be wrong in a situation for it to be learned.
        most_slots: of weights. Fewer stay in the processor's cache, but more features share one.
        rate: of AdaGrad.
    """

    trust: float
    least_wrong: float
    most_slots: int
    rate: float


class Lesson(NamedTuple):
    """Some questions, their right answers, and which of those are to be learned from."""

    questions: Questions
    answers: Bools
    usable: Bools


def fit_classifier(lessons: Sequence[Lesson], recipe: Recipe) -> Classifier:
    situations = np.concatenate([q.situations[usable] for q, _, usable in lessons])
    wrong = np.concatenate([(q.proposed != right)[usable] for q, right, usable in lessons])
    errors = np.bincount(situations, wrong, SITUATIONS)
    asked = errors > recipe.least_wrong * np.bincount(situations, minlength=SITUATIONS)
    asked[0] = False
    if not asked.any():
        return Classifier.empty()

    rows, answers, proposed = [], [], []
    for questions, right, usable in lessons:
        for some, found in questions.features(np.flatnonzero(asked[questions.situations] & usable)):
            rows.append(found.copy())
            answers.append(right[some])
            proposed.append(questions.proposed[some])
    features, right = np.concatenate(rows), np.concatenate(answers)
    size = min(2 << _distinct(features).bit_length(), recipe.most_slots)
    weights = np.tile(np.array([0, 0.1], np.float32), (size, 1))
    offsets = np.where(np.concatenate(proposed), recipe.trust, -recipe.trust).astype(np.float32)
    numbers = np.arange(len(features))
    mean = np.zeros(size, np.float32)
    for epoch in range(_EPOCHS):
        order = np.argsort(mixed(numbers, 0 * numbers + (epoch << 32)), kind="stable")
        _epoch(features, right, offsets, order, recipe.rate, weights)
        mean += weights[:, 0] / _EPOCHS
    steps = np.rint(mean / _STEP).clip(-127, 127).astype(np.int8)
    return Classifier(np.flatnonzero(asked).astype(np.uint16), steps, round(recipe.trust / _STEP))


def _distinct(features: I32) -> int:
    """About how many, by counting a sixteenth of the hashes."""
    return 16 * len(np.unique(features[features & 15 == 0])) + 128


@kernel
def _epoch(
    features: I32, answers: Bools, offsets: F32, order: I64, rate: float, weights: F32
) -> None:
    """One pass of AdaGrad. A row of `weights` has a weight, and the sum of its squared slopes."""
    mask, width = len(weights) - 1, features.shape[1]
    for example in order:
        total = offsets[example]
        for at in range(example * width, example * width + width):
            total += weights[item(features, at) & mask, 0]
        error = 1 / (1 + np.exp(-total)) - answers[example]
        if abs(error) > 0.001:
            for at in range(example * width, example * width + width):
                slot = item(features, at) & mask
                weights[slot, 1] += error * error
                weights[slot, 0] -= rate * error / np.sqrt(weights[slot, 1])
