"""Densities of a score. They use the standard library's normal, as SciPy would double a command's start-up time."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from core.arrays import Floats

_REACH = 6
"""So many deviations out, a normal density is as good as 0."""

_erfc = np.frompyfunc(math.erfc, 1, 1)
_deviate = np.frompyfunc(NormalDist().inv_cdf, 1, 1)


@dataclass(frozen=True)
class Normal:
    mean: float
    sd: float

    def pdf(self, scores: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * ((scores - self.mean) / self.sd) ** 2) / (self.sd * math.sqrt(math.tau)))

    def cdf(self, scores: Floats) -> Floats:
        return np.asarray(_erfc((self.mean - scores) / (self.sd * math.sqrt(2))), np.float64) / 2

    def quantile(self, shares: Floats) -> Floats:
        return self.mean + self.sd * np.asarray(_deviate(shares.clip(1e-16, 1 - 1e-16)), np.float64)

    def knots(self) -> Floats:
        """Scores between which it is nearly a cubic. Being multiples of a power of 2, densities share them."""
        step = 2.0 ** math.floor(math.log2(2 * self.sd))
        first, last = (self.mean - _REACH * self.sd) // step, (self.mean + _REACH * self.sd) // step + 1
        return step * np.linspace(first, last, int(last - first) + 1)


@dataclass(frozen=True)
class Histogram:
    """Equal bins from `low` to `high`."""

    low: float
    high: float
    weights: tuple[float, ...]

    def pdf(self, scores: Floats) -> Floats:
        heights = np.diff(self._sums()) * len(self.weights) / (self.high - self.low)
        return heights[self.knots()[1:-1].searchsorted(scores, side="right")]

    def cdf(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, self.knots(), self._sums()))

    def quantile(self, shares: Floats) -> Floats:
        return np.asarray(np.interp(shares, self._sums(), self.knots()))

    def knots(self) -> Floats:
        return np.linspace(self.low, self.high, len(self.weights) + 1)

    def _sums(self) -> Floats:
        sums = np.cumsum([0.0, *self.weights])
        return np.asarray(sums / sums[-1])


Density = Normal | Histogram
