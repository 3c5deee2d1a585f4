"""The distributions that can be fitted to the outcomes of an item that is not just right or wrong.

A family knows the distinct outcomes that were recorded, and sees the data as `[levels, outcomes]` expected counts. A
`[levels, width]` *shape* picks one distribution for each level. Any numbers are a valid shape, so that the ascent
may extrapolate.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from core.arrays import Floats, Ints
from core.lazy import cached_property

_EDGE = 1e-7
_BINS = 100
_MOST_WHOLE_BINS = 200
_MOST_CURVES = 16
_FARTHEST = 30
_NARROWEST = 0.05
"""A standard deviation is at least this share of all the scores' own. Else ties would have infinite likelihood."""


class Range(NamedTuple):
    low: float
    high: float
    whole: bool

    @property
    def ends(self) -> tuple[float, float]:
        """A whole number stands for all that rounds to it."""
        return self.low - self.whole / 2, self.high + self.whole / 2


class Family(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def freedom(self) -> int:
        """The number of parameters at each level."""

    def logs(self, shape: Floats) -> Floats:
        """`[levels, outcomes]` log probabilities or densities."""

    def improved(self, counts: Floats, shape: Floats | None = None) -> Floats:
        """A shape under which the counts are at least as likely; with none to start from, a rough fit."""

    def parameters(self, shape: Floats) -> Floats:
        """`[levels, …]`, as a document states them."""

    def smoothed(self, counts: Floats, shape: Floats) -> Floats:
        """`parameters` with one response more, spread widely, so that no outcome rules a level out."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """Equal bins, whose probabilities are a mixture of fixed `[curves, bins]`. A shape holds the roots of its weights.

    With a curve for each bin, this is any distribution of categories.
    """

    values: Floats
    span: Range
    curves: Floats
    piled: bool = False
    """Whether the two outermost bins lie beyond the range, for the probabilities of a continuous floor and ceiling."""

    @classmethod
    def of_categories(cls, values: Floats, categories: int) -> Self:
        return cls(values, Range(0, categories - 1, whole=True), np.eye(categories))

    @classmethod
    def smooth(cls, values: Floats, counts: Floats, span: Range) -> Self:
        """Quadratic B-splines, about the cube root of the responses in number, and closest where the scores are.

        A floor or a ceiling that was reached gets a curve of its own.
        """
        from scipy.interpolate import BSpline

        (low, high), points = span.ends, int(span.high - span.low) + 1
        bins = points if span.whole and points <= _MOST_WHOLE_BINS else _BINS
        wanted = int(np.clip(round(counts.sum() ** (1 / 3)), 4, _MOST_CURVES))
        if bins <= wanted + 2:
            return cls(values, span, np.eye(bins))
        shares = 0.7 * counts.cumsum() / counts.sum() + 0.3 * (values - values[0]) / (np.ptp(values) or 1)
        inner = np.interp(np.linspace(0, 1, wanted), shares, (values - low) / (high - low) * bins)
        knots = np.pad(np.unique([0, *np.rint(inner), bins]), 2, "edge")
        curves = BSpline.design_matrix(np.arange(bins) + 0.5, knots, 2).toarray().T
        reached = np.isin([span.low, span.high], values)
        piled = bool(reached.any()) and not span.whole
        curves = np.pad(curves, [(0, 0), (int(piled), int(piled))])
        curves = np.vstack([curves, np.eye(curves.shape[1])[[0, -1]][reached]])
        curves = curves[curves.any(axis=1)]
        return cls(values, span, curves / curves.sum(axis=1, keepdims=True), piled)

    @property
    def width(self) -> int:
        return len(self.curves)

    @property
    def freedom(self) -> int:
        return int(min(self.curves.shape)) - 1

    def logs(self, shape: Floats) -> Floats:
        widths = np.diff(self.edges)
        widths[[0, -1] if self.piled else []] = 1
        return np.asarray(np.log(self.parameters(shape) / widths + 1e-300)[:, self._bin])

    def improved(self, counts: Floats, shape: Floats | None = None) -> Floats:
        weights = np.ones((len(counts), self.width)) if shape is None else self._weights(shape)
        binned = np.array([np.bincount(self._bin, row, self.curves.shape[1]) for row in counts]) + 1e-300
        for _ in range(1 if self.width == self.curves.shape[1] else 4):
            weights = weights * ((binned / (weights @ self.curves + 1e-300)) @ self.curves.T)
            weights /= weights.sum(axis=1, keepdims=True)
        return np.sqrt(weights)

    def parameters(self, shape: Floats) -> Floats:
        return self._weights(shape) @ self.curves

    def smoothed(self, counts: Floats, shape: Floats) -> Floats:
        sizes = counts.sum(axis=1, keepdims=True)
        return np.asarray((self.parameters(shape) * sizes + 1 / self.curves.shape[1]) / (sizes + 1))

    def _weights(self, shape: Floats) -> Floats:
        weights = shape**2 + _EDGE / self.width
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def edges(self) -> Floats:
        (low, high), bins = self.span.ends, self.curves.shape[1]
        beyond = (high - low) / (bins - 2) if self.piled else 0
        return np.linspace(low - beyond, high + beyond, bins + 1)

    @cached_property
    def _bin(self) -> Ints:
        bins, last = np.searchsorted(self.edges[1:-1], self.values, "right"), self.curves.shape[1] - 1
        inner = bins.clip(self.piled, last - self.piled)
        return np.where(self.values <= self.span.low, 0, np.where(self.values >= self.span.high, last, inner))


class Normal:
    """A normal that is censored at the ends of the range, and rounded if the scores are whole.

    A shape holds the mean and the log of the standard deviation, in `unit`s from the `centre`. What censoring or
    rounding hides is missing data to EM, which fills in the moments of the truncated normal.
    """

    width = freedom = 2

    def __init__(self, values: Floats, span: Range, centre: float, unit: float) -> None:
        self._centre, self._unit = centre, unit
        self._points = self._scaled(values)
        self._hidden = np.flatnonzero(span.whole | (values <= span.low) | (values >= span.high))
        hidden = values[self._hidden]
        self._from = self._scaled(np.where(hidden <= span.low, -np.inf, hidden - span.whole / 2))
        self._to = self._scaled(np.where(hidden >= span.high, np.inf, hidden + span.whole / 2))
        self._least, self._most = np.array([-_FARTHEST, np.log(_NARROWEST)]), np.array([_FARTHEST, np.log(_FARTHEST)])

    @classmethod
    def around(cls, values: Floats, counts: Floats, span: Range) -> Self:
        """Measured by the median and the spread of all the scores, without the few that may be stray."""
        low, centre, high = np.quantile(values, [0.025, 0.5, 0.975], weights=counts, method="inverted_cdf").tolist()
        return cls(values, span, centre, (high - low or span.high - span.low) / 4)

    def logs(self, shape: Floats) -> Floats:
        mean, sd = self._moments(shape)
        logs = -0.5 * ((self._points - mean) / sd) ** 2 - np.log(sd * self._unit * np.sqrt(2 * np.pi))
        logs[:, self._hidden] = _log_between((self._from - mean) / sd, (self._to - mean) / sd)
        return np.asarray(logs)

    def improved(self, counts: Floats, shape: Floats | None = None) -> Floats:
        first, spread = np.tile(self._points, (len(counts), 1)), np.zeros(counts.shape)
        if shape is not None and self._hidden.size:
            mean, sd = self._moments(shape)
            shift, variance = _truncated((self._from - mean) / sd, (self._to - mean) / sd)
            first[:, self._hidden], spread[:, self._hidden] = mean + sd * shift, sd**2 * variance
        shares = counts + 1e-15
        shares /= shares.sum(axis=1, keepdims=True)
        mean = (shares * first).sum(axis=1, keepdims=True).clip(self._least[0], self._most[0])
        variance = (shares * (spread + (first - mean) ** 2)).sum(axis=1, keepdims=True)
        return np.hstack([mean, np.log(variance + 1e-300) / 2]).clip(self._least, self._most)

    def parameters(self, shape: Floats) -> Floats:
        mean, sd = self._moments(shape)
        return np.hstack([self._centre + self._unit * mean, self._unit * sd])

    def smoothed(self, counts: Floats, shape: Floats) -> Floats:
        (mean, sd), sizes = self._moments(shape), counts.sum(axis=1, keepdims=True)
        return self.parameters(np.hstack([mean * sizes / (sizes + 1), np.log((sd**2 * sizes + 1) / (sizes + 1)) / 2]))

    def _scaled(self, scores: Floats) -> Floats:
        return (scores - self._centre) / self._unit

    def _moments(self, shape: Floats) -> tuple[Floats, Floats]:
        shape = shape.clip(self._least, self._most)
        return shape[:, :1], np.exp(shape[:, 1:])


def _log_between(low: Floats, high: Floats) -> Floats:
    """The log of a standard normal's mass, taken on the side where the tail is accurate."""
    from scipy.special import log_ndtr

    near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    return np.asarray(near + np.log(-np.expm1(np.minimum(far - near, -1e-300))))


def _truncated(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a standard normal between two limits."""
    mass = _log_between(low, high) + np.log(2 * np.pi) / 2
    at_low, at_high = np.exp(-(low**2) / 2 - mass), np.exp(-(high**2) / 2 - mass)
    mean = at_low - at_high
    return mean, np.maximum(1 + low.clip(-1e9, 1e9) * at_low - high.clip(-1e9, 1e9) * at_high - mean**2, 0)
