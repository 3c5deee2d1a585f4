"""Conditions that share present findings form a group. Given the evidence, groups are independent of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.logs import greatest, log_of
from core.network.noisy_or import chance_of, strength

DRAWS = 1024
_FLIPPED = 32
"""The search for likely combinations tries switching only so many of the least certain conditions."""


@dataclass(frozen=True, eq=False)
class Group:
    members: Ints
    log_on: Floats
    """`[members]`: the log probability of being present, given the absent findings alone."""
    log_off: Floats
    links: Floats
    """`[members, present findings]`."""
    leaks: Floats

    def log_weight(self, sets: Bools) -> Floats:
        """For each of `[sets, members]`: its probability so far, times that of all the present findings."""
        on = sets.astype(np.float64)
        findings = log_of(chance_of(strength(self.leaks) + on @ strength(self.links))).sum(axis=1)
        return np.asarray(on @ self.log_on + (1 - on) @ self.log_off + findings)


class Solution(NamedTuple):
    marginals: Floats
    draws: Bools
    """`[DRAWS, members]`."""
    log_probability: Callable[[Bools], Floats]
    exact: bool = True
    converged: bool = True

    def likeliest(self, count: int) -> tuple[Bools, Floats]:
        """The best sets that were drawn, improved by switching one member at a time until that finds no better."""
        unsure = np.argsort(abs(self.marginals - 0.5), kind="stable")[:_FLIPPED]
        flips = np.zeros((len(unsure) + 1, len(self.marginals)), np.bool_)
        flips[np.arange(len(unsure)), unsure] = True
        pool, best = np.vstack([self.draws, self.marginals > 0.5]), self.draws[:0]
        while True:
            pool = distinct(pool)
            scores = self.log_probability(pool)
            places = greatest(scores, count)
            if np.array_equal(pool[places], best):
                return best, scores[places]
            best = pool[places]
            pool = (best[:, None] ^ flips).reshape(-1, flips.shape[1])


Solver = Callable[[Group, np.random.Generator], Solution]


def distinct(sets: Bools) -> Bools:
    packed = np.ascontiguousarray(np.packbits(sets, axis=1))
    return sets[np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]]


@cache
def all_subsets(size: int) -> Bools:
    return np.array([np.arange(1 << size) >> bit & 1 for bit in range(size)], np.bool_).T.copy()


def connected(linked: Bools) -> Iterator[tuple[Ints, Ints]]:
    """The conditions and findings of each connected part of `[conditions, findings]` that has both."""
    left = np.asarray(linked.any(axis=0))
    while left.any():
        findings = np.arange(len(left)) == left.argmax()
        while True:
            conditions = linked[:, findings].any(axis=1)
            reached = linked[conditions].any(axis=0)
            if (reached == findings).all():
                break
            findings = np.asarray(reached)
        yield np.flatnonzero(conditions), np.flatnonzero(findings)
        left &= ~findings
