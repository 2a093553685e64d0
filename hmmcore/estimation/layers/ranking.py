"""Fitting weights that rank candidates: a softmax over each example's own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I8, I32, I64, U8, Bools, inlined, kernel
from hmmcore.kernels.hashing import mixed
from hmmcore.kernels.intrinsics import lowest_bit, sum_sixteens
from hmmcore.layers.bundles.tables import slot_of
from hmmcore.model.parts.layers import LANES, STEP
from hmmcore.model.parts.tagging import BLOCK

_LEAST_SLOPE = 0.005


class Examples(NamedTuple):
    """A candidate's score has its own features, and the example's in each of its lanes.

    Attributes:
        starts: (examples + 1, 3), each one's first feature, its first candidate, and how many of
            its features are *firm*. Those come first, and are learned at a higher rate.
        features: the shared ones.
        rows: (candidates,), in a table of lanes.
        own: (candidates, features)
        right: (candidates,). An example has at least one.
    """

    starts: I64
    features: I64
    rows: I32
    own: I64
    right: Bools

    @classmethod
    def room_for(cls, examples: int, features: int, candidates: int, own: int) -> Examples:
        return cls(
            np.zeros((examples + 1, 3), np.int64),
            np.empty(features, np.int64),
            np.zeros(candidates, np.int32),
            np.empty((candidates, own), np.int64),
            np.empty(candidates, bool),
        )

    def first(self, count: int) -> Examples:
        features, candidates, _ = self.starts[count]
        rest = self.rows[:candidates], self.own[:candidates], self.right[:candidates]
        return Examples(self.starts[: count + 1], self.features[:features], *rest)


class Recipe(NamedTuple):
    """How one kind of ranking is learned, by AdaGrad.

    Attributes:
        most_slots: of weights. Fewer stay in the processor's cache, but more features share one.
        rate, loose_rate: for the features that are a candidate's own or firm, and for the others.
        caution: what a weight's sum of squared slopes starts from.
        least_weight: smaller ones are dropped.
        start: gives them their first values, if those are not 0.
    """

    most_slots: int
    epochs: int
    rate: float
    loose_rate: float
    caution: float
    least_weight: float
    start: Callable[[F32], None] | None = None


@inlined
def keep_if_open(examples: Examples, count: int, features: int, candidates: int) -> int:
    """Close the example after `count` if it has a choice to learn. Returns the new count."""
    first, right = examples.starts[count, 1], 0
    for candidate in range(first, first + candidates):
        right += examples.right[candidate]
    examples.starts[count + 1, 0] = examples.starts[count, 0] + features
    examples.starts[count + 1, 1] = first + candidates
    return count + (0 < right < candidates)


class Ranking(NamedTuple):
    """What was fitted.

    Attributes:
        weights: their mean over the epochs, in STEPs.
        rows, deficits: (examples,), its first candidate's row, and how far its right one is behind
            the best when only the firm features count.
    """

    weights: I8
    rows: I32
    deficits: F32


def fit_ranking(parts: Sequence[Examples], lanes: U8, recipe: Recipe) -> Ranking:
    """`lanes` is as in `Bundles`."""
    sizes = np.concatenate([np.diff(part.starts, axis=0) for part in parts])
    starts = np.zeros((len(sizes) + 1, 3), np.int64)
    starts[1:] = sizes.cumsum(axis=0)
    starts[:-1, 2] = np.concatenate([part.starts[:-1, 2] for part in parts])
    examples = Examples(starts, *map(np.concatenate, list(zip(*parts, strict=True))[1:]))
    slots = min(1 << (64 * len(sizes) + 4000).bit_length(), recipe.most_slots) + LANES
    blocks = np.bitwise_or.reduce((lanes > 0) << (lanes // BLOCK).astype(int), axis=1)
    state = _State(
        np.zeros(slots, np.float32),
        np.full(slots, recipe.caution, np.float32),
        lanes,
        np.count_nonzero(lanes, axis=1),
        blocks,
        np.empty(sizes[:, 1].max(initial=0), np.float32),
        np.zeros(LANES, np.float32),
        np.zeros(LANES, np.float32),
    )
    if recipe.start:
        recipe.start(state.weights)
    for features in (examples.features, examples.own.reshape(-1)):
        _to_slots(features, state.weights)
    mean, numbers = np.zeros(slots, np.float32), np.arange(len(sizes))
    for epoch in range(recipe.epochs):
        order = np.argsort(mixed(numbers, 0 * numbers + (epoch << 32)), kind="stable")
        _epoch(examples, order, (recipe.rate, recipe.loose_rate), state)
        mean += state.weights / recipe.epochs
    mean[np.abs(mean) < recipe.least_weight] = 0
    deficits = np.empty(len(sizes), np.float32)
    _find_deficits(examples, state._replace(weights=mean), deficits)
    steps = np.rint(mean / STEP).clip(-127, 127).astype(np.int8)
    return Ranking(steps, examples.rows[starts[:-1, 1]], deficits)


class _State(NamedTuple):
    """The weights with their squared slopes, the table of lanes, and room for one example.

    Attributes:
        sizes, blocks: (rows,), how many lanes each has, and a bit for each block of them.
        sums, slopes: (LANES,)
    """

    weights: F32
    squares: F32
    lanes: U8
    sizes: I64
    blocks: I64
    scores: F32
    sums: F32
    slopes: F32


@kernel
def _to_slots(features: I64, weights: F32) -> None:
    for at in range(len(features)):
        features[at] = slot_of(features[at], weights)


@inlined
def _errors(examples: Examples, first: int, count: int, scores: F32) -> None:
    """From scores to each one's probability, less its share of the right ones'."""
    best = scores[0]
    for at in range(count):
        best = max(best, scores[at])
    total = right = np.float32(0)
    for at in range(count):
        scores[at] = np.exp(max(scores[at] - best, np.float32(-30)))
        total += scores[at]
        right += scores[at] * examples.right[first + at]
    for at in range(count):
        scores[at] = scores[at] / total - scores[at] * examples.right[first + at] / right


@inlined
def _descend(state: _State, slot: int, slope: float, rate: float) -> None:
    place = np.uint64(slot)
    state.squares[place] += slope * slope
    state.weights[place] -= np.float32(rate) * slope / np.sqrt(state.squares[place])


@inlined
def _score(examples: Examples, slots: I64, first: int, count: int, state: _State) -> int:
    """Returns a bit for each block of lanes that the candidates have."""
    weights, sums, blocks = state.weights, state.sums, 0
    for row in examples.rows[first : first + count]:
        blocks |= state.blocks[row]
    for lane in range(0, LANES, BLOCK):
        if blocks >> lane // BLOCK & 1:
            for at in range(lane, lane + BLOCK):
                state.slopes[at] = 0
            sum_sixteens(sums, lane, weights, slots, len(slots))
    for at in range(count):
        score, row = np.float32(0), examples.rows[first + at]
        for lane in state.lanes[row, : state.sizes[row]]:
            score += sums[lane]
        for slot in examples.own[first + at]:
            score += weights[np.uint64(slot)]
        state.scores[at] = score
    return blocks


@kernel
def _epoch(examples: Examples, order: I64, rates: tuple[float, float], state: _State) -> None:
    errors, slopes = state.scores, state.slopes
    for example in order:
        start, first, firm = examples.starts[example]
        end, last, _ = examples.starts[example + 1]
        slots = examples.features[start:end]
        blocks = _score(examples, slots, first, last - first, state)
        _errors(examples, first, last - first, errors)
        for at in range(last - first):
            if abs(errors[at]) > _LEAST_SLOPE / 10:
                row = examples.rows[first + at]
                for lane in state.lanes[row, : state.sizes[row]]:
                    slopes[lane] += errors[at]
                for slot in examples.own[first + at]:
                    _descend(state, slot, errors[at], rates[0])
        while blocks:
            block, blocks = lowest_bit(blocks), blocks & blocks - 1
            for lane in range(block * BLOCK, block * BLOCK + BLOCK):
                if abs(slopes[lane]) > _LEAST_SLOPE:
                    for at, slot in enumerate(slots):
                        rate = rates[0] if at < firm else rates[1]
                        _descend(state, slot + lane, slopes[lane], rate)


@kernel
def _find_deficits(examples: Examples, state: _State, deficits: F32) -> None:
    for example in range(len(deficits)):
        start, first, firm = examples.starts[example]
        count = examples.starts[example + 1, 1] - first
        _score(examples, examples.features[start : start + firm], first, count, state)
        best = right = -np.inf
        for at in range(count):
            best = max(best, state.scores[at])
            right = max(right, state.scores[at]) if examples.right[first + at] else right
        deficits[example] = best - right
