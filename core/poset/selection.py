"""The selection rules for posets: those of every family, and those that rest on the order."""

import numpy as np

from core import selection
from core.arrays import Floats, Seeds
from core.belief import Statistic
from core.poset.model import PosetBelief
from core.progress import Progress
from core.selection import TIE, Rule, entropy, if_informative, log_failure, log_success, success


def class_u(u: Statistic) -> Rule:
    """The rule of Ferguson and Tatsuoka that maximises U(m), where m is the mass at or above the item.

    U is positive inside [0, 1] and 0 at its ends. For an item with more than two probabilities of success,
    m is how far E p lies from the least of them to the greatest.

    >>> gini = class_u(lambda m: m * (1 - m))
    """

    def rule(progress: Progress, seeds: Seeds) -> Floats:
        belief = progress.belief
        assert isinstance(belief, PosetBelief)
        bank = belief.model.bank
        mass = (belief.expect(success) - bank.least) / np.maximum(bank.greatest - bank.least, TIE)
        return if_informative(u(mass.clip(0, 1)), progress, seeds)

    return rule


def pwkl(progress: Progress, _: Seeds) -> Floats:
    """Posterior-weighted Kullback-Leibler (Cheng, 2009): E KL(p in the likeliest state || p)."""
    belief = progress.belief
    assert isinstance(belief, PosetBelief)
    p = belief.success_if_likeliest()
    return -entropy(p) - p * belief.expect(log_success) - (1 - p) * belief.expect(log_failure)


RULES = selection.RULES | {"gdi": selection.gdi, "pwkl": pwkl, "halving": class_u(lambda m: np.minimum(m, 1 - m))}
