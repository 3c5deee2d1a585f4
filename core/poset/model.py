"""Sequential classification on a finite poset (Ferguson and Tatsuoka), exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Estimate, Label, Statistic
from core.enumeration import MAX_CELLS, Enumeration
from core.errors import ModelError
from core.lazy import cached_property
from core.logs import log_of
from core.poset.bank import Bank
from core.poset.items import Event, Item
from core.poset.masses import masses_of
from core.poset.merging import merge
from core.poset.panels import Panel
from core.poset.space import Space
from core.selection import TIE, binary_information, success
from core.stock import Stock
from core.weighed import Weighed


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
        self._joint_labels = lru_cache(maxsize=256)(self._joint_label)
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

    def log_likelihood(self, items: Ints, outcomes: Floats) -> Floats:
        return self.bank.log_likelihood(items, outcomes)

    def label_of_all(self, states: Bools) -> Label:
        return self._joint_labels(np.packbits(states).tobytes())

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
class PosetBelief(Weighed[PosetModel]):
    @cached_property
    def _masses(self) -> Floats:
        return self.model.bank.masses(self.posterior)

    def expect(self, statistic: Statistic) -> Floats:
        return self.model.bank.expect(statistic, self._masses)

    def information(self) -> Floats:
        return self.with_graded(binary_information(self), Panel.information)

    def spread(self) -> Floats:
        """`[subjects, items]`: the variance of the probability of success, widened to categories and scores."""
        return self.with_graded(self.model.bank.variance(self._masses), Panel.spread)

    def heights(self) -> Floats:
        """`[subjects, items]`: the mass at or above each item.

        For an item with more than two probabilities of success, this is how far E p lies from the least of them to
        the greatest. With categories or a score, distances are in total variation.
        """
        bank = self.model.bank
        mass = (self.expect(success) - bank.least) / np.maximum(bank.greatest - bank.least, TIE)
        return self.with_graded(mass, Panel.height)

    def with_graded(self, scores: Floats, measure: Callable[[Panel, Floats], Floats]) -> Floats:
        """`[subjects, items]` scores that hold for binary items, with `measure` filled in for the others."""
        for panel in self.model.bank.panels:
            scores[:, panel.codes] = measure(panel, panel.level_masses(self._masses)).T
        return scores

    def masses_if_likeliest(self) -> Floats:
        """Of the bank's events, were the likeliest state certain."""
        certain = np.zeros(self.log_odds.shape)
        certain[np.arange(len(certain)), self.leaders().argmax(axis=1)] = 1
        return self.model.bank.masses(certain)

    def estimates_of(self, labels: Sequence[Label]) -> list[Estimate]:
        model, estimates = self.model, []
        for label, posterior in zip(labels, self.posterior, strict=True):
            fits = model.space.fitting(label.holds, label.undetermined)
            probability = min(1.0, float(posterior[model.merged.of[fits]] @ model.shares[fits]))
            names = tuple(compress(model.features, fits)) if model.space.explicit else label.names
            estimates.append(Estimate(label._replace(names=names), probability))
        return estimates
