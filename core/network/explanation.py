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
    return Grounds(_by_weight(supporting, weights), foreign + _by_weight(missing, links[missing]))


def unexplained(belief: NetworkBelief) -> list[int]:
    """The first subject's present findings that the leading conditions hardly cause, if at all."""
    network, marginals, (present, _) = belief.model.network, belief.marginals()[0], _seen(belief)
    leading = np.flatnonzero(
        (marginals >= _LIKELY) | (marginals == marginals.max()) & (marginals >= belief.posterior.none[0] / 2)
    )
    caused = chance_of(np.asarray(network.strengths[leading].sum(axis=0))[present])
    return [*present[(caused == 0) | (caused < network.leaks[present].clip(max=_ACCOUNTED))].tolist()]


def _seen(belief: NetworkBelief) -> tuple[Ints, Ints]:
    network = belief.model.network
    present, absent = (np.flatnonzero(counts[0] * network.askable) for counts in network.counted_once(belief.evidence))
    return present, absent


def _by_weight(findings: Ints, weights: Floats) -> list[int]:
    return [*findings[np.argsort(-weights, kind="stable")].tolist()]
