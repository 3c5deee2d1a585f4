"""The selection rules for networks: those of every family, the four metrics of Lingenfelter et al., and targeting."""

from collections.abc import Callable, Sequence

import numpy as np

from core import selection
from core.arrays import Floats, Seeds
from core.belief import Statistic
from core.logs import greatest
from core.network.model import NetworkBelief
from core.network.posterior import Cloud
from core.progress import Progress
from core.selection import TIE, Rule, if_informative, log_success, success

_CELLS = 2**20
"""The top posterior after an item is sought among the likeliest states, up to so many states times items."""


Sides = Sequence[tuple[Statistic, Statistic]]
"""For each outcome, its probability q from the table's p, and q log q."""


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


_PRESENT: Sides = [(success, _success_log)]
_EITHER: Sides = [*_PRESENT, (_failure, _failure_log)]


def _entropy_fall(cloud: Cloud, sides: Sides) -> Floats:
    """`[sides, subjects, items]`: exp(H(state) - H(state | outcome)), which ranks as the fall does and is positive."""
    table, weights = cloud.table, cloud.weights
    surprises = weights * (cloud.log_probabilities - (weights * cloud.log_probabilities).sum(axis=1, keepdims=True))
    gains = []
    for outcome, own_log in sides:
        chance = table.total(outcome, weights).clip(TIE)
        gain = (table.total(outcome, surprises) + table.total(own_log, weights)) / chance - np.log(chance)
        gains.append(np.where(chance > TIE, gain, np.inf))
    return np.asarray(np.exp(np.clip(gains, -20, 20)))


def _top_joint(cloud: Cloud, sides: Sides) -> Floats:
    """The greatest P(state, outcome), over the top posterior now."""
    tops = []
    for log_probabilities in cloud.log_probabilities:
        states = greatest(log_probabilities, max(16, _CELLS // cloud.table.raised.shape[1]))
        odds, p = np.exp(log_probabilities[states, None] - log_probabilities.max()), cloud.table.rows(states)
        tops.append([(odds * outcome(p)).max(axis=0) for outcome, _ in sides])
    return np.swapaxes(tops, 0, 1)


def _top_after(cloud: Cloud, sides: Sides) -> Floats:
    """The greatest P(state | outcome), over the top posterior now."""
    present = cloud.table.total(success, cloud.weights)
    chance = np.array([outcome(present) for outcome, _ in sides])
    return np.where(chance > TIE, _top_joint(cloud, sides) / chance.clip(TIE), np.inf)


def _by(metric: Callable[[Cloud, Sides], Floats], over_outcomes: np.ufunc) -> Rule:
    def rule(progress: Progress, seeds: Seeds) -> Floats:
        assert isinstance(progress.belief, NetworkBelief)
        values, parts = progress.belief.model.network.values, []
        for cloud in progress.belief.posterior.clouds():
            scores = over_outcomes.reduce(metric(cloud, _EITHER))
            if values and cloud.values:
                [terms] = metric(cloud._replace(table=cloud.values), _PRESENT)
                scores = values.placed(scores, values.by_finding(terms, over_outcomes))
            parts.append(scores)
        return if_informative(np.concatenate(parts), progress, seeds)

    return rule


RULES = selection.RULES | {
    "mean_entropy": selection.information,
    "worst_entropy": _by(_entropy_fall, np.minimum),
    "mean_probability": _by(_top_joint, np.add),
    "worst_probability": _by(_top_after, np.minimum),
}
