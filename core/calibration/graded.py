"""The part that one item with categories or a score takes in a fit."""

from dataclasses import replace
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.families import Family, Histogram, Normal, Range
from core.calibration.monotone import isotonic
from core.poset import densities
from core.poset.responses import STRAY, Graded, Grades, Scores

Form = Literal["normal", "smooth"]

_LEAST_LOG = -700.0
"""What a held distribution says is impossible is taken as this unlikely."""


class GradedItem:
    """`rising` has its levels from that with none of its skills to that with all. One that is `held` has no shape.

    Its outcomes are also cut in two, as evenly as may be. The better part serves as "right" wherever that will do:
    to start from, and to judge the fit. Without a `form`, a score keeps that of its densities.
    """

    def __init__(self, previous: Graded, outcomes: Floats, rising: Ints, held: bool, form: Form | None) -> None:
        self.previous, self._rising, self.levels = previous, rising, len(rising)
        self.values, counts = np.unique(outcomes[~np.isnan(outcomes)], return_counts=True)
        self.counts = counts.astype(np.float64)
        self.codes = np.searchsorted(self.values, outcomes)
        """`[subjects]`: places among the distinct `values`, or one past the end for no outcome."""
        self.family: Family
        if isinstance(previous, Grades):
            self._sign, whole, self._log_stray = 1, True, None
            self.family = Histogram.of_categories(self.values, previous.chances.shape[1])
        else:
            self._sign, whole = 1 if previous.rising else -1, previous.whole
            self._log_stray = np.log(STRAY * previous.stray(self.values))
            tabulated = any(isinstance(density, densities.Histogram) for density in previous.densities)
            make = Histogram.smooth if form == "smooth" or (tabulated and not form) else Normal.around
            self.family = make(self.values, self.counts, Range(previous.least, previous.most, whole))
        last = int(np.abs(self.counts.cumsum() - self.counts.sum() / 2)[: max(1, len(self.values) - 1)].argmin())
        self.cut = float(self.values[last] + 0.5 if whole else self.values[last : last + 2].mean())
        self.size = 0 if held else self.levels * self.family.width
        self._held = previous.log_likelihood(self.values).T.clip(min=_LEAST_LOG) if held else None

    def is_better(self, outcomes: Floats) -> Floats:
        return np.where(np.isnan(outcomes), np.nan, self._sign * (outcomes - self.cut) > 0)

    def start(self, success: Floats) -> Floats:
        """A shape with roughly these `[levels]` chances of the better part."""
        shares = np.where(self.is_better(self.values), success[:, None], 1 - success[:, None])
        return self.family.improved(self.counts * shares).ravel()[: self.size]

    def logs(self, shape: Floats) -> Floats:
        """`[levels, values]`, with stray scores allowed for as the engine does."""
        if self._held is not None:
            return self._held
        logs = self.family.logs(self._by_level(shape))
        if self._log_stray is None:
            return logs
        return np.asarray(np.log((1 - STRAY) * np.exp(logs.clip(min=_LEAST_LOG)) + np.exp(self._log_stray)))

    def improved(self, counts: Floats, shape: Floats, logs: Floats, monotone: bool) -> Floats:
        """A step of EM. Levels whose outcomes run against the item's direction share one distribution.

        So a skill cannot turn into its opposite, which would fit just as well.
        """
        if not self.size:
            return shape
        by_level, together = self._by_level(shape), None
        if (monotone or self.runs_backwards(counts)) and self.levels > 1:
            fitted = np.empty(self.levels)
            fitted[self._rising] = isotonic(self._means(counts)[self._rising], counts.sum(axis=1)[self._rising] + 1e-12)
            together = np.abs(fitted - fitted[:, None]) <= 1e-9
        if self._log_stray is not None:
            counts = counts * -np.expm1(self._log_stray - logs).clip(max=0)
        if together is not None:
            counts, by_level = together @ counts, by_level[together.argmax(axis=1)]
        return self.family.improved(counts, by_level).ravel()

    def runs_backwards(self, counts: Floats) -> bool:
        """Whether those with all of its skills did worse than those with none."""
        none, every = self._rising[[0, -1]]
        means = self._means(counts)
        return bool(min(counts[none].sum(), counts[every].sum()) > 1e-6 and means[every] < means[none])

    def parameters(self, shape: Floats) -> Floats:
        return self.family.parameters(self._by_level(shape))

    def response(self, shape: Floats, counts: Floats | None = None) -> Graded:
        """As the engine takes it. Given the expected counts, it is smoothed for use."""
        if not self.size:
            return self.previous
        rows = self.parameters(shape) if counts is None else self.family.smoothed(counts, self._by_level(shape))
        if isinstance(self.previous, Grades):
            return Grades(tuple(map(tuple, rows.tolist())))
        if isinstance(self.family, Histogram):
            ends = self.family.edges[[0, -1]].tolist()
            return replace(
                self.previous, densities=tuple(densities.Histogram(ends[0], ends[1], tuple(r)) for r in rows.tolist())
            )
        return replace(self.previous, densities=tuple(densities.Normal(*row) for row in rows.tolist()))

    def success(self, shape: Floats) -> Floats:
        """`[levels]` chances of the better part."""
        response = self.response(shape)
        if isinstance(response, Scores):
            return 1 - response.below(self.cut) if response.rising else response.below(self.cut)
        return np.asarray(response.chances[:, int(self.cut) + 1 :].sum(axis=1))

    def _by_level(self, shape: Floats) -> Floats:
        return shape.reshape(self.levels, -1)

    def _means(self, counts: Floats) -> Floats:
        """Mean ranks in the item's direction, from -½ to ½. A stray score hardly moves them."""
        ranks = (self.counts.cumsum() - self.counts / 2) / self.counts.sum() - 0.5
        return np.asarray(self._sign * (counts @ ranks) / (counts.sum(axis=1) + 1e-12))
