"""The selection rules for posets: those of every family, and those that rest on the order."""

from typing import Protocol, runtime_checkable

import numpy as np

from core import selection
from core.arrays import Floats, Seeds
from core.belief import Statistic
from core.poset.model import PosetBelief
from core.progress import Progress
from core.selection import Rule, entropy, if_informative, log_failure, log_success, success


@runtime_checkable
class Ordered(Protocol):
    def heights(self) -> Floats: ...


def class_u(u: Statistic) -> Rule:
    """The rule of Ferguson and Tatsuoka that maximises U(m), where m is the mass at or above the item.

    U is positive inside [0, 1] and 0 at its ends.

    >>> gini = class_u(lambda m: m * (1 - m))
    """

    def rule(progress: Progress, seeds: Seeds) -> Floats:
        assert isinstance(progress.belief, Ordered)
        return if_informative(u(progress.belief.heights().clip(0, 1)), progress, seeds)

    return rule


def gdi(progress: Progress, _: Seeds) -> Floats:
    """The G-DINA discrimination index (Kaplan, de la Torre and Barrada, 2015)."""
    assert isinstance(progress.belief, PosetBelief)
    return progress.belief.spread()


def pwkl(progress: Progress, _: Seeds) -> Floats:
    """Posterior-weighted Kullback-Leibler (Cheng, 2009): E KL(p in the likeliest state || p)."""
    belief = progress.belief
    assert isinstance(belief, PosetBelief)
    leaders = belief.masses_if_likeliest()
    p = belief.model.bank.expect(success, leaders)
    scores = -entropy(p) - p * belief.expect(log_success) - (1 - p) * belief.expect(log_failure)
    return belief.with_graded(scores, lambda panel, masses: panel.divergence(panel.level_masses(leaders), masses))


RULES = selection.RULES | {"gdi": gdi, "pwkl": pwkl, "halving": class_u(lambda m: np.minimum(m, 1 - m))}
