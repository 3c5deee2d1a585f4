"""Loopy belief propagation and max-product in a group, as in Lingenfelter, Liu, Matakos and Meng.

Both take the posterior to be the product of their marginals; max-marginals are normalised first. Both are exact only
where conditions and present findings form a tree. Messages are log odds, and none needs a table over the parents.
"""

import math
from collections.abc import Callable

import numpy as np
from numba import njit

from core.arrays import Floats
from core.network.groups import DRAWS, Group, Solution
from core.network.noisy_or import chance_of, strength

_ITERATIONS = 400
_TOLERANCE = 1e-8
_DAMPING = 0.65
"""With much less, messages on dense networks swing between all conditions and none."""
_TINY = 1e-300
_SEARCHED = 2000
"""The most sets of causes tried for one max-product message."""


def belief_propagation(group: Group, generator: np.random.Generator) -> Solution:
    strengths, leaks = group.strengths, group.leak_strengths

    def messages(incoming: Floats) -> Floats:
        expected = strength(np.exp(_log_chance(incoming)) * group.links)
        others = leaks + (expected.sum(axis=0) - expected).clip(0)
        return np.asarray(np.log(chance_of(others + strengths).clip(_TINY) / chance_of(others).clip(_TINY)))

    return _iterate(group, messages, generator)


def max_product(group: Group, generator: np.random.Generator) -> Solution:
    strengths, leaks = group.strengths, group.leak_strengths
    return _iterate(group, lambda incoming: _max_messages(incoming, strengths, leaks), generator)


def _log_chance(log_odds: Floats) -> Floats:
    return -np.logaddexp(0, -log_odds)


def _iterate(group: Group, update: Callable[[Floats], Floats], generator: np.random.Generator) -> Solution:
    """`update` takes the `[members, findings]` messages to the findings, and gives those that come back."""
    prior, messages, converged = group.log_on - group.log_off, np.zeros(group.links.shape), False
    for _ in range(_ITERATIONS):
        fresh = update((prior + messages.sum(axis=1))[:, None] - messages)
        converged = bool(abs(fresh - messages).max() < _TOLERANCE)
        messages = fresh if converged else _DAMPING * messages + (1 - _DAMPING) * fresh
        if converged:
            break
    log_odds = prior + messages.sum(axis=1)
    log_on, log_off = _log_chance(log_odds), _log_chance(-log_odds)
    draws = generator.random((DRAWS, len(log_odds))) < np.exp(log_on)
    independent = Group(group.members, log_on, log_off, group.links[:, :0], group.leaks[:0])
    return Solution(independent, 0, np.exp(log_on), lambda: draws, False, converged)


@njit(cache=True, nogil=True)
def _max_messages(incoming: Floats, strengths: Floats, leaks: Floats) -> Floats:
    messages = np.zeros(strengths.shape)
    for finding, leak in enumerate(leaks):
        parents = np.flatnonzero(strengths[:, finding])
        parents = parents[np.argsort(-incoming[:, finding][parents])]
        odds, powers = incoming[:, finding][parents], strengths[:, finding][parents]
        for place, parent in enumerate(parents):
            own, powers[place] = powers[place], 0
            base = leak + powers[odds >= 0].sum()  # A parent that the other findings favour is present anyway.
            messages[parent, finding] = _best(base + own, odds, powers) - _best(base, odds, powers)
            powers[place] = own
    return messages


@njit(cache=True, nogil=True)
def _best(base: float, odds: Floats, powers: Floats) -> float:
    """The most that log P(present) plus the log odds of the parents switched on can be; `odds` are in falling order.

    A parent adds less the more others are on, so one that does not pay for itself now never will.
    """
    best = math.log(max(-math.expm1(-base), _TINY))
    stack = [(0, base, 0.0, best)]
    for _ in range(_SEARCHED):
        if not stack:
            break
        first, total, paid, value = stack.pop()
        for place in range(first, len(odds)):
            if paid + odds[place] <= best:
                break
            if odds[place] < 0 and powers[place] > 0:
                more = math.log(-math.expm1(-total - powers[place])) + paid + odds[place]
                if more > value:
                    best = max(best, more)
                    stack.append((place + 1, total + powers[place], paid + odds[place], more))
    return best
