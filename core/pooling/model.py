"""The exact posterior over which of a few specimens are positive, and what every pool of them would tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Estimate, Label, Statistic
from core.enumeration import MAX_CELLS, Enumeration, binary_rows
from core.lazy import cached_property
from core.logs import log_of
from core.pooling import subsets
from core.poset.transform import superset_sums
from core.selection import binary_information
from core.stock import Stock
from core.weighed import Weighed

MAX_SPECIMENS = 20
BLOCK = 16
"""The most specimens that are weighed together where `MAX_SPECIMENS` would take too long."""
SEPARATOR = ","
"""A pool's name lists its specimens."""

_NEGLIGIBLE = 1e-14


class Assay(NamedTuple):
    sensitivity: float
    specificity: float
    max_pool: int = MAX_SPECIMENS
    dilution: float = 0

    @property
    def block(self) -> int:
        """`BLOCK`, less what would be left over from small pools."""
        return BLOCK if self.max_pool > BLOCK // 2 else BLOCK - BLOCK % self.max_pool

    def positive(self, positives: Ints, sizes: Ints) -> Floats:
        """The chance of a positive result with r positive of n: a r / (r + h (n - r)), by Tatsuoka, Chen and Lu.

        >>> Assay(0.95, 0.99, dilution=0.005).positive(np.array([0, 1, 16]), np.array(16)).round(3)
        array([0.01 , 0.884, 0.95 ])
        """
        strength = positives / np.maximum(positives + self.dilution * (sizes - positives).clip(0), 1)
        return np.where(positives > 0, self.sensitivity * strength, 1 - self.specificity)


class PoolModel:
    """States and pools are both sets of specimens, coded as in `subsets`. `log_prior` is for every state."""

    def __init__(self, specimens: tuple[str, ...], log_prior: Floats, assay: Assay) -> None:
        self.features, self.assay, self.size = specimens, assay, len(log_prior)
        self._log_prior = log_prior - log_prior.max()

    @classmethod
    def independent(cls, specimens: tuple[str, ...], priors: Floats, assay: Assay) -> "PoolModel":
        return cls(specimens, subsets.totals(np.log(priors / (1 - priors))), assay)

    def item_code(self, name: str) -> int:
        places = {specimen: place for place, specimen in enumerate(self.features)}
        return sum(1 << places[specimen] for specimen in set(name.split(SEPARATOR)))

    def item_name(self, code: int) -> str:
        return SEPARATOR.join(self.labels(np.array([code]))[0].holds)

    def prior(self, subjects: int = 1) -> "PoolBelief":
        sizes = subsets.sizes(len(self.features))
        offered = np.broadcast_to((sizes > 0) & (sizes <= self.assay.max_pool), (subjects, self.size))
        stock = Stock(offered, np.ones(self.size, np.bool_), np.ones(self.size))
        return PoolBelief(self, np.broadcast_to(self._log_prior, offered.shape), stock, np.zeros(subjects, np.intp))

    def success(self, states: Ints, pools: Ints) -> Floats:
        return self.assay.positive(*(np.bitwise_count(sets).astype(np.intp) for sets in (states & pools, pools)))

    def respond(self, states: Ints, items: Ints, shares: Floats) -> Floats:
        return (shares < self.success(states, items)).astype(np.float64)

    def log_likelihood(self, items: Ints, outcomes: Floats) -> Floats:
        total = np.zeros((len(items), self.size))
        for subject, response in zip(*np.nonzero(~np.isnan(outcomes)), strict=True):
            total[subject] += self.log_chances(int(items[subject, response]), bool(outcomes[subject, response]))
        return total

    def log_chances(self, pool: int, positive: bool) -> Floats:
        """`[states]`."""
        work = _kept_log_chances if len(self.features) <= BLOCK else _log_chances
        return work(self.assay, len(self.features), pool, positive)

    def marginals(self, posterior: Floats) -> Floats:
        return subsets.member_masses(posterior).clip(0, 1)

    def labels(self, states: Ints) -> list[Label]:
        return [self._label(row, row) for row in subsets.members(states, len(self.features))]

    def label_of_all(self, states: Bools) -> Label:
        rows = subsets.members(np.flatnonzero(states), len(self.features))
        return self._label(np.asarray(rows.all(axis=0)), np.asarray(rows.any(axis=0)))

    @cached_property
    def enumeration(self) -> Enumeration | None:
        if 2 * self.size**2 > MAX_CELLS:
            return None
        sets = subsets.every(len(self.features))
        positive = self.success(sets, sets[:, None])
        has = subsets.members(sets, len(self.features)).T.astype(np.float64)
        return Enumeration(*binary_rows(positive), has, sets)

    def _label(self, always: Bools, ever: Bools) -> Label:
        holds = tuple(compress(self.features, always))
        return Label(holds, holds, tuple(compress(self.features, ever & ~always)))


@dataclass(frozen=True, eq=False)
class PoolBelief(Weighed[PoolModel]):
    @cached_property
    def clean(self) -> Floats:
        """`[subjects, pools]`: the probability that a pool holds no positive specimen, from one zeta transform."""
        return superset_sums(self.posterior[:, ::-1].copy())

    def heights(self) -> Floats:
        """`[subjects, pools]`: the mass at or above each pool's test."""
        return 1 - self.clean

    def expect(self, statistic: Statistic) -> Floats:
        assay, specimens = self.model.assay, len(self.model.features)
        counts = np.arange(specimens + 1)
        values = statistic(assay.positive(counts[:, None], counts))
        if not assay.dilution:
            return np.asarray(self.clean * (values[0, 0] - values[1, 1]) + values[1, 1])
        # Newton's series: a function of the count r is the sum of its kth differences times C(r, k).
        # It alternates, and rounding can cost 3**specimens / 1e16: under 1e-8 at 16, the most that rounds ask of it.
        means = np.full(self.posterior.shape, values[0, 0])
        for moment in self._binomial_moments:
            values = np.diff(values, axis=0)
            means += moment * values[0].take(subsets.sizes(specimens))
        return means

    def information(self) -> Floats:
        return binary_information(self)

    def estimates_of(self, labels: Sequence[Label]) -> list[Estimate]:
        model, estimates = self.model, []
        for label, posterior in zip(labels, self.posterior, strict=True):
            holds, free = (subsets.coded(np.isin(model.features, some)) for some in (label.holds, label.undetermined))
            estimates.append(Estimate(label, subsets.mass_of(posterior, int(holds), int(free))))
        return estimates

    def about(self, kept: Bools) -> "PoolBelief":
        """One subject's belief about some of the specimens alone, which is all that pools of those need."""
        if kept.all():
            return self
        places = subsets.totals(np.where(kept, 1 << (kept.cumsum() - kept), 0))
        weights = np.bincount(places, self.posterior[0]).astype(np.float64)
        belief = PoolModel(tuple(compress(self.model.features, kept)), log_of(weights), self.model.assay).prior()
        still_open = self.stock.open[:, subsets.totals(1 << np.flatnonzero(kept))]
        return replace(belief, stock=replace(belief.stock, open=still_open))

    @cached_property
    def _binomial_moments(self) -> list[Floats]:
        """For k from 1, `[subjects, pools]`: the mean of C(r, k), which counts a pool's wholly positive k-subsets."""
        specimens, wholly, moments = len(self.model.features), superset_sums(self.posterior), []
        for size in range(1, specimens + 1):
            moments.append(subsets.subset_sums(wholly * (subsets.sizes(specimens) == size)))
            if moments[-1][:, -1].max() < _NEGLIGIBLE:
                break
        return moments


def _log_chances(assay: Assay, specimens: int, pool: int, positive: bool) -> Floats:
    chances = assay.positive(np.arange(pool.bit_count() + 1), np.array(pool.bit_count()))
    return log_of(chances if positive else 1 - chances).take(
        subsets.sizes(specimens).take(subsets.every(specimens) & pool)
    )


_kept_log_chances = lru_cache(maxsize=16)(_log_chances)
"""Of half a megabyte each, at most."""
