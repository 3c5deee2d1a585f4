"""Exact inference in a group, with no subtraction, so that it keeps its digits where Quickscore loses them.

A table over the subsets of the present findings holds the probability that just those are explained so far.
Each cause in turn (a condition or a leak) explains its findings with the probabilities of its links. A finding
enters the table just before its first condition acts. After its last it must be explained, and so leaves. The same
steps backwards give the chance of finishing from each subset; the two together give marginals and independent draws.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from core.arrays import Floats, Ints
from core.network import chain
from core.network.groups import DRAWS, LEAST_TOTAL, Group, Solution, all_subsets
from core.network.plan import Cause, plan

_MAX_FINDINGS = 100
_MAX_CELLS = 2**20
_MAX_WORK = 2**27
"""Table cells times the passes over them: about a second."""
_MAX_ENUMERATED = 2**24
_STORED_CELLS = 2**22
_STEP_OVERHEAD = 3000


def solve(group: Group, generator: np.random.Generator) -> Solution | None:
    """By subsets of the findings or by subsets of the conditions, whichever is less work; None if both are too much."""
    members, findings = group.links.shape
    if chained := chain.solve(group, generator):
        return chained
    causes = plan(group) if findings <= _MAX_FINDINGS else []
    work = sum((cause.size + _STEP_OVERHEAD) * (len(cause.links) + 2) for cause in causes) or math.inf
    if (enumerated := 2**members * (members + findings)) <= min(work, _MAX_ENUMERATED):
        return by_conditions(group, generator)
    within_reach = work <= _MAX_WORK and max(cause.size for cause in causes) <= _MAX_CELLS
    solution = by_findings(group, generator, causes) if within_reach else None
    return solution or (by_conditions(group, generator) if enumerated <= _MAX_ENUMERATED else None)


def by_conditions(group: Group, generator: np.random.Generator) -> Solution:
    sets = all_subsets(len(group.members))
    log_weights = group.log_weight(sets)
    weights = np.exp(log_weights - log_weights.max())
    log_total = log_weights.max() + math.log(weights.sum())
    weights /= weights.sum()
    draws = sets[generator.choice(len(sets), DRAWS, p=weights)]
    return Solution(group, log_total, weights @ sets, lambda: draws)


def by_findings(group: Group, generator: np.random.Generator, causes: Sequence[Cause] = ()) -> Solution | None:
    """None if the evidence is so unlikely that it underflows."""
    causes = causes or plan(group)
    marginals, draws = np.zeros(len(group.members)), np.zeros((DRAWS, len(group.members)), np.bool_)
    table, log_total, explained = np.ones(1), 0.0, np.zeros(DRAWS, np.intp)
    for cause, stages in zip(causes, _futures(causes, np.ones(1)), strict=True):
        if cause.member is None:
            [(bit, leak)] = cause.links
            table = (table[-cause.size // 2 :].reshape(-1, 1, bit) * [[1 - leak], [leak]]).ravel()
            explained = (explained + (explained & -bit)) & (cause.size - 1)
            explained = _drawn(explained, cause, stages, generator)
            continue
        table = table[-cause.size :]
        explained &= cause.size - 1
        on, off = cause.on * (table @ stages[0]), cause.off * (table @ stages[-1])
        if not on + off > LEAST_TOTAL:
            return None
        marginals[cause.member] = on / (on + off)
        odds = cause.on * stages[0][explained]
        [acting] = (generator.random(DRAWS) * (odds + cause.off * stages[-1][explained]) < odds).nonzero()
        if acting.size:
            draws[acting, cause.member], explained[acting] = True, _drawn(explained[acting], cause, stages, generator)
        acted = table
        for bit, link in cause.links:
            acted = _through(acted, bit, link, forwards=True)
        table = cause.off * table + cause.on * acted
        log_total += math.log(scale := table.max())
        table /= scale
    return Solution(group, log_total + math.log(table[-1]), marginals, lambda: draws)


def _drawn(subsets: Ints, cause: Cause, stages: list[Floats], generator: np.random.Generator) -> Ints:
    """The subsets that are explained once the cause has acted on these, given that all will be in the end."""
    for (bit, link), before, after in zip(cause.links, stages, stages[1:], strict=False):
        more = subsets | bit
        subsets = np.where(generator.random(len(subsets)) * before[subsets] < link * after[more], more, subsets)
    return subsets


def _through(table: Floats, bit: int, link: float, *, forwards: bool) -> Floats:
    """The table after one link acts or, backwards, before it does."""
    step: Floats = np.array([[1 - link, 0], [link, 1]] if forwards else [[1 - link, link], [0, 1]])
    if bit > 8 or len(table) <= 64 * bit:
        return (step @ table.reshape(-1, 2, bit)).ravel()
    # NumPy is slow on many short rows, so these go as one product.
    return (table.reshape(-1, 2 * bit) @ (step.T[:, None, :, None] * _identity(bit)).reshape(2 * bit, -1)).ravel()


@cache
def _identity(size: int) -> Floats:
    """Shaped to give a Kronecker product."""
    return np.eye(size)[:, None]


def _backwards(causes: Sequence[Cause], future: Floats) -> Iterator[list[Floats]]:
    """The stages of each cause, from the last; and finally, alone, the chance of finishing before the first.

    Stages are in proportion to the chance of finishing from each subset: before the first link acts, and after each.
    """
    for cause in reversed(causes):
        if len(future) < cause.size:  # The findings that leave the table must be explained by then.
            future = np.concatenate([np.zeros(cause.size - len(future)), future])
        stages = [future]
        for bit, link in reversed(cause.links):
            stages.insert(0, _through(stages[0], bit, link, forwards=False))
        yield stages
        if cause.member is None:
            future = stages[0].reshape(-1, 2, cause.links[0][0])[:, 0].ravel()
        else:
            future = cause.off * future + cause.on * stages[0]
    yield [future]


def _futures(causes: Sequence[Cause], last: Floats) -> Iterator[list[Floats]]:
    """The stages of each cause, from the first. Past a bound on memory, by halves."""
    if sum(cause.size * (len(cause.links) + 1) for cause in causes) <= _STORED_CELLS or len(causes) == 1:
        yield from list(_backwards(causes, last))[-2::-1]
        return
    half = len(causes) // 2
    [[middle]] = deque(_backwards(causes[half:], last), maxlen=1)
    yield from _futures(causes[:half], middle)
    yield from _futures(causes[half:], last)
