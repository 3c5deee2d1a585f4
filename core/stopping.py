"""When to stop, and why."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.progress import Progress
from core.selection import TIE, information

MAX_ITEMS = 5000
"""No test is longer, even with repeatable items and no maximum of its own."""


class Reason(IntEnum):
    """Why a test is done. Where several hold, the first is given."""

    NONE = 0
    PROBABILITY = 1
    EXHAUSTED = 2
    UNINFORMATIVE = 3
    MAX_ITEMS = 4
    COST = 5
    SETTLED = 6
    CONFIDENCE = 7
    RISK = 8


@dataclass(frozen=True)
class Stopping:
    """`min_items` counts responses with a known outcome; `max_items` counts every item given."""

    probability: float | None = None
    min_items: int = 1
    max_items: int = MAX_ITEMS
    information: float | None = None
    """Stop once no item would give more, in nats."""
    settled: float | None = None
    confidence: float | None = None
    risk: float | None = None
    cost: bool = False
    """Whether the scores are a plan's: what an item saves in risk, less its cost. At 0 or under, stopping is best."""

    def reasons(self, progress: Progress, seeds: Seeds, best_scores: Floats) -> Ints:
        """Each subject's `Reason`, given the score of their best open item, or -inf if they have none."""
        reasons = np.full(len(best_scores), Reason.MAX_ITEMS * (progress.given >= self.max_items), np.intp)
        evidence = progress.evidence
        long_enough = evidence >= self.min_items
        # A minimum length outlasts certainty, but does not start a test that has nothing to find out.
        reasons[(best_scores <= TIE) & (long_enough | (evidence == 0))] = (
            Reason.COST if self.cost else Reason.UNINFORMATIVE
        )
        if self.information is not None:
            most = information(progress, seeds).max(axis=1, where=progress.belief.candidates().open, initial=0)
            reasons[(most <= self.information) & long_enough] = Reason.UNINFORMATIVE
        reasons[best_scores == -np.inf] = Reason.EXHAUSTED
        if self.probability is not None:
            sure = progress.belief.confidence() >= self.probability - TIE
            reasons[sure & long_enough] = Reason.PROBABILITY
        return reasons
