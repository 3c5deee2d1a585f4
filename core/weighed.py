"""A belief that keeps a weight for every state, as posets and pools do."""

from dataclasses import dataclass, replace
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from core import chance
from core.arrays import Bools, Floats, Ints, Seeds
from core.belief import Candidates, Estimate, Label, Model, tell_by_halves
from core.lazy import cached_property
from core.logs import NEVER, SAME_ODDS, greatest
from core.stock import Stock


class WeighedModel(Model, Protocol):
    def log_likelihood(self, items: Ints, outcomes: Floats) -> Floats:
        """`[subjects, states]`, of all the `[subjects, responses]` together, in a new array."""

    def marginals(self, posterior: Floats) -> Floats: ...

    def label_of_all(self, states: Bools) -> Label:
        """One label for all of the states marked."""


M = TypeVar("M", bound=WeighedModel, covariant=True)


@dataclass(frozen=True, eq=False)
class Weighed(Generic[M]):
    model: M
    log_odds: Floats
    """`[subjects, states]`, against the likeliest. In logarithms, a state at 1e-400 can come back."""
    stock: Stock
    conflicts: Ints
    exact: bool = True

    @cached_property
    def posterior(self) -> Floats:
        odds = np.exp(self.log_odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def tell(self, items: Ints, outcomes: Floats) -> Self:
        log_odds = self.model.log_likelihood(items, outcomes)
        log_odds += self.log_odds
        top = log_odds.max(axis=1, keepdims=True)
        impossible = top[:, 0] < NEVER / 2
        if impossible.any():
            if items.shape[1] > 1:
                return tell_by_halves(self, items, outcomes)
            log_odds[impossible], top[impossible] = self.log_odds[impossible], 0
        log_odds -= top
        return type(self)(self.model, log_odds, self.stock.after(items, outcomes), self.conflicts + impossible)

    def take(self, subjects: Ints) -> Self:
        return type(self)(self.model, self.log_odds[subjects], self.stock.take(subjects), self.conflicts[subjects])

    def limited_to(self, available: Bools) -> Self:
        return replace(self, stock=self.stock.limited_to(available))

    def candidates(self) -> Candidates:
        return self.stock.candidates()

    def weights(self) -> Floats:
        return self.posterior

    def marginals(self) -> Floats:
        return self.model.marginals(self.posterior)

    def confidence(self) -> Floats:
        return np.asarray(self.posterior.max(axis=1))

    def pressing(self, subjects: Ints) -> Floats:
        return np.zeros((len(subjects), len(self.stock.costs)))

    def decisions(self) -> list[Estimate]:
        leaders = self.leaders()
        labels = self.model.labels(leaders.argmax(axis=1))
        for subject in np.flatnonzero(np.count_nonzero(leaders, axis=1) > 1):
            labels[subject] = self.model.label_of_all(leaders[subject])
        return list(map(Estimate, labels, self.posterior.sum(axis=1, where=leaders).clip(max=1).tolist()))

    def likeliest(self, count: int) -> list[list[Estimate]]:
        estimates = []
        for log_odds, posterior in zip(self.log_odds, self.posterior, strict=True):
            states = greatest(log_odds, count)
            estimates.append(list(map(Estimate, self.model.labels(states), posterior[states].tolist())))
        return estimates

    def draw(self, seeds: Seeds) -> Ints:
        shares = chance.uniform(seeds)
        sums = self.posterior.cumsum(axis=1)
        return np.array([row.searchsorted(shares * row[-1], side="right") for row in sums])

    def leaders(self) -> Bools:
        return self.log_odds >= -SAME_ODDS
