"""When to stop, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Floats, Ints
from core.belief import Belief
from core.outlook import Outlook
from core.progress import Progress
from core.selection import TIE

MAX_ITEMS = 5000
"""No test is longer, even with repeatable items and no maximum of its own."""


class Reason(IntEnum):
    """Why a test is done. Where several hold, the first is given."""

    NONE = 0
    PROBABILITY = 1
    CONFIDENCE = 2
    RISK = 3
    EXHAUSTED = 4
    UNINFORMATIVE = 5
    COST = 6
    MAX_ITEMS = 7
    SETTLED = 8


@dataclass(frozen=True)
class Stopping:
    """`min_items` counts responses with a known outcome; `max_items` counts every item given."""

    probability: float | None = None
    min_items: int = 1
    max_items: int = MAX_ITEMS
    information: float | None = None
    """Stop once no item would give more, in nats."""
    settled: float | None = None
    """Stop once the remaining items would leave the decision as it is with this chance."""
    confidence: float | None = None
    """Stop once every feature by itself is this sure."""
    risk: float | None = None
    """Stop once the expected loss is no more."""
    cost: bool = False
    """Whether the scores are a plan's: what an item saves in risk, less its cost. At 0 or under, stopping is best."""

    def room(self, progress: Progress) -> int | None:
        return None if self.max_items == MAX_ITEMS else self.max_items - progress.given

    def reasons(self, progress: Progress, outlook: Outlook, best_scores: Floats) -> Ints:
        """Each subject's `Reason`, given the score of their best open item, or -inf if they have none."""
        belief, evidence = progress.belief, progress.evidence
        reasons, long_enough = np.zeros(len(best_scores), np.intp), evidence >= self.min_items

        def reach(threshold: float | None, reason: Reason, measure: Callable[[], Floats], sign: int = 1) -> None:
            if threshold is not None and long_enough.any():
                reasons[(sign * (measure() - threshold) >= -TIE) & long_enough] = reason

        reach(self.settled, Reason.SETTLED, lambda: outlook.settled)
        if progress.given >= self.max_items:
            reasons[:] = Reason.MAX_ITEMS
        # A minimum length outlasts certainty, but does not start a test that has nothing to find out.
        futile = (evidence == 0) & (_most_information(outlook) <= TIE if self.cost else True)
        idle = (best_scores <= TIE) & (long_enough | futile)
        reasons[idle] = Reason.COST if self.cost else Reason.UNINFORMATIVE
        reach(self.information, Reason.UNINFORMATIVE, lambda: _most_information(outlook), sign=-1)
        reasons[best_scores == -np.inf] = Reason.EXHAUSTED
        reach(self.risk, Reason.RISK, lambda: outlook.loss.risk(belief), sign=-1)
        reach(self.confidence, Reason.CONFIDENCE, lambda: _least_confidence(belief))
        reach(self.probability, Reason.PROBABILITY, belief.confidence)
        return reasons


def _most_information(outlook: Outlook) -> Floats:
    return np.asarray(outlook.belief.information().max(axis=1, where=outlook.allowed, initial=0))


def _least_confidence(belief: Belief) -> Floats:
    """A feature is sure if it likely holds, likely does not, or likely lies where no item can tell."""
    marginals = belief.marginals()
    sure = np.maximum(marginals, 1 - marginals)
    if (enumeration := belief.model.enumeration) and enumeration.undetermined.any():
        sure = np.maximum(sure, belief.weights() @ enumeration.undetermined.T)
    return np.asarray(sure.min(axis=1))
