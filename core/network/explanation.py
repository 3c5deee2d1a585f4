"""Which findings speak for and against a condition, and which nothing likely accounts for."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.network.model import NetworkBelief
from core.network.noisy_or import chance_of

_TELLING = 0.05
"""The absence of a finding counts against a condition that causes it at least this often."""
_ACCOUNTED = 0.1
_LIKELY = 0.5
_NOTABLE = 1.25
"""A value bears on a condition that makes it so many times more or less likely than the others do."""


class Grounds(NamedTuple):
    """Findings, the weightiest first."""

    supporting: list[int]
    against: list[int]


def grounds(belief: NetworkBelief, condition: int) -> Grounds:
    """For the first subject. If there is only one condition, a finding that it does not cause is against it too."""
    network, (present, absent) = belief.model.network, _seen(belief)
    links = network.links[[condition]].toarray()[0]
    supporting, missing = present[links[present] > 0], absent[links[absent] >= _TELLING]
    foreign = present[links[present] == 0].tolist() if network.exclusive else []
    weights = links[supporting] / network.leaks[supporting].clip(1e-12)
    valued, ratios = _likelihood_ratios(belief, condition)
    up, down = ratios >= _NOTABLE, ratios <= 1 / _NOTABLE
    return Grounds(
        _by_weight(np.append(supporting, valued[up]), np.append(weights, ratios[up] - 1)),
        foreign + _by_weight(np.append(missing, valued[down]), np.append(links[missing], 1 - ratios[down])),
    )


def unexplained(belief: NetworkBelief) -> list[int]:
    """The first subject's present findings that the leading conditions hardly cause, if at all.

    So too a finding with a value that is unusual by default, and no more usual with any of them.
    """
    network, marginals, (present, _) = belief.model.network, belief.marginals()[0], _seen(belief)
    leading = np.flatnonzero(
        (marginals >= _LIKELY) | (marginals == marginals.max()) & (marginals >= belief.posterior.none[0] / 2)
    )
    caused = chance_of(np.asarray(network.strengths[leading].sum(axis=0))[present])
    found = present[(caused == 0) | (caused < network.leaks[present].clip(max=_ACCOUNTED))]
    if values := network.values:
        usual = values.by_finding(values.default, np.maximum).repeat(np.diff(values.starts))
        odd = (values.default < _ACCOUNTED * usual) & (values.chances[leading] <= values.default).all(axis=0)
        found = np.union1d(found, values.item_of[odd & (belief.evidence.values[0] > 0)])
    return [*found.tolist()]


def _likelihood_ratios(belief: NetworkBelief, condition: int) -> tuple[Ints, Floats]:
    """The findings that have been given a value, and how much likelier it is with the condition than with another."""
    network, counts = belief.model.network, belief.evidence.values[0]
    others = network.priors * (np.arange(len(network.priors)) != condition)
    if not (values := network.values) or not others.any():
        return np.empty(0, np.intp), np.empty(0)
    ratios = values.chances[condition].clip(1e-12) / (others @ values.chances / others.sum()).clip(1e-12)
    seen = values.by_finding(counts) > 0
    return values.items[seen], np.exp(values.by_finding(counts * np.log(ratios)).clip(max=100))[seen]


def _seen(belief: NetworkBelief) -> tuple[Ints, Ints]:
    network = belief.model.network
    present, absent, _ = network.counted_once(belief.evidence)
    return np.flatnonzero(present[0] * network.askable), np.flatnonzero(absent[0] * network.askable)


def _by_weight(findings: Ints, weights: Floats) -> list[int]:
    return [*findings[np.argsort(-weights, kind="stable")].tolist()]
