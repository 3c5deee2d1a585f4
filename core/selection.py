"""Selection rules. Each scores every candidate, `[subjects, candidates]`; the highest is given next.

An item whose outcome would say nothing scores 0 under every rule, which is how a test knows that it is over.
Below, p is an item's probability of success in a state, and E the mean over the posterior.
"""

from collections.abc import Callable

import numpy as np

from core import chance
from core.arrays import Floats, Seeds
from core.belief import Belief
from core.progress import Progress

Rule = Callable[[Progress, Seeds], Floats]

TIE = 1e-12
"""Scores this close are equal, and one this small is zero."""


def success(p: Floats) -> Floats:
    return p


def square(p: Floats) -> Floats:
    return p * p


def log_success(p: Floats) -> Floats:
    return np.log(np.maximum(p, 1e-30))


def log_failure(p: Floats) -> Floats:
    return log_success(1 - p)


def entropy(p: Floats) -> Floats:
    """Of a binary outcome, in nats."""
    return -(p * log_success(p) + (1 - p) * log_failure(p))


def binary_information(belief: Belief) -> Floats:
    """H(E p) - E H(p): `Belief.information` for items with two outcomes."""
    return entropy(belief.expect(success)) - belief.expect(entropy)


def information(progress: Progress, _: Seeds) -> Floats:
    """The mutual information of outcome and state: the expected fall in Shannon entropy."""
    return progress.belief.information()


def information_per_cost(progress: Progress, seeds: Seeds) -> Floats:
    return per_cost(information(progress, seeds), progress.belief.candidates().costs)


def per_cost(scores: Floats, costs: Floats) -> Floats:
    """In units of the dearest item, so that only what scored nothing scores nothing. Free items go first."""
    return np.where(scores > TIE, scores / np.maximum(costs / (costs.max() or 1), 1e-9), 0.0)


def random(progress: Progress, seeds: Seeds) -> Floats:
    draws = chance.uniform(seeds[:, None], progress.given, progress.belief.candidates().items)
    return if_informative(draws, progress, seeds)


def fixed(progress: Progress, seeds: Seeds) -> Floats:
    """The instrument's own order, round and round if items can be repeated."""
    items = progress.belief.candidates().items
    rounds = (progress.items[:, :, None] == items).sum(axis=1)
    return if_informative(1 / (1 + rounds + np.arange(len(items)) / len(items)), progress, seeds)


def if_informative(scores: Floats, progress: Progress, seeds: Seeds) -> Floats:
    return np.where(information(progress, seeds) > TIE, scores, 0.0)


# Those that suit every model family.
RULES: dict[str, Rule] = {
    "information": information,
    "information_per_cost": information_per_cost,
    "random": random,
    "fixed": fixed,
}
