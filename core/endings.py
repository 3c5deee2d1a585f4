"""How one subject's test might end, by draws: a state from the posterior, then an outcome of every remaining item.

The uniform numbers behind the draws are fixed, so all that follows depends on the responses and nothing else.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Floats, Ints
from core.enumeration import Enumeration, rows_of
from core.logs import SAME_ODDS, log_of
from core.selection import TIE, entropy

MAX_REMAINING = 100
SURE = 0.985
"""An item gains nothing by settling a decision beyond this."""

_LEAST_LOG = -700.0


class Endings(NamedTuple):
    states: Ints
    shares: Floats
    """`[draws]`: what each counts for."""
    reached: Floats
    """`[rungs, draws]`: an item has a rung for each outcome but its first, and an outcome reaches those up to it."""
    log_odds: Floats
    """`[states, draws]` after all the outcomes, against the likeliest."""


class Remainder:
    """The items that are left, with a row for each of their outcomes."""

    def __init__(self, enumeration: Enumeration, items: Ints, weights: Floats) -> None:
        self._slots, rows = rows_of(enumeration.starts, items)
        self._firsts = self._slots.searchsorted(np.arange(len(items)))
        self._chances, self._logs = enumeration.chances[rows], enumeration.log_chances[rows].clip(_LEAST_LOG)
        self._rungs = np.flatnonzero(self._slots[1:] == self._slots[:-1]) + 1
        self._weights, self._leader = weights, int(weights.argmax())
        self._twins = np.unique(enumeration.twins[items], return_inverse=True)[1]
        self.cells = self._chances.size

    def drawn(self, draws: int) -> Endings:
        """Most changes come when the leader is not the true state, so the others get at least two draws in three."""
        proposed, rungs, points = self._weights.copy(), self._rungs, _points(draws)
        proposed[self._leader] = min(proposed[self._leader], (1 - proposed[self._leader]) / 2 + TIE)
        sums = proposed.cumsum()
        states = sums.searchsorted(points[0] * sums[-1])
        shares = self._weights[states] / proposed[states]
        floors = (self._chances.cumsum(axis=0) - self._slots[:, None])[rungs - 1]
        reached = (points[1 + self._slots[rungs]] >= floors.take(states, axis=1)).astype(np.float64)
        log_odds = (self._logs[rungs] - self._logs[rungs - 1]).T @ reached
        log_odds += (log_of(self._weights) + self._logs[self._firsts].sum(axis=0))[:, None]
        log_odds -= log_odds.max(axis=0)
        return Endings(states, shares / shares.sum(), reached, log_odds)

    def gains(self, endings: Endings) -> Floats:
        """`[items]`: how much of the way to a settled decision each is expected to cover.

        Every ending is tried with each outcome of the item in place of the drawn one, to see whether the leader
        still beats that ending's best rival. This is far less noisy than counting the drawn outcomes.
        """
        others, rungs = endings.log_odds.copy(), self._rungs
        others[self._leader] = -np.inf
        lead, rivals = endings.log_odds[self._leader] - others.max(axis=0), others.argmax(axis=0)
        steps = self._logs[:, [self._leader]] - self._logs
        steps -= steps[self._firsts[self._slots]]
        drawn = (steps[rungs] - steps[rungs - 1]).take(rivals, axis=1) * endings.reached
        if len(rungs) > len(self._firsts):
            drawn = (self._slots[rungs] == np.arange(len(self._firsts))[:, None]) @ drawn
        leads = (lead - drawn)[self._slots] + steps.take(rivals, axis=1)
        kept = (self._chances.take(endings.states, axis=1) * (leads >= -SAME_ODDS)) @ endings.shares
        overall = (self._chances @ np.bincount(endings.states, endings.shares, len(self._weights))).clip(TIE)
        gains = np.add.reduceat(overall * _covered(kept / overall), self._firsts)
        gains -= _covered(np.add.reduceat(kept, self._firsts))
        return np.asarray((np.bincount(self._twins, gains) / np.bincount(self._twins))[self._twins].clip(0))


def _covered(settled: Floats) -> Floats:
    """The evidence that Wald's sequential test takes to get this sure, less the entropy that is left."""
    sure = settled.clip(0.5, SURE)
    return np.asarray((2 * sure - 1) * np.log(sure / (1 - sure)) - entropy(settled.clip(0, 1)))


@lru_cache(maxsize=32)
def _points(draws: int) -> Floats:
    """`[1 + items, draws]`, a Latin hypercube: each row has one number in every equal part of (0, 1)."""
    order = chance.uniform(np.zeros((1, 1), np.uint64), np.arange(draws), np.arange(1 + MAX_REMAINING)[:, None])
    order[0] = np.arange(draws)
    return np.asarray((order.argsort(axis=1) + 0.5) / draws)
