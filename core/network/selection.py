"""The selection rules for networks: those of every family, the four metrics of Lingenfelter et al., and targeting."""

from collections.abc import Callable

import numpy as np

from core import selection
from core.arrays import Floats, Seeds
from core.logs import greatest
from core.network.model import NetworkBelief
from core.network.posterior import Cloud
from core.progress import Progress
from core.selection import TIE, Rule, if_informative, log_success, success

_CELLS = 2**20
"""The top posterior after an item is sought among the likeliest states, up to so many states times items."""


def about(condition: int) -> Rule:
    """The rule that best rules one condition in or out."""

    def rule(progress: Progress, _: Seeds) -> Floats:
        assert isinstance(progress.belief, NetworkBelief)
        return progress.belief.information_about(condition)

    return rule


def _failure(p: Floats) -> Floats:
    return 1 - p


def _success_log(p: Floats) -> Floats:
    return p * log_success(p)


def _failure_log(p: Floats) -> Floats:
    return _success_log(1 - p)


def _worst_entropy(cloud: Cloud) -> Floats:
    """exp(H(state) - the greater H(state | outcome)), which ranks as the worst case does and is positive."""
    table, weights = cloud.table, cloud.weights
    surprises = weights * (cloud.log_probabilities - (weights * cloud.log_probabilities).sum(axis=1, keepdims=True))
    gains = []
    for outcome, own_log in ((success, _success_log), (_failure, _failure_log)):
        chance = table.total(outcome, weights).clip(TIE)
        gain = (table.total(outcome, surprises) + table.total(own_log, weights)) / chance - np.log(chance)
        gains.append(np.where(chance > TIE, gain, np.inf))
    return np.asarray(np.exp(np.minimum(*gains).clip(-20, 20)))


def _top_and_chance(cloud: Cloud) -> tuple[Floats, Floats]:
    """`[outcomes, subjects, items]`: the greatest P(state, outcome) over the top posterior now; and P(outcome)."""
    tops = []
    for log_probabilities in cloud.log_probabilities:
        states = greatest(log_probabilities, max(16, _CELLS // cloud.table.raised.shape[1]))
        odds, p = np.exp(log_probabilities[states, None] - log_probabilities.max()), cloud.table.rows(states)
        tops.append([(odds * p).max(axis=0), (odds * (1 - p)).max(axis=0)])
    chance = cloud.table.total(success, cloud.weights)
    return np.swapaxes(tops, 0, 1), np.array([chance, 1 - chance])


def _worst_probability(cloud: Cloud) -> Floats:
    top, chance = _top_and_chance(cloud)
    return np.asarray(np.where(chance > TIE, top / chance.clip(TIE), np.inf).min(axis=0))


def _mean_probability(cloud: Cloud) -> Floats:
    return np.asarray(_top_and_chance(cloud)[0].sum(axis=0))


def _by(metric: Callable[[Cloud], Floats]) -> Rule:
    def rule(progress: Progress, seeds: Seeds) -> Floats:
        assert isinstance(progress.belief, NetworkBelief)
        return if_informative(np.concatenate([*map(metric, progress.belief.posterior.clouds())]), progress, seeds)

    return rule


RULES = selection.RULES | {
    "mean_entropy": selection.information,
    "worst_entropy": _by(_worst_entropy),
    "mean_probability": _by(_mean_probability),
    "worst_probability": _by(_worst_probability),
}
