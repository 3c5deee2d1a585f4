"""What no strategy can beat, from a belief where it gives at least one more item. `docs/planning.md` has the proof."""

import numpy as np

from core.arrays import Floats, Ints
from core.enumeration import Enumeration
from core.logs import entropy_of, log_of
from core.losses import Loss, ZeroOne

_MOST_PAIRED = 128
"""With more states than this, a loss other than 0-1 goes without the entropy bound."""


class Bound:
    """Even the true state leaves some loss, and the entropy of the right decision has to be paid for."""

    def __init__(self, enumeration: Enumeration, loss: Loss, chances: Floats, starts: Ints, costs: Floats) -> None:
        self._unavoidable, groups, margin = _decisions(enumeration, loss)
        count = int(groups.max()) + 1
        self._membership = None if count == len(groups) else np.array(groups[:, None] == np.arange(count), np.float64)
        # No mixture of states makes an item tell more than its greatest divergence from one fixed distribution.
        centre = chances.max(axis=1)
        centre /= np.add.reduceat(centre, starts[:-1]).repeat(np.diff(starts))
        divergences = chances * (log_of(chances) - log_of(centre)[:, None])
        capacities = np.add.reduceat(divergences, starts[:-1]).max(axis=1)
        self._price = float((costs / np.maximum(capacities, 1e-12)).min()) if margin > 0 else 0.0
        self._spared = float(np.log1p((count - 1) * np.exp(-margin / self._price))) if self._price else 0.0

    def of_going_on(self, weights: Floats, cheapest: Floats) -> Floats:
        """For `[nodes, states]` posteriors, given the cost of the cheapest item left at each."""
        entropy = entropy_of(weights if self._membership is None else weights @ self._membership)
        return weights @ self._unavoidable + np.maximum(cheapest, self._price * (entropy - self._spared))


def _decisions(enumeration: Enumeration, loss: Loss) -> tuple[Floats, Ints, float]:
    """Each state's least loss and its group, and a margin that any decision adds in every group but one."""
    states = len(enumeration.classes)
    if isinstance(loss, ZeroOne):
        return np.zeros(states), enumeration.classes, loss.cost
    if states > _MOST_PAIRED:
        return np.zeros(states), np.zeros(states, np.intp), 0.0
    certain = np.eye(states)
    least = loss.risk_in(enumeration, certain)
    groups = np.unique(loss.choice_in(enumeration, certain), return_inverse=True)[1]
    regrets = loss.risk_in(enumeration, certain[:, None] + certain) - least[:, None] - least
    return least, groups, float(regrets[groups[:, None] != groups].min(initial=regrets.max())) / 2
