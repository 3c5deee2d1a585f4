"""Exact inference in a group with few present findings, however many its conditions.

The subsets of the findings that are explained so far form a Markov chain, as in `exact`. Here they are so few that
a cause is one small matrix, and all the matrices are made at once.
"""

import math
from functools import cache, partial

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.network.groups import DRAWS, LEAST_TOTAL, Group, Solution

_MAX_FINDINGS = 6
_MAX_CELLS = 2**22
_SURE = 50.0
"""A hazard beyond every exponential draw."""


def solve(group: Group, generator: np.random.Generator) -> Solution | None:
    """None if the group is too large for this way, or the evidence is so unlikely that it underflows."""
    members, size = len(group.members), 1 << len(group.leaks)
    if len(group.leaks) > _MAX_FINDINGS or members * size**2 > _MAX_CELLS:
        return None
    matrices, off = _acting(group), np.exp(group.log_off)[:, None]
    diagonals = matrices.reshape(members + 1, -1)[1:, :: size + 1]
    idle = diagonals.copy()
    diagonals += off
    pasts, futures = np.zeros((2, members + 1, size))
    pasts[0], futures[-1, -1] = matrices[0, 0], 1
    steps, before, after = list(matrices[1:]), list(pasts), list(futures)
    for member in range(members):
        before[member].dot(steps[member], before[member + 1])
        steps[~member].dot(after[~member], after[~member - 1])
    if not (total := pasts.item(-1)) > LEAST_TOTAL:
        return None
    diagonals[:] = idle
    acted = (matrices[1:] @ futures[1:, :, None])[..., 0]
    marginals = np.vecdot(pasts[:-1], acted) / total
    seed = generator.bit_generator.random_raw()  # Taken now, so that the draws are the same whenever they are wanted.
    return Solution(group, math.log(total), marginals, partial(_draws, group, futures, acted, seed))


def _acting(group: Group) -> Floats:
    """`[leaks and then members, subsets, subsets]`: the chance that a cause is present and takes one to the other."""
    links = np.concatenate([group.leaks[None], group.links]).T
    (findings, causes), chances = links.shape, np.exp(np.concatenate([[0], group.log_on]))
    ways = np.ones((findings, 3, 1, causes))
    ways[:, 0, 0], ways[:, 1, 0] = 1 - links, links
    for way in ways:
        chances = (way * chances).reshape(-1, causes)
    matrices = np.zeros((causes, 4**findings))
    matrices[:, _places(findings)] = chances.T
    return matrices.reshape(causes, 1 << findings, -1)


@cache
def _places(findings: int) -> Ints:
    """In a flat matrix, of each way for every finding to stay unexplained, become explained, or have been so."""
    bits = 1 << np.arange(findings)
    ways = np.arange(3**findings)[:, None] // 3 ** np.arange(findings) % 3
    return np.asarray(((ways == 2) @ bits << findings) + (ways > 0) @ bits)


def _draws(group: Group, futures: Floats, acted: Floats, seed: int) -> Bools:
    """Few members are present, so each draw leaps to its next by the hazards, which run on from subset to subset."""
    members, matrices, generator = len(group.members), _acting(group), np.random.default_rng(seed)
    absent = np.exp(group.log_off)[:, None] * futures[1:]
    hazards = np.log1p(acted / np.maximum(absent, acted * math.exp(-_SURE) + 5e-324))
    reached = np.concatenate([[0], hazards.T.cumsum()])
    draws, going = np.zeros((DRAWS, members), np.bool_), np.arange(DRAWS)
    passed = explained = np.zeros(DRAWS, np.intp)
    while len(going):
        sums = (matrices[passed, explained] * futures[passed]).cumsum(axis=1)
        explained = (sums > generator.random((len(going), 1)) * sums[:, -1:]).argmax(axis=1)
        ends = reached[explained * members + passed] + generator.standard_exponential(len(going))
        passed = reached.searchsorted(ends, "right") - explained * members
        [more] = (passed <= members).nonzero()
        going, passed, explained = going[more], passed[more], explained[more]
        draws[going, passed - 1] = True
    return draws
