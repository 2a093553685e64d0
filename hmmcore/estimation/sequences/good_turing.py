"""Simple Good-Turing: Gale and Sampson, "Good-Turing frequency estimation without tears" (1995)."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F64, I64

# Turing's estimate gives way to the fitted line once they are this many standard deviations close.
_CONFIDENCE = 1.65


class GoodTuring(NamedTuple):
    """Adjusted counts.

    Attributes:
        adjusted: r* for each count, scaled so that they sum to the total times `1 - unseen`.
        unseen: the probability of all events that were never seen, together.
        slope: of the line fitted to the counts of counts, or None if they have one value only.
        fitted: whether that line was used. It needs a slope below -1.
    """

    adjusted: F64
    unseen: float
    slope: float | None
    fitted: bool


def good_turing(counts: I64) -> GoodTuring:
    """Adjust the counts of the events that were seen.

    Small tag sets have so few rare bigrams that the line is often too flat. Then all counts give up
    the same share. The unseen mass is Turing's n1 / N either way, kept away from 0 and 1.
    """
    values, position, frequency = np.unique(counts, return_inverse=True, return_counts=True)
    r, n = values.astype(np.float64), frequency.astype(np.float64)
    total = float(counts.sum())
    once = float(n[0]) if r[0] == 1 else 0.0
    unseen = min(max(once, 0.5), total / 2) / total
    slope = _slope(r, n) if len(r) > 1 else None
    fitted = slope is not None and slope < -1
    stars = _stars(r, n, slope) if slope is not None and fitted else r
    scale = total * (1 - unseen) / (stars * n).sum()
    return GoodTuring(stars[position] * scale, unseen, slope, fitted)


def _slope(r: F64, n: F64) -> float:
    """Of log Z against log r, where Z spreads each n over the gap around its r."""
    below = np.append(0, r[:-1])
    above = np.append(r[1:], 2 * r[-1] - r[-2])
    x, y = np.log(r), np.log(2 * n / (above - below))
    x -= x.mean()
    return float((x * y).sum() / (x * x).sum())


def _stars(r: F64, n: F64, slope: float) -> F64:
    stars: F64 = r * (1 + 1 / r) ** (slope + 1)
    for i in range(len(r) - 1):
        ratio = n[i + 1] / n[i]
        turing = (r[i] + 1) * ratio
        deviation = (r[i] + 1) * np.sqrt(ratio / n[i] * (1 + ratio))
        if r[i + 1] != r[i] + 1 or abs(turing - stars[i]) <= _CONFIDENCE * deviation:
            break
        stars[i] = turing
    return stars
