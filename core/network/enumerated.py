"""The posterior over every combination of a few conditions, for a whole batch of subjects at once."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.lazy import cached_property
from core.logs import NEVER, greatest, normalised
from core.network.groups import all_subsets
from core.network.posterior import Cloud, Combination, Quality
from core.network.table import Table
from core.selection import success


def log_products(log_on: Floats, log_off: Floats) -> Floats:
    """From `[subjects, conditions]` to `[subjects, states]`, for independent conditions: each half, then every pair."""
    logs = np.concatenate([log_on, log_off], axis=1)
    lower, upper = (logs @ half for half in _halves(log_on.shape[1]))
    return np.asarray(upper[:, :, None] + lower[:, None]).reshape(len(logs), -1)


@cache
def _halves(conditions: int) -> tuple[Floats, Floats]:
    """For the first half of the conditions and for the rest, `[2 x conditions, subsets]`: those in, then those out."""
    halves = []
    for own in np.array_split(np.arange(conditions), 2):
        halves.append(half := np.zeros((2, conditions, 1 << len(own))))
        half[:, own] = all_subsets(len(own)).T, ~all_subsets(len(own)).T
    return halves[0].reshape(2 * conditions, -1), halves[1].reshape(2 * conditions, -1)


@dataclass(frozen=True, eq=False)
class EveryCombination:
    table: Table
    sets: Bools
    """`[states, conditions]`, the empty set first."""
    log_weights: Floats
    """`[subjects, states]`."""
    quality = Quality(exact=True, converged=True, scores_from_draws=False)

    @cached_property
    def _weights(self) -> Floats:
        weights: Floats = np.exp(self.log_weights - self.log_weights.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    @cached_property
    def log_probabilities(self) -> Floats:
        return normalised(self.log_weights)

    @cached_property
    def marginals(self) -> Floats:
        lower, upper = (half[: len(half) // 2].T for half in _halves(self.sets.shape[1]))
        grid = self._weights.reshape(-1, len(upper), len(lower))
        return np.asarray(np.minimum(grid.sum(axis=1) @ lower + grid.sum(axis=2) @ upper, 1))

    @property
    def none(self) -> Floats:
        return self._weights[:, 0]

    @property
    def confidence(self) -> Floats:
        top = self._weights.max(axis=1)
        return np.where(top > self.none, top, 0)

    def take(self, subjects: Ints) -> "EveryCombination":
        return replace(self, log_weights=self.log_weights[subjects])

    def expect(self, statistic: Statistic) -> Floats:
        return self.table.total(statistic, self._weights)

    def success_given(self, condition: int) -> Floats:
        given = normalised(np.where(self.sets[:, condition], self.log_probabilities, NEVER))
        return self.table.total(success, np.exp(given))

    def clouds(self) -> list[Cloud]:
        return [Cloud(self.table, self._weights, self.log_probabilities)]

    def weights(self) -> Floats:
        return self._weights

    def between(self, least: Bools, most: Bools) -> Floats:
        return np.asarray(self._weights.sum(axis=1, where=~(least @ ~self.sets.T | ~most @ self.sets.T)))

    def likeliest(self, count: int) -> list[list[Combination]]:
        return [
            [
                (tuple(np.flatnonzero(self.sets[state]).tolist()), float(weights[state]))
                for state in greatest(row, count).tolist()
                if row[state] > NEVER / 2
            ]
            for row, weights in zip(self.log_probabilities, self._weights, strict=True)
        ]

    def draw(self, generator: np.random.Generator) -> Bools:
        sums = self._weights.cumsum(axis=1)
        drawn = self.sets[(sums <= generator.random() * sums[:, -1:]).sum(axis=1)]
        return np.column_stack([drawn, np.zeros(len(drawn), np.bool_)])
