"""Conditions that share present findings form a group. Given the evidence, groups are independent of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.lazy import cached_property
from core.logs import log_of
from core.network.noisy_or import chance_of, strength

DRAWS = 1024


@dataclass(frozen=True, eq=False)
class Group:
    members: Ints
    log_on: Floats
    """`[members]`: the log probability of being present, given the absent findings alone."""
    log_off: Floats
    links: Floats
    """`[members, present findings]`."""
    leaks: Floats

    @cached_property
    def strengths(self) -> Floats:
        return strength(self.links)

    @cached_property
    def leak_strengths(self) -> Floats:
        return strength(self.leaks)

    def reordered(self, order: Ints) -> "Group":
        return Group(self.members[order], self.log_on[order], self.log_off[order], self.links[order], self.leaks)

    def log_weight(self, sets: Bools) -> Floats:
        """For each of `[sets, members]`: its probability so far, times that of all the present findings."""
        on = sets.astype(np.float64)
        findings = log_of(chance_of(self.leak_strengths + on @ self.strengths)).sum(axis=1)
        return np.asarray(on @ self.log_on + (1 - on) @ self.log_off + findings)


class Solution(NamedTuple):
    group: Group
    """Whose weights the posterior is taken to follow."""
    log_total: float
    """Of the weights of all sets."""
    marginals: Floats
    draws: Bools
    """`[DRAWS, members]`."""
    exact: bool = True
    converged: bool = True

    def log_probability(self, sets: Bools) -> Floats:
        return np.minimum(self.group.log_weight(sets) - self.log_total, 0)


Solver = Callable[[Group, np.random.Generator], Solution]


def distinct(sets: Bools) -> tuple[Bools, Ints]:
    """Each set once, and how often it occurs."""
    packed = np.ascontiguousarray(np.packbits(sets, axis=1))
    _, places, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
    return sets[places], counts


@cache
def all_subsets(size: int) -> Bools:
    return (np.arange(1 << size)[:, None] & 1 << np.arange(size)) > 0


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
