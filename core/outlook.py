"""What the rest of a test would bring: whether it would change the decision, and which item tells most about that.

States are drawn from the posterior, then an outcome of every remaining item in each, and the decision is made
again. The uniform numbers behind the draws are fixed, so the outlook depends on the responses and nothing else.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Bools, Floats, Ints
from core.belief import Belief
from core.enumeration import Enumeration
from core.losses import Loss, ZeroOne
from core.selection import TIE, log_success

DRAWS = 500
MAX_REMAINING = 100
MAX_STATES = 4096
MAX_CELLS = 2**18
"""The draws are made for at most so many remaining items, states, and their outcomes times states."""

_FIRST_LOOK = slice(5, None, 10)
"""If under half of these draws keep the decision, the others are not made."""
_LEAST_LOG = -700.0


class Prospect(NamedTuple):
    settled: float
    information: Floats | None
    """Of each remaining item about the final decision; None while that is still wide open."""


@dataclass(frozen=True, eq=False)
class Outlook:
    belief: Belief
    loss: Loss
    allowed: Bools
    """`[subjects, candidates]`."""
    room: int | None
    """How many more items the test may give."""

    @property
    def settled(self) -> Floats:
        """`[subjects]`: the chance that the remaining items would leave the decision as it is, or a bound under it.

        A decision that loses its lead ends with a probability of at most a half, and its probability p now is the
        mean of that at the end. So without any draws, the chance is at least 2p - 1.
        """
        settled = np.zeros(len(self.allowed))
        if isinstance(self.loss, ZeroOne):
            settled[~self._endless] = (2 * self.belief.confidence() - 1)[~self._endless]
        for subject, _, prospect in self._prospects:
            settled[subject] = prospect.settled
        return settled

    def about_decision(self, scores: Floats, share: float) -> Floats:
        """The scores, with this share of each taken from the item's information about the final decision."""
        for subject, items, prospect in self._prospects:
            if prospect.information is not None:
                own = np.zeros(scores.shape[1])
                own[items] = prospect.information
                scores[subject] += np.where(scores[subject] > TIE, share * (own - scores[subject].clip(0)), 0)
        return scores

    @cached_property
    def _repeatable(self) -> Bools:
        return self.allowed & self.belief.candidates().repeatable

    @cached_property
    def _endless(self) -> Bools:
        return np.asarray(self._repeatable.any(axis=1) & (self.room is None))

    @cached_property
    def _prospects(self) -> list[tuple[int, Ints, Prospect]]:
        """For the subjects within reach, their remaining items and what those would bring."""
        room = np.inf if self.room is None else max(self.room, 0)
        lengths = np.where(self._repeatable.any(axis=1), room, np.minimum(self.allowed.sum(axis=1), room))
        near = np.flatnonzero((lengths > 0) & (lengths <= MAX_REMAINING))
        model = self.belief.model
        if not near.size or (enumeration := model.enumeration) is None or len(enumeration.classes) > MAX_STATES:
            return []
        # Rounding lets the same responses in another order, or in another batch, give the very same draws.
        weights = self.belief.weights().astype(np.float32)
        cells = np.diff(enumeration.starts) * len(enumeration.classes)
        prospects = []
        for subject in near.tolist():
            items = self._remaining(subject, int(lengths[subject]))
            if cells[items].sum() <= MAX_CELLS:
                prospect = _prospect(enumeration, self.loss, weights[subject].tobytes(), items.tobytes())
                prospects.append((subject, items, prospect))
        return prospects

    def _remaining(self, subject: int, length: int) -> Ints:
        """All that are left or, where a limit allows fewer, the most informative. Repeatable ones fill any room."""
        items = np.flatnonzero(self.allowed[subject])
        if len(items) == length:
            return items
        items = items[np.argsort(-self._information[subject, items], kind="stable")]
        again = items[self._repeatable[subject, items]]
        return np.sort(np.concatenate([items, np.resize(again, length if again.size else 0)])[:length])

    @cached_property
    def _information(self) -> Floats:
        return self.belief.information().round(10)


@lru_cache(maxsize=4096)
def _prospect(enumeration: Enumeration, loss: Loss, weight_bytes: bytes, item_bytes: bytes) -> Prospect:
    weights, items = np.frombuffer(weight_bytes, np.float32).astype(np.float64), np.frombuffer(item_bytes, np.intp)
    ladder, now = _ladder(enumeration), loss.choice_in(enumeration, weights)
    # An outcome is coded by the rungs that it reaches: one for each of its item's outcomes but the first.
    slots = np.arange(len(items)).repeat(ladder.counts[items])
    firsts = ladder.counts[items].cumsum() - ladder.counts[items]
    rungs = np.arange(len(slots)) + (ladder.firsts[items] - firsts)[slots]
    floors, rises = ladder.floors[:, rungs], ladder.rises[rungs]
    start = np.log(weights, out=np.full(len(weights), -np.inf), where=weights > 0) + ladder.ground[items].sum(axis=0)
    sums = weights.cumsum()

    def draw(points: Floats) -> tuple[Floats, Ints]:
        states = sums.searchsorted(points[:, 0] * sums[-1])
        reached = (points[:, 1 + slots] >= floors[states]).astype(np.float64)
        logs = reached @ rises
        logs += start
        logs -= logs.max(axis=1, keepdims=True)
        return reached, loss.choice_in(enumeration, np.exp(logs, out=logs))

    if weights.max() < 0.5 and (kept := float((draw(_points()[_FIRST_LOOK])[1] == now).mean())) < 0.5:
        return Prospect(kept, None)
    reached, finals = draw(_points())
    return Prospect(np.count_nonzero(finals == now) / DRAWS, _information(reached, finals, slots, firsts))


def _information(reached: Floats, finals: Ints, slots: Ints, firsts: Ints) -> Floats:
    """The mutual information of each item's outcome and the final decision, less the Miller-Madow bias."""
    decisions = np.unique(finals)
    members = np.vstack([finals == decisions[:, None], np.ones(DRAWS)]) / DRAWS
    shares, at_least = members.sum(axis=1, keepdims=True), members @ reached
    above = np.where(np.diff(slots, append=-1) == 0, np.roll(at_least, -1, axis=1), 0)
    terms = np.add.reduceat(_plogp(at_least - above), firsts, axis=1) + _plogp(shares - at_least[:, firsts])
    terms -= _plogp(shares)
    bias = (len(decisions) - 1) * np.bincount(slots) / (2 * DRAWS)
    return np.asarray((terms[:-1].sum(axis=0) - terms[-1] - bias).clip(0))


def _plogp(p: Floats) -> Floats:
    return p * log_success(p)


class _Ladder(NamedTuple):
    counts: Ints
    firsts: Ints
    """`[items]`: how many rungs each has, and where they begin."""
    floors: Floats
    """`[states, rungs]`: the chance of an outcome below the rung."""
    ground: Floats
    """`[items, states]`: the log likelihood of the first outcome."""
    rises: Floats
    """`[rungs, states]`: what reaching the rung adds to it."""


@lru_cache(maxsize=8)
def _ladder(enumeration: Enumeration) -> _Ladder:
    starts, logs = enumeration.starts, enumeration.log_chances.clip(_LEAST_LOG)
    rungs = np.setdiff1d(np.arange(starts[-1]), starts)
    floors = (enumeration.chances.cumsum(axis=0) - enumeration.item_of[:, None])[rungs - 1]
    counts = np.diff(starts) - 1
    return _Ladder(counts, counts.cumsum() - counts, floors.T.copy(), logs[starts[:-1]], logs[rungs] - logs[rungs - 1])


@cache
def _points() -> Floats:
    """`[draws, 1 + items]`, a Latin hypercube: each column has one number in every equal part of (0, 1)."""
    order = chance.uniform(np.zeros((1, 1), np.uint64), np.arange(DRAWS)[:, None], np.arange(1 + MAX_REMAINING))
    order[:, 0] = np.arange(DRAWS)
    return (order.argsort(axis=0) + 0.5) / DRAWS
