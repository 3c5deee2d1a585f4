"""What a wrong decision costs, and the Bayes decision that follows.

`risk` and `decisions` take a belief. `risk_in` and `choice_in` take `[..., states]` weights over an enumeration,
which need not add up to 1: a risk scales with them.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import compress
from typing import Protocol

import numpy as np

from core import chance
from core.arrays import Floats, Ints
from core.belief import Belief, Estimate, Label
from core.enumeration import Enumeration
from core.logs import SAME_ODDS


class Loss(Hashable, Protocol):
    def risk(self, belief: Belief) -> Floats:
        """`[subjects]`: the expected loss of the Bayes decision."""

    def decisions(self, belief: Belief) -> list[Estimate]: ...

    def risk_in(self, enumeration: Enumeration, weights: Floats) -> Floats: ...

    def choice_in(self, enumeration: Enumeration, weights: Floats) -> Ints:
        """A number that is equal for two weightings just when their decisions are."""

    def products_in(self, enumeration: Enumeration) -> int:
        """How many multiplications `risk_in` takes for one weighting."""


@dataclass(frozen=True)
class ZeroOne:
    """Any wrong decision costs the same, so the likeliest state is the decision."""

    cost: float = 1

    def risk(self, belief: Belief) -> Floats:
        return np.array([self.cost * (1 - best[0].probability) for best in belief.likeliest(1)])

    def decisions(self, belief: Belief) -> list[Estimate]:
        return belief.decisions()

    def risk_in(self, enumeration: Enumeration, weights: Floats) -> Floats:
        return np.asarray(self.cost * (weights.sum(axis=-1) - enumeration.by_class(weights).max(axis=-1)))

    def choice_in(self, enumeration: Enumeration, weights: Floats) -> Ints:
        chances = enumeration.by_class(weights)
        return np.asarray((chances >= chances.max(axis=-1, keepdims=True) * (1 - SAME_ODDS)).argmax(axis=-1))

    def products_in(self, enumeration: Enumeration) -> int:
        states, classes = len(enumeration.classes), int(enumeration.classes.max()) + 1
        return states * classes if classes < states else 0


@dataclass(frozen=True, eq=False)
class PerFeature:
    """Each skill or condition is decided by itself: it is stated where that has the lesser expected loss."""

    features: tuple[str, ...]
    missed: Floats
    """`[features]`: the loss when one that holds is not stated."""
    false: Floats
    """`[features]`: the loss when one is stated that does not hold."""

    def risk(self, belief: Belief) -> Floats:
        return np.asarray(np.minimum(*self._losses(belief.marginals(), 1.0)).sum(axis=-1))

    def decisions(self, belief: Belief) -> list[Estimate]:
        stating, omitting = self._losses(belief.marginals(), 1.0)
        tied = abs(stating - omitting) <= SAME_ODDS * (stating + omitting)
        stated = (stating < omitting) & ~tied
        labels = [
            Label(holds := tuple(compress(self.features, on)), holds, tuple(compress(self.features, open_)))
            for on, open_ in zip(stated, tied, strict=True)
        ]
        return belief.estimates_of(labels)

    def risk_in(self, enumeration: Enumeration, weights: Floats) -> Floats:
        losses = self._losses(weights @ enumeration.has.T, weights.sum(axis=-1, keepdims=True))
        return np.asarray(np.minimum(*losses).sum(axis=-1))

    def choice_in(self, enumeration: Enumeration, weights: Floats) -> Ints:
        stating, omitting = self._losses(weights @ enumeration.has.T, weights.sum(axis=-1, keepdims=True))
        keys = chance.derive(np.zeros(1, np.uint64), np.arange(len(self.features))).view(np.intp)
        return np.asarray((stating < omitting * (1 - SAME_ODDS)) @ keys)

    def products_in(self, enumeration: Enumeration) -> int:
        return enumeration.has.size

    def _losses(self, marginals: Floats, total: Floats | float) -> tuple[Floats, Floats]:
        return self.false * (total - marginals), self.missed * marginals


@dataclass(frozen=True, eq=False)
class LossTable:
    """Any loss for each decision in each state. It needs a model small enough to have an enumeration."""

    labels: tuple[Label, ...]
    losses: Floats
    """`[decisions, states]`, over the states of the enumeration."""

    def risk(self, belief: Belief) -> Floats:
        return np.asarray((belief.weights() @ self.losses.T).min(axis=-1))

    def decisions(self, belief: Belief) -> list[Estimate]:
        return belief.estimates_of([self.labels[best] for best in self._best(belief.weights())])

    def risk_in(self, _: Enumeration, weights: Floats) -> Floats:
        return np.asarray((weights @ self.losses.T).min(axis=-1))

    def choice_in(self, _: Enumeration, weights: Floats) -> Ints:
        return self._best(weights)

    def products_in(self, _: Enumeration) -> int:
        return self.losses.size

    def _best(self, weights: Floats) -> Ints:
        risks = weights @ self.losses.T
        return np.asarray((risks <= risks.min(axis=-1, keepdims=True) * (1 + SAME_ODDS)).argmax(axis=-1))
