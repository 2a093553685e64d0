"""A multinomial logistic regression with sparse features, and weights in blocks of tags."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import ranges
from hmmcore.kernels.compiled import F32, I64, inlined, kernel
from hmmcore.model.parts.tagging import BLOCK

DECAY = 0.3


class Sparse(NamedTuple):
    """Row r has the cells from `starts[r]`, in any order."""

    starts: I64
    columns: I64
    values: F32

    def owners(self) -> I64:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Weights(NamedTuple):
    """Feature f owns the cells from `starts[f]`. A cell weighs the BLOCK tags from its `offset`."""

    starts: I64
    offsets: I64
    values: F32
    tags: int


@inlined
def add_times(sums: F32, factor: np.float32, more: F32) -> None:
    for at in range(min(len(sums), len(more))):
        sums[at] += factor * more[at]


@inlined
def _predict(features: Sparse, example: int, weights: Weights, out: F32) -> None:
    for tag in range(len(out)):
        out[tag] = 0
    for at in range(features.starts[example], features.starts[example + 1]):
        feature, size = features.columns[at], features.values[at]
        for cell in range(weights.starts[feature], weights.starts[feature + 1]):
            add_times(out[weights.offsets[cell] :], size, weights.values[cell])
    best = out[0]
    for tag in range(weights.tags):
        best = max(best, out[tag])
    total = np.float32(0)
    for tag in range(len(out)):
        out[tag] = np.exp(out[tag] - best) if tag < weights.tags else 0
        total += out[tag]
    for tag in range(weights.tags):
        out[tag] /= total


@kernel
def _predict_all(features: Sparse, weights: Weights, out: F32) -> None:
    for example in range(len(out)):
        _predict(features, example, weights, out[example])


@kernel
def _epoch(
    features: Sparse, shares: Sparse, weights: Weights, state: tuple[F32, F32, F32], rate: float
) -> None:
    """One pass of AdaGrad, with each feature's L2 penalty spread over its examples."""
    decays, squares, error = state
    for example in range(len(features.starts) - 1):
        _predict(features, example, weights, error)
        for at in range(shares.starts[example], shares.starts[example + 1]):
            error[shares.columns[at]] -= shares.values[at]
        for at in range(features.starts[example], features.starts[example + 1]):
            feature, size = features.columns[at], features.values[at]
            decay = decays[feature]
            for cell in range(weights.starts[feature], weights.starts[feature + 1]):
                values, sums = weights.values[cell], squares[cell]
                errors = error[weights.offsets[cell] :]
                for lane in range(len(values)):
                    slope = size * errors[lane] + decay * values[lane]
                    sums[lane] += slope * slope
                    values[lane] -= np.float32(rate) * slope / np.sqrt(sums[lane])


def _block_count(tags: int) -> int:
    return -(-tags // BLOCK)


def fit(features: Sparse, shares: Sparse, tags: int, rates: Sequence[float]) -> Weights:
    """A pass for each rate. A feature has a cell for each block that its examples have a tag in."""
    owners, uses = shares.owners(), np.bincount(features.columns)
    sizes = np.diff(features.starts)[owners]
    present = np.zeros((len(uses), _block_count(tags)), bool)
    columns = features.columns[ranges(features.starts[owners], sizes)]
    present[columns, np.repeat(shares.columns // BLOCK, sizes)] = True
    owners, blocks = present.nonzero()
    starts = np.searchsorted(owners, np.arange(len(uses) + 1))
    weights = Weights(starts, blocks * BLOCK, np.zeros((len(blocks), BLOCK), np.float32), tags)
    state = (
        (DECAY / uses.clip(1)).astype(np.float32),
        np.full_like(weights.values, 0.1),
        np.empty(_block_count(tags) * BLOCK, np.float32),
    )
    for rate in rates:
        _epoch(features, shares, weights, state, rate)
    return weights


def predict(features: Sparse, weights: Weights) -> F32:
    """(examples, tags), each one's probability."""
    out = np.empty((len(features.starts) - 1, _block_count(weights.tags) * BLOCK), np.float32)
    _predict_all(features, weights, out)
    return out[:, : weights.tags]
