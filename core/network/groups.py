"""Conditions that share present findings form a group. Given the evidence, groups are independent of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.lazy import cached_property
from core.logs import log_of
from core.network.noisy_or import chance_of, strength

DRAWS = 1024
LEAST_TOTAL = 1e-290
"""A smaller sum of probabilities may have lost terms to underflow."""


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


@dataclass(frozen=True, eq=False)
class Solution:
    group: Group
    """Whose weights the posterior is taken to follow."""
    log_total: float
    """Of the weights of all sets."""
    marginals: Floats
    draw: Callable[[], Bools]
    exact: bool = True
    converged: bool = True

    @cached_property
    def draws(self) -> Bools:
        """`[DRAWS, members]`."""
        return self.draw()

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
    parts: dict[int, list[int]] = {}  # The conditions as bits, with the findings.
    for finding, packed in enumerate(np.packbits(linked.T, axis=1)):
        conditions, findings = int.from_bytes(packed.tobytes()), [finding]
        for other in [other for other in parts if other & conditions]:
            conditions |= other
            findings += parts.pop(other)
        if conditions:
            parts[conditions] = sorted(findings)
    for own in map(np.array, sorted(parts.values())):
        yield np.flatnonzero(linked.take(own, axis=1).any(axis=1)), own
