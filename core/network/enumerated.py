"""The posterior over every combination of a few conditions, for a whole batch of subjects at once."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.lazy import cached_property
from core.logs import NEVER, greatest, normalised
from core.network.posterior import Cloud, Combination, Quality
from core.network.table import Table
from core.selection import success


@dataclass(frozen=True, eq=False)
class EveryCombination:
    table: Table
    sets: Bools
    """`[states, conditions]`, the empty set first."""
    log_probabilities: Floats
    """`[subjects, states]`."""
    quality = Quality(exact=True, converged=True, scores_from_draws=False)

    @cached_property
    def _weights(self) -> Floats:
        return np.exp(self.log_probabilities)

    @cached_property
    def marginals(self) -> Floats:
        return np.asarray(self._weights @ self.sets.astype(np.float64)).clip(max=1)

    @property
    def none(self) -> Floats:
        return self._weights[:, 0]

    @property
    def confidence(self) -> Floats:
        top = self._weights.max(axis=1)
        return np.where(top > self.none, top, 0)

    def take(self, subjects: Ints) -> "EveryCombination":
        return replace(self, log_probabilities=self.log_probabilities[subjects])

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
