"""What the rest of a test would bring: whether it would change the decision, and which item would settle it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
from core.belief import Belief
from core.endings import MAX_REMAINING, SURE, Remainder
from core.enumeration import Enumeration, rows_of
from core.lazy import cached_property
from core.logs import log_of
from core.losses import Loss, ZeroOne
from core.selection import TIE

MAX_STATES = 4096
MAX_CELLS = 2**18
"""The draws are made for at most so many states, and so many remaining outcomes times states."""

_LOOKS = ((50, 0.5), (250, 0.94), (2000, np.inf))
"""So many draws at each look. Another is taken only if this share of them keeps the decision."""
_MOST_WORK = 2**26
"""Draws times cells, in one look."""
_REVEALED = 0.6
"""No draws are made if the slack is under this share of the doubt: at 95%, a decision is then not 98% settled."""
_NEAR, _GAIN = 0.75, 3
"""Once a decision is this settled, an item's gain towards settling it counts so many times its information."""


class _Prospect(NamedTuple):
    settled: float
    gains: tuple[Ints, Floats] | None = None
    """The remaining items, and what each would do to settle the decision."""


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
        for subject, prospect in self._prospects:
            settled[subject] = prospect.settled
        return settled

    def finishing(self, scores: Floats) -> Floats:
        """The scores of informative items, raised by what each would do to settle a decision that is nearly so.

        Where a limit of length kept some items out of the draws, none is raised: it would outbid its equals.
        """
        for subject, prospect in self._prospects:
            if prospect.gains is not None and len(prospect.gains[0]) >= self.allowed[subject].sum():
                items, gains = prospect.gains
                scores[subject, items] += np.where(scores[subject, items] > TIE, _GAIN * gains, 0)
        return scores

    @cached_property
    def _repeatable(self) -> Bools:
        return self.allowed & self.belief.candidates().repeatable

    @cached_property
    def _endless(self) -> Bools:
        return np.asarray(self._repeatable.any(axis=1) & (self.room is None))

    @cached_property
    def _prospects(self) -> list[tuple[int, _Prospect]]:
        """For the subjects within reach, what their remaining items would bring."""
        room = np.inf if self.room is None else max(self.room, 0)
        lengths = np.where(self._repeatable.any(axis=1), room, np.minimum(self.allowed.sum(axis=1), room))
        near = np.flatnonzero((lengths > 0) & (lengths <= MAX_REMAINING))
        model = self.belief.model
        if not near.size or (enumeration := model.enumeration) is None or len(enumeration.classes) > MAX_STATES:
            return []
        # Rounding lets the same responses in another order, or in another batch, give the very same draws.
        weights = self.belief.weights()[near].astype(np.float32)
        counts = self.allowed[near].astype(np.intp)
        for row in np.flatnonzero(counts.sum(axis=1) != lengths[near]).tolist():
            counts[row] = np.bincount(self._fitting(near[row], int(lengths[near[row]])), minlength=counts.shape[1])
        within = np.flatnonzero(counts @ np.diff(enumeration.starts) * len(enumeration.classes) <= MAX_CELLS)
        top, slack = weights.max(axis=1), np.ones(len(near))
        if isinstance(self.loss, ZeroOne):
            slack[within] = _slack(enumeration, weights[within], counts[within])
        revealed, prospects = (slack < _REVEALED * (1 - top)).tolist(), []
        for row in within.tolist():
            if revealed[row]:
                prospect = _Prospect(top[row] - slack[row])
            else:
                items = np.arange(counts.shape[1]).repeat(counts[row])
                prospect = _prospect(enumeration, self.loss, weights[row].tobytes(), items.tobytes())
            prospects.append((near[row], prospect))
        return prospects

    def _fitting(self, subject: int, length: int) -> Ints:
        """So many of the most informative items. Repeatable ones fill any room."""
        items = np.flatnonzero(self.allowed[subject])
        items = items[np.argsort(-self._information[subject, items], kind="stable")]
        again = items[self._repeatable[subject, items]]
        return np.concatenate([items, np.resize(again, length if again.size else 0)])[:length]

    @cached_property
    def _information(self) -> Floats:
        return self.belief.information().round(10)


def _slack(enumeration: Enumeration, weights: NDArray[np.float32], counts: Ints) -> Floats:
    """`[subjects]`: how far the chance that the leader stands can be from the chance that it is right.

    This is Bhattacharyya's bound, summed over its rivals. It is small where the remaining items will reveal the state.
    """
    leaders, slack = weights.argmax(axis=1), np.zeros(len(weights))
    for leader in np.unique(leaders).tolist():
        rows = leaders == leader
        if enumeration.chances.size <= MAX_CELLS:
            overlaps = counts[rows] @ _all_overlaps(enumeration, leader)
        else:
            used = np.flatnonzero(counts[rows].any(axis=0))
            overlaps = counts[np.ix_(rows, used)] @ _overlaps(enumeration, leader, used)
        mixed = np.sqrt(weights[rows] * weights[rows, leader, None]) * np.exp(overlaps)
        slack[rows] = mixed.sum(axis=1) - mixed[:, leader]
    return slack


def _overlaps(enumeration: Enumeration, state: int, items: Ints) -> Floats:
    """`[items, states]`: the log Bhattacharyya coefficient of each state's outcomes with this one's."""
    places, rows = rows_of(enumeration.starts, items)
    chances = enumeration.chances[rows]
    return log_of(np.add.reduceat(np.sqrt(chances * chances[:, [state]]), places.searchsorted(np.arange(len(items)))))


@lru_cache(maxsize=256)
def _all_overlaps(enumeration: Enumeration, state: int) -> Floats:
    """Only for a small bank: a large one's would fill gigabytes."""
    return _overlaps(enumeration, state, np.arange(len(enumeration.starts) - 1))


@lru_cache(maxsize=4096)
def _prospect(enumeration: Enumeration, loss: Loss, weight_bytes: bytes, item_bytes: bytes) -> _Prospect:
    weights, items = np.frombuffer(weight_bytes, np.float32).astype(np.float64), np.frombuffer(item_bytes, np.intp)
    rest, now = Remainder(enumeration, items, weights / weights.sum()), loss.choice_in(enumeration, weights)
    for draws, promising in _LOOKS:
        if weights.max() > promising:
            continue
        ending = rest.drawn(min(draws, _MOST_WORK >> rest.cells.bit_length()))
        settled = float(ending.shares @ (loss.choice_in(enumeration, np.exp(ending.log_odds).T) == now))
        if settled < promising:
            break
    return _Prospect(settled, (items, rest.gains(ending)) if _NEAR < settled < SURE else None)
