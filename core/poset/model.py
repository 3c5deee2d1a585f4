"""Sequential classification on a finite poset (Ferguson and Tatsuoka), exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress
from typing import Self

import numpy as np

from core import chance
from core.arrays import Bools, Floats, Ints, Seeds
from core.belief import Candidates, Estimate, Label, Statistic, tell_by_halves
from core.enumeration import MAX_CELLS, Enumeration
from core.errors import ModelError
from core.logs import NEVER, SAME_ODDS, greatest, log_of
from core.poset.bank import Bank
from core.poset.items import Event, Item
from core.poset.masses import masses_of
from core.poset.merging import merge
from core.poset.panels import Panel
from core.poset.space import Space
from core.selection import binary_information
from core.stock import Stock


class PosetModel:
    """`prior` is a weight for each state of the space; without it they are equally likely.

    >>> from core.poset.items import dina
    >>> from core.poset.space import all_profiles
    >>> from core.progress import Progress
    >>> model = PosetModel(all_profiles({"add": []}), [dina("q", (0,), guess=0.2, slip=0.2)])
    >>> Progress.start(model).after((0, 1)).belief.marginals().round(3)
    array([[0.8]])
    """

    def __init__(self, space: Space, items: Sequence[Item], prior: Floats | None = None) -> None:
        weights = np.ones(space.has.shape[1]) if prior is None else prior
        if not weights.max() > 0:
            raise ModelError("The prior gives no state any weight.")
        weights = weights / weights.max()
        weights /= weights.sum()
        self.space, self.features = space, space.features
        self.merged = merge(space.has, weights, items)
        self.bank = Bank(items, self.merged.has)
        self.size = max(len(self.merged.prior), len(items))
        self.label = lru_cache(maxsize=4096)(self._label)
        self.joint_label = lru_cache(maxsize=256)(self._joint_label)
        self._codes = {item.name: code for code, item in enumerate(items)}
        self._log_prior = log_of(self.merged.prior / self.merged.prior.max())
        self.shares = np.divide(weights, self.merged.prior[self.merged.of], out=weights * 0, where=weights > 0)
        self._feature_masses = masses_of([Event((row,)) for row in range(len(space.has))], space.has)

    def item_code(self, name: str) -> int:
        return self._codes[name]

    def item_name(self, code: int) -> str:
        return self.bank.items[code].name

    def prior(self, subjects: int = 1) -> "PosetBelief":
        log_odds = np.broadcast_to(self._log_prior, (subjects, len(self._log_prior)))
        return PosetBelief(
            self, log_odds, Stock.full(subjects, self.bank.repeatable, self.bank.costs), np.zeros(subjects, np.intp)
        )

    def respond(self, states: Ints, items: Ints, shares: Floats) -> Floats:
        return self.bank.respond(states, items, shares)

    @cached_property
    def enumeration(self) -> Enumeration | None:
        merged, items = self.merged, self.bank.items
        states = len(merged.prior)
        if max(2 * len(items), len(self.features)) * states > MAX_CELLS:
            return None
        rows = [item.outcome_rows() for item in items]
        starts = np.cumsum([0, *(len(outcomes) for _, outcomes in rows)])
        if starts[-1] * states > MAX_CELLS:
            return None
        chances, outcomes = np.empty((starts[-1], states)), np.empty(starts[-1])
        for item, (by_level, own), span in zip(items, rows, map(slice, starts, starts[1:]), strict=True):
            chances[span], outcomes[span] = by_level.T.take(item.levels(merged.has), axis=1), own
        has = np.array([np.bincount(merged.of, self.shares * row, states) for row in self.space.has], np.float64)
        banded = any(item.response.banded for item in items if item.response)
        return Enumeration(chances, starts, outcomes, has, np.arange(states), banded)

    def labels(self, states: Ints) -> list[Label]:
        return [self.label(state) for state in states.tolist()]

    def marginals(self, posterior: Floats) -> Floats:
        """Within a merged state, the members keep the proportions of the prior."""
        return self._feature_masses(posterior.take(self.merged.of, axis=1) * self.shares).clip(0, 1)

    def _joint_label(self, marks: bytes) -> Label:
        """One label for all of the merged states marked, a bit for each."""
        merged = self.merged
        states = np.unpackbits(np.frombuffer(marks, np.uint8), count=len(merged.prior)).astype(np.bool_)
        holds = np.array([not (states > row).any() for row in merged.always])
        ever = np.array([(states & row).any() for row in merged.ever])
        return self._named(states[merged.of] if self.space.explicit else None, holds, ever)

    def _label(self, state: int) -> Label:
        merged = self.merged
        members = merged.of == state if self.space.explicit else None
        return self._named(members, merged.always[:, state], merged.ever[:, state])

    def _named(self, points: Bools | None, holds: Bools, ever: Bools) -> Label:
        names = holds if points is None else points & self.merged.possible
        return Label(*(tuple(compress(self.features, marked)) for marked in (names, holds, ever & ~holds)))


@dataclass(frozen=True, eq=False)
class PosetBelief:
    model: PosetModel
    log_odds: Floats
    """`[subjects, merged states]`, against the likeliest. In logarithms, a state at 1e-400 can come back."""
    stock: Stock
    conflicts: Ints
    exact: bool = True

    @cached_property
    def posterior(self) -> Floats:
        odds = np.exp(self.log_odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    @cached_property
    def _masses(self) -> Floats:
        return self.model.bank.masses(self.posterior)

    def tell(self, items: Ints, outcomes: Floats) -> "PosetBelief":
        log_odds = self.model.bank.log_likelihood(items, outcomes)
        log_odds += self.log_odds
        top = log_odds.max(axis=1, keepdims=True)
        impossible = top[:, 0] < NEVER / 2
        if impossible.any():
            if items.shape[1] > 1:
                return tell_by_halves(self, items, outcomes)
            log_odds[impossible], top[impossible] = self.log_odds[impossible], 0
        log_odds -= top
        return PosetBelief(self.model, log_odds, self.stock.after(items, outcomes), self.conflicts + impossible)

    def take(self, subjects: Ints) -> "PosetBelief":
        return PosetBelief(self.model, self.log_odds[subjects], self.stock.take(subjects), self.conflicts[subjects])

    def limited_to(self, available: Bools) -> Self:
        return replace(self, stock=self.stock.limited_to(available))

    def candidates(self) -> Candidates:
        return self.stock.candidates()

    def expect(self, statistic: Statistic) -> Floats:
        return self.model.bank.expect(statistic, self._masses)

    def information(self) -> Floats:
        return self.with_graded(binary_information(self), Panel.information)

    def with_graded(self, scores: Floats, measure: Callable[[Panel, Floats], Floats]) -> Floats:
        """`[subjects, items]` scores that hold for binary items, with `measure` filled in for the others."""
        for panel in self.model.bank.panels:
            scores[:, panel.codes] = measure(panel, panel.level_masses(self._masses)).T
        return scores

    def weights(self) -> Floats:
        return self.posterior

    def masses_if_likeliest(self) -> Floats:
        """Of the bank's events, were the likeliest state certain."""
        certain = np.zeros(self.log_odds.shape)
        certain[np.arange(len(certain)), self._leaders().argmax(axis=1)] = 1
        return self.model.bank.masses(certain)

    def marginals(self) -> Floats:
        return self.model.marginals(self.posterior)

    def confidence(self) -> Floats:
        return np.asarray(self.posterior.max(axis=1))

    def pressing(self, subjects: Ints) -> Floats:
        return np.zeros((len(subjects), len(self.model.bank.items)))

    def decisions(self) -> list[Estimate]:
        leaders = self._leaders()
        labels = self.model.labels(leaders.argmax(axis=1))
        for subject in np.flatnonzero(np.count_nonzero(leaders, axis=1) > 1):
            labels[subject] = self.model.joint_label(np.packbits(leaders[subject]).tobytes())
        return list(map(Estimate, labels, self.posterior.sum(axis=1, where=leaders).clip(max=1).tolist()))

    def estimates_of(self, labels: Sequence[Label]) -> list[Estimate]:
        model, estimates = self.model, []
        for label, posterior in zip(labels, self.posterior, strict=True):
            fits = model.space.fitting(label.holds, label.undetermined)
            probability = min(1.0, float(posterior[model.merged.of[fits]] @ model.shares[fits]))
            names = tuple(compress(model.features, fits)) if model.space.explicit else label.names
            estimates.append(Estimate(label._replace(names=names), probability))
        return estimates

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

    def _leaders(self) -> Bools:
        return self.log_odds >= -SAME_ODDS
