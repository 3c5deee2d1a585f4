"""What a view of a network says besides its decision."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from core.belief import Belief


class CantMiss(BaseModel):
    condition: str
    probability: float
    threshold: float
    status: Literal["under_threshold", "not_ruled_out", "ruled_in"]


class Cautions(BaseModel):
    """Empty for other kinds of instrument."""

    converged: bool = Field(default=True, description="Whether an approximate inference settled.")
    scores_from_draws: bool = Field(default=False, description="Whether the scores in `next` are estimates.")
    none_of_these: float | None = Field(default=None, description="The probability of no listed condition.")
    cant_miss: list[CantMiss] = []
    unexplained: list[str] = Field(default=[], description="Present findings that no leading condition accounts for.")


def of_network(belief: Belief) -> Cautions:
    from core.network.explanation import unexplained
    from core.network.model import RULED_IN, NetworkBelief

    assert isinstance(belief, NetworkBelief)
    network, marginals = belief.model.network, belief.marginals()[0]
    watched = []
    for place in np.flatnonzero(network.thresholds > 0):
        chance, threshold = float(marginals[place]), float(network.thresholds[place])
        # While a response is set aside, nothing is cleared: it may be the very one that points to the condition.
        cleared = chance < threshold and not belief.conflicts[0]
        status = "under_threshold" if cleared else "not_ruled_out" if chance < RULED_IN else "ruled_in"
        watched.append(
            CantMiss(condition=network.conditions[place], probability=chance, threshold=threshold, status=status)
        )
    return Cautions(
        converged=belief.posterior.quality.converged,
        scores_from_draws=belief.posterior.quality.scores_from_draws,
        none_of_these=float(belief.posterior.none[0]),
        cant_miss=watched,
        unexplained=[network.items[item] for item in unexplained(belief)],
    )
