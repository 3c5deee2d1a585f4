"""The likeliest sets of a group's conditions.

The best draws are improved by switching one member at a time. A branch-and-bound search then looks for better sets.
It misses none unless it has more branches open than it has room for, which ten members or fewer never have.
"""

import numpy as np

from core.arrays import Bools, Floats
from core.logs import SAME_ODDS, greatest
from core.network.groups import Group, Solution, distinct
from core.network.noisy_or import chance_of

_FLIPPED = 32
"""Only so many of the least certain members are switched."""
_OPEN_CELLS = 2**17
"""Open branches times members times findings."""
_SMALL = 10
_FAR = 1e4
"""Log odds beyond this are certainty, and would only swamp the sums."""


def likeliest(solution: Solution, count: int) -> tuple[Bools, Floats]:
    """`[sets, members]` in falling order, with their log probabilities."""
    best, scores = _climbed(solution, count)
    if len(best) == count and -np.expm1(np.logaddexp.reduce(scores)) < np.exp(scores[-1]) - SAME_ODDS:
        return best, scores  # All the other sets together are less likely than the last of these.
    order = np.argsort(-solution.marginals, kind="stable")
    found = _rivals(solution.group.reordered(order), best[:, order], count)
    return _best(solution, np.vstack([best, found[:, order.argsort()]]), count)


def _best(solution: Solution, sets: Bools, count: int) -> tuple[Bools, Floats]:
    sets = distinct(sets)[0]
    scores = solution.log_probability(sets)
    places = greatest(scores, count)
    return sets[places], scores[places]


def _climbed(solution: Solution, count: int) -> tuple[Bools, Floats]:
    unsure = np.argsort(abs(solution.marginals - 0.5), kind="stable")[:_FLIPPED]
    flips = np.arange(len(solution.marginals)) == np.append(unsure, -1)[:, None]
    best, _ = _best(solution, np.vstack([solution.draws, solution.marginals > 0.5]), count)
    while True:
        better, scores = _best(solution, (best[:, None] ^ flips).reshape(-1, flips.shape[1]), count)
        if np.array_equal(better, best):
            return best, scores
        best = better


def _rivals(group: Group, best: Bools, count: int) -> Bools:
    """The sets that may be among the `count` likeliest, each grown from the empty set by adding members in order.

    A member adds less to a larger set, and the findings' probability is at most 1. Each bounds what a branch can gain.
    """
    odds, size = (group.log_on - group.log_off).clip(-_FAR, _FAR), len(group.members)
    room = 2**_SMALL if size <= _SMALL else max(4, _OPEN_CELLS // (size + group.links.size))

    def fit(strengths: Floats) -> Floats:
        return np.asarray(np.log(chance_of(strengths + group.leak_strengths) + 1e-300).sum(axis=-1))

    floor = (best @ odds + fit(best @ group.strengths)).min() - SAME_ODDS if len(best) == count else -np.inf
    sets, last = np.zeros((1, size), np.bool_), np.array([-1])
    found, favoured = [sets], _later(odds)
    while len(sets):
        prior, strengths = (sets @ odds)[:, None], sets @ group.strengths
        values = prior + odds + fit(strengths[:, None] + group.strengths)
        gains = values - prior - fit(strengths)[:, None]
        bounds = np.minimum(values + _later(gains), prior + odds + favoured)
        parents, last = np.nonzero((bounds >= floor) & (np.arange(size) > last[:, None]))
        kept = np.argsort(-values[parents, last], kind="stable")[:room]
        parents, last = parents[kept], last[kept]
        sets = sets[parents] | (np.arange(size) == last[:, None])
        found.append(sets[values[parents, last] >= floor])
    return np.vstack(found)


def _later(gains: Floats) -> Floats:
    """At each place, the sum of the positive gains after it."""
    positive = gains.clip(0)
    return np.asarray(positive[..., ::-1].cumsum(axis=-1)[..., ::-1] - positive)
