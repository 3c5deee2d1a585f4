"""Selection rules. Each scores every candidate, `[subjects, candidates]`; the highest is given next.

An item whose outcome would say nothing scores 0 under every rule, which is how a test knows that it is over.
Below, p is an item's probability of success in a state, and E the mean over the posterior.
"""

from collections.abc import Callable

import numpy as np

from core import chance
from core.arrays import Floats, Seeds
from core.belief import Statistic
from core.progress import Progress

Rule = Callable[[Progress, Seeds], Floats]

TIE = 1e-12
"""Scores this close are equal, and one this small is zero."""


def success(p: Floats) -> Floats:
    return p


def _square(p: Floats) -> Floats:
    return p * p


def _log_success(p: Floats) -> Floats:
    return np.log(np.maximum(p, 1e-30))


def _log_failure(p: Floats) -> Floats:
    return _log_success(1 - p)


def entropy(p: Floats) -> Floats:
    """Of a binary outcome, in nats."""
    return -(p * _log_success(p) + (1 - p) * _log_failure(p))


def information(progress: Progress, _: Seeds) -> Floats:
    """The mutual information of outcome and state, H(E p) - E H(p): the expected fall in Shannon entropy."""
    return entropy(progress.belief.expect(success)) - progress.belief.expect(entropy)


def gdi(progress: Progress, _: Seeds) -> Floats:
    """The G-DINA discrimination index (Kaplan, de la Torre and Barrada, 2015): the variance of p."""
    return progress.belief.expect(_square) - _square(progress.belief.expect(success))


def pwkl(progress: Progress, _: Seeds) -> Floats:
    """Posterior-weighted Kullback-Leibler (Cheng, 2009): E KL(p in the likeliest state || p)."""
    belief = progress.belief
    p = belief.success_if_likeliest()
    return -entropy(p) - p * belief.expect(_log_success) - (1 - p) * belief.expect(_log_failure)


def class_u(u: Statistic) -> Rule:
    """The rule of Ferguson and Tatsuoka that maximises U(m), where m is the mass at or above the item.

    U is positive inside [0, 1] and 0 at its ends. For an item with more than two probabilities of success,
    m is how far E p lies from the least of them to the greatest.

    >>> gini = class_u(lambda m: m * (1 - m))
    """

    def rule(progress: Progress, seeds: Seeds) -> Floats:
        least, greatest = progress.belief.success_range()
        mass = (progress.belief.expect(success) - least) / np.maximum(greatest - least, TIE)
        return _if_informative(u(mass.clip(0, 1)), progress, seeds)

    return rule


halving = class_u(lambda m: np.minimum(m, 1 - m))


def random(progress: Progress, seeds: Seeds) -> Floats:
    draws = chance.uniform(seeds[:, None], progress.given, progress.belief.candidates().items)
    return _if_informative(draws, progress, seeds)


def fixed(progress: Progress, seeds: Seeds) -> Floats:
    """The instrument's own order, round and round if items can be repeated."""
    items = progress.belief.candidates().items
    rounds = (progress.items[:, :, None] == items).sum(axis=1)
    return _if_informative(1 / (1 + rounds + np.arange(len(items)) / len(items)), progress, seeds)


def _if_informative(scores: Floats, progress: Progress, seeds: Seeds) -> Floats:
    return np.where(gdi(progress, seeds) > TIE, scores, 0.0)


RULES: dict[str, Rule] = {
    "information": information,
    "halving": halving,
    "gdi": gdi,
    "pwkl": pwkl,
    "random": random,
    "fixed": fixed,
}
