"""Inference in a group beyond exact reach: Gibbs sampling with swap moves and parallel tempering.

Two conditions that explain the same findings trap plain Gibbs sampling, which would have to pass through both or
neither. Swaps exchange one for another, and hotter chains, which heed the findings less, cross wider gaps.
"""

import math

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from core.arrays import Bools, Floats, Ints
from core.network.groups import DRAWS, Group, Solution, distinct

_HEEDS = np.array([1, 0.78, 0.58, 0.42, 0.28, 0.17, 0.09, 0.03])
"""The power of the likelihood in each chain."""
_WORK = 2 * 10**7
_MARGIN = 1e-12
_AGREEMENT = 0.1
"""Converged means that the two halves of the run give every marginal within this of each other."""


def solve(group: Group, generator: np.random.Generator) -> Solution:
    by_member, by_finding = csr_array(group.links), csr_array(group.links.T)
    rounds = int(np.clip(_WORK // (by_member.nnz + 15 * len(group.members)) // DRAWS, 1, 16))
    halves, draws = _run(
        group.log_on - group.log_off,
        1 - group.leaks.clip(_MARGIN),
        by_member.indptr.astype(np.intp),
        by_member.indices.astype(np.intp),
        (1 - by_member.data).clip(_MARGIN),
        by_finding.indptr.astype(np.intp),
        by_finding.indices.astype(np.intp),
        rounds,
        generator,
    )
    # The sets seen in the first half have a known weight, and the second half tells what share of all that is.
    seen, _ = distinct(draws[: DRAWS // 2])
    known = {row.tobytes() for row in seen}
    share = max(1, sum(row.tobytes() in known for row in draws[DRAWS // 2 :])) / (DRAWS // 2)
    log_total = np.logaddexp.reduce(group.log_weight(seen)) - math.log(share)
    converged = bool(abs(halves[0] - halves[1]).max() < _AGREEMENT)
    return Solution(group, log_total, halves.mean(axis=0), lambda: draws, False, converged)


@njit(cache=True, nogil=True, error_model="numpy")
def _switch(member: int, on: Bools, absent: Floats, starts: Ints, findings: Ints, misses: Floats) -> None:
    for link in range(starts[member], starts[member + 1]):
        absent[findings[link]] *= 1 / misses[link] if on[member] else misses[link]
    on[member] = not on[member]


@njit(cache=True, nogil=True, error_model="numpy")
def _support(
    member: int, on: Bools, absent: Floats, unleaked: Floats, starts: Ints, findings: Ints, misses: Floats
) -> float:
    """The log likelihood ratio of the findings with the member to without it."""
    ratio = 1.0
    for link in range(starts[member], starts[member + 1]):
        without = min(absent[findings[link]] / (misses[link] if on[member] else 1), unleaked[findings[link]])
        ratio = min(ratio * (1 - without * misses[link]) / (1 - without), 1e290)
    return math.log(ratio)


@njit(cache=True, nogil=True, error_model="numpy")
def _run(
    log_odds: Floats,
    unleaked: Floats,
    starts: Ints,
    findings: Ints,
    misses: Floats,
    parent_starts: Ints,
    parents: Ints,
    rounds: int,
    generator: np.random.Generator,
) -> tuple[Floats, Bools]:
    """The marginals from each half of the run, as means of the Gibbs probabilities, and `DRAWS` spaced draws."""
    size, sweeps = len(log_odds), rounds * DRAWS
    states, chains = np.zeros((len(_HEEDS), size), np.bool_), np.arange(len(_HEEDS))
    halves, draws = np.zeros((2, size)), np.zeros((DRAWS, size), np.bool_)
    log_likelihoods = np.zeros(len(_HEEDS))
    for sweep in range(-sweeps // 5, sweeps):
        for level, heed in enumerate(_HEEDS):
            on, absent = states[chains[level]], unleaked.copy()
            for member in range(size):  # Afresh each sweep, so that rounding cannot build up.
                if on[member]:
                    on[member] = False
                    _switch(member, on, absent, starts, findings, misses)
            for member in range(size):
                support = _support(member, on, absent, unleaked, starts, findings, misses)
                chance = 1 / (1 + math.exp(-log_odds[member] - heed * support))
                if (generator.random() < chance) != on[member]:
                    _switch(member, on, absent, starts, findings, misses)
                if level == 0 and sweep >= 0:
                    halves[2 * sweep // sweeps, member] += 2 * chance / sweeps
            present = np.flatnonzero(on)
            for _ in range(4 * len(present)):
                place = int(generator.random() * len(present))
                old = present[place]
                degree = starts[old + 1] - starts[old]
                finding = findings[starts[old] + int(generator.random() * degree)]
                rivals = parents[parent_starts[finding] : parent_starts[finding + 1]]
                new = rivals[int(generator.random() * len(rivals))]
                if on[new]:
                    continue
                _switch(old, on, absent, starts, findings, misses)
                gain = _support(new, on, absent, unleaked, starts, findings, misses)
                gain -= _support(old, on, absent, unleaked, starts, findings, misses)
                odds = math.exp(log_odds[new] - log_odds[old] + heed * gain) * degree / (starts[new + 1] - starts[new])
                present[place] = new if generator.random() < odds else old
                _switch(present[place], on, absent, starts, findings, misses)
            log_likelihoods[chains[level]] = np.log(1 - np.minimum(absent, unleaked)).sum()
        for level in range(sweep % 2, len(_HEEDS) - 1, 2):
            cold, hot = chains[level], chains[level + 1]
            exchange = (_HEEDS[level] - _HEEDS[level + 1]) * (log_likelihoods[hot] - log_likelihoods[cold])
            if generator.random() < math.exp(exchange):
                chains[level], chains[level + 1] = hot, cold
        if sweep >= 0:
            draws[sweep // rounds] = states[chains[0]]
    return halves, draws
