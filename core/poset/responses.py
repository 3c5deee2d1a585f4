"""Outcomes beyond right and wrong: categories and scores, with a distribution at each of an item's levels.

Both kinds give `chances`, `[levels, cells]`. A sum over the cells stands for the sum or integral over the outcomes.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.lazy import cached_property
from core.logs import log_of
from core.poset.densities import Density, Histogram

STRAY = 0.01
"""The share of scores that have nothing to do with the state: a slip of the pen, a test that was broken off."""

_STRAY_AT_AN_END = 0.05
_BANDS = 8
_FEW_SCORES = 12
"""So many whole scores need no bands."""
_RUNS = 16
"""Between two knots, whole scores are taken singly, or in this many runs if there are more."""
_NODES = 4


@dataclass(frozen=True)
class Grades:
    """Categories from worst to best. An outcome is a place among them."""

    weights: tuple[tuple[float, ...], ...]
    """`[levels][categories]`."""
    banded = False

    @cached_property
    def chances(self) -> Floats:
        weights = np.array(self.weights, np.float64)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def credit(self) -> Floats:
        """`[levels]`: the expected share of the credit, from 0 for the worst outcome to 1 for the best."""
        return self.chances @ np.linspace(0, 1, self.chances.shape[1])

    def log_likelihood(self, outcomes: Floats) -> Floats:
        """`[outcomes, levels]`."""
        return log_of(self.chances.T[outcomes.astype(np.intp)])

    def draw(self, levels: Ints, shares: Floats) -> Floats:
        sums = self.chances.cumsum(axis=1)[levels]
        return np.asarray((sums[:, :-1] <= shares[:, None] * sums[:, -1:]).sum(axis=1), np.float64)

    def bands(self) -> tuple[Floats, Floats]:
        """For an enumeration: `[levels, rows]` probabilities, and an outcome for each row."""
        return self.chances, np.arange(self.chances.shape[1], dtype=np.float64)


@dataclass(frozen=True)
class Scores:
    """A score from `least` to `most`. What its density puts beyond an end falls on that end: a floor or a ceiling.

    At every level the share `STRAY` is spread over the whole range, so a score far from all the densities says
    next to nothing, where their tails alone would make it decisive.

    >>> from core.poset.densities import Normal
    >>> scores = Scores(-20, 20, (Normal(-2, 1), Normal(0, 1)))
    >>> np.diff(scores.log_likelihood(np.array([0.0, 10.0]))).round(2).tolist()
    [[2.0], [0.0]]
    """

    least: float
    most: float
    densities: tuple[Density, ...]
    """`[levels]`."""
    whole: bool = False
    rising: bool = True
    """Whether a higher score is the better."""

    @property
    def banded(self) -> bool:
        return not self.whole or self.most - self.least >= _FEW_SCORES

    @property
    def chances(self) -> Floats:
        return self._cells[0]

    def credit(self) -> Floats:
        chances, scores, _ = self._cells
        share = (chances @ (scores - self.least) / (self.most - self.least)).clip(0, 1)
        return np.asarray(share if self.rising else 1 - share)

    def log_likelihood(self, outcomes: Floats) -> Floats:
        return np.log(_mixed(self._likelihoods(outcomes))).T

    def stray(self, outcomes: Floats) -> Floats:
        """The likelihood of each, if it is stray."""
        return np.asarray(self._likelihoods(outcomes)[0])

    def below(self, score: float) -> Floats:
        """`[levels]`: the chance of a lower score."""
        return self._between(np.array([score]))[:, 0]

    def outlying(self, outcomes: Floats) -> Bools:
        """Which are more likely stray than not, whatever the level."""
        likelihoods = self._likelihoods(outcomes)
        return np.asarray((1 - STRAY) * likelihoods[1:].max(axis=0) < STRAY * likelihoods[0])

    def draw(self, levels: Ints, shares: Floats) -> Floats:
        low, high = self._span
        scores = low + (high - low) * (shares / STRAY - _STRAY_AT_AN_END) / (1 - 2 * _STRAY_AT_AN_END)
        for level in set(levels.tolist()):
            own = (levels == level) & (shares >= STRAY)
            scores[own] = self.densities[level].quantile((shares[own] - STRAY) / (1 - STRAY))
        return (np.rint(scores) if self.whole else scores).clip(self.least, self.most)

    def bands(self) -> tuple[Floats, Floats]:
        """Bands that are equally likely over all the levels, each with its median."""
        chances, scores, tops = self._cells
        if not self.banded:
            return chances, scores
        sums = chances.mean(axis=0).cumsum()
        last = np.unique(sums.searchsorted(np.arange(1, _BANDS) / _BANDS).clip(max=len(sums) - 2))
        ends = np.concatenate([[0], sums[last], [1]])
        return self._between(tops[last]), scores[sums.searchsorted((ends[:-1] + ends[1:]) / 2)]

    @property
    def _span(self) -> tuple[float, float]:
        """A whole score stands for all that would round to it."""
        return self.least - self.whole / 2, self.most + self.whole / 2

    def _below(self, scores: Floats) -> Floats:
        """`[1 + levels, scores]`: the distribution functions, that of stray scores first."""
        low, high = self._span
        stray = _STRAY_AT_AN_END + (1 - 2 * _STRAY_AT_AN_END) * (scores - low) / (high - low)
        return np.array([stray, *(density.cdf(scores) for density in self.densities)])

    def _between(self, edges: Floats) -> Floats:
        """`[levels, edges + 1]`: the probabilities of the bands that these edges make."""
        return _mixed(np.diff(self._below(edges), prepend=0, append=1))

    def _likelihoods(self, scores: Floats) -> Floats:
        """`[1 + levels, scores]`, stray first: a density inside a continuous range, and otherwise a probability."""
        floor, ceiling = scores <= self.least, scores >= self.most
        if self.whole:
            lower, upper = self._below(scores - 0.5), self._below(scores + 0.5)
            inside = upper - lower
        else:
            lower, upper = self._ends[:, 1:], self._ends[:, :1]
            stray = np.full(len(scores), (1 - 2 * _STRAY_AT_AN_END) / (self.most - self.least))
            inside = np.array([stray, *(density.pdf(scores) for density in self.densities)])
        return np.where(floor, upper, np.where(ceiling, 1 - lower, inside))

    @cached_property
    def _ends(self) -> Floats:
        return self._below(np.array([self.least, self.most], np.float64))

    @cached_property
    def _cells(self) -> tuple[Floats, Floats, Floats]:
        """`chances`, a score in each cell, and the upper edge of each but the last."""
        knots = np.concatenate([self._span, *(density.knots() for density in self.densities)])
        knots = np.unique(knots.clip(*self._span))
        starts, widths = knots[:-1, None], np.diff(knots)[:, None]
        if self.whole:
            tops = np.floor(starts + widths * np.linspace(0, 1, _RUNS + 1))
            tops = np.unique(np.append(tops, [self.least, self.most - 1]).clip(self.least, self.most - 1)) + 0.5
            edges = np.concatenate([self._span[:1], tops, self._span[1:]])
            return self._between(tops), np.rint((edges[:-1] + edges[1:]) / 2), tops
        # Gauss-Legendre between the knots, with a cell for the floor and one for the ceiling.
        flat = all(isinstance(density, Histogram) for density in self.densities)
        nodes, weights = np.polynomial.legendre.leggauss(1 if flat else _NODES)
        scores = np.concatenate([[self.least], (starts + widths * (nodes + 1) / 2).ravel(), [self.most]])
        chances = _mixed(self._likelihoods(scores)) * np.concatenate([[1], (widths * weights / 2).ravel(), [1]])
        return chances / chances.sum(axis=1, keepdims=True), scores, scores[:-1]


Graded = Grades | Scores


def _mixed(parts: Floats) -> Floats:
    return np.asarray(STRAY * parts[0] + (1 - STRAY) * parts[1:])
