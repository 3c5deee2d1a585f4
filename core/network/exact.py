"""Exact inference in a group, with no subtraction, so that it keeps its digits where Quickscore loses them.

A table over the subsets of the present findings holds the probability that just those are explained so far.
Each cause in turn (a condition or a leak) explains its findings with the probabilities of its links. A finding
whose causes have all had their turn must be explained, and so leaves the table, which halves. The same steps
backwards give the chance of finishing from each subset; the two together give marginals and independent draws.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.network.groups import DRAWS, Group, Solution, all_subsets

MAX_WIDTH = 20
_MAX_WORK = 2**27
"""Table cells times the passes over them: about a second."""
_MAX_ENUMERATED = 2**24
_STORED_CELLS = 2**22
_STEP_OVERHEAD = 3000


class _Cause(NamedTuple):
    member: int | None
    on: float
    off: float
    links: list[tuple[int, float]]
    """The bit of each of its findings, as a power of two, with the link."""
    size: int
    """Of the table at its turn."""


def solve(group: Group, generator: np.random.Generator) -> Solution | None:
    """By subsets of the findings or by subsets of the conditions, whichever is less work; None if both are too much."""
    members, findings = group.links.shape
    causes = _plan(group) if findings <= MAX_WIDTH else []
    work = sum((cause.size + _STEP_OVERHEAD) * (len(cause.links) + 2) for cause in causes) or math.inf
    if (enumerated := 2**members * (members + findings)) <= min(work, _MAX_ENUMERATED):
        return by_conditions(group, generator)
    solution = by_findings(group, generator, causes) if work <= _MAX_WORK else None
    return solution or (by_conditions(group, generator) if enumerated <= _MAX_ENUMERATED else None)


def by_conditions(group: Group, generator: np.random.Generator) -> Solution:
    sets = all_subsets(len(group.members))
    log_weights = group.log_weight(sets)
    weights = np.exp(log_weights - log_weights.max())
    log_total = log_weights.max() + math.log(weights.sum())
    weights /= weights.sum()
    draws = sets[generator.choice(len(sets), DRAWS, p=weights)]
    return Solution(weights @ sets, draws, lambda sets: group.log_weight(sets) - log_total)


def by_findings(group: Group, generator: np.random.Generator, causes: Sequence[_Cause] = ()) -> Solution | None:
    """None if the evidence is so unlikely that it underflows."""
    causes = causes or _plan(group)
    marginals, draws = np.zeros(len(group.members)), np.zeros((DRAWS, len(group.members)), np.bool_)
    table, log_total = np.zeros(causes[0].size), 0.0
    table[0] = 1
    explained = np.zeros(DRAWS, np.intp)
    for cause, future in zip(causes, _futures(causes, np.ones(1)), strict=True):
        table = table[-cause.size :]
        explained &= cause.size - 1
        stages = _stages(cause, future)
        on, off = cause.on * (table @ stages[0]), cause.off * (table @ future)
        if not on + off > 1e-290:
            return None
        odds = cause.on * stages[0][explained]
        acting = np.flatnonzero(generator.random(DRAWS) * (odds + cause.off * future[explained]) < odds)
        if cause.member is not None:
            marginals[cause.member], draws[acting, cause.member] = on / (on + off), True
        subsets, acted = explained[acting], table.copy()
        for (bit, link), before, after in zip(cause.links, stages, stages[1:], strict=False):
            subsets |= bit * (generator.random(len(subsets)) * before[subsets] < link * after[subsets | bit])
            halves = acted.reshape(-1, 2, bit)
            halves[:, 1] += link * halves[:, 0]
            halves[:, 0] *= 1 - link
        explained[acting] = subsets
        table = cause.off * table + cause.on * acted
        log_total += math.log(scale := table.max())
        table /= scale
    log_total += math.log(table[-1])
    return Solution(marginals, draws, lambda sets: group.log_weight(sets) - log_total)


def _plan(group: Group) -> list[_Cause]:
    """Finish first the finding with the fewest conditions still to act, as the table is then at its largest."""
    linked, waiting = group.links > 0, np.ones(len(group.members), np.bool_)
    left, turns = list(range(linked.shape[1])), []
    while left:
        finding = left.pop(int(linked[waiting][:, left].sum(axis=0).argmin()))
        turns.append((finding, np.flatnonzero(waiting & linked[:, finding]).tolist()))
        waiting &= ~linked[:, finding]
    bits = {finding: 1 << place for place, (finding, _) in enumerate(reversed(turns))}
    on, off, causes = np.exp(group.log_on).tolist(), np.exp(group.log_off).tolist(), []
    for finding, members in turns:
        size = 2 * bits[finding]
        for member in members:
            links = [(bits[other], link) for other, link in enumerate(group.links[member].tolist()) if link]
            causes.append(_Cause(member, on[member], off[member], links, size))
        causes.append(_Cause(None, 1, 0, [(bits[finding], float(group.leaks[finding]))], size))
    return causes


def _stages(cause: _Cause, future: Floats) -> list[Floats]:
    """The chance of finishing from each subset: before the cause's first link acts, and after each."""
    stages = [future]
    for bit, link in reversed(cause.links):
        stages.append(stages[-1].copy())
        halves = stages[-1].reshape(-1, 2, bit)
        halves[:, 0] *= 1 - link
        halves[:, 0] += link * halves[:, 1]
    return stages[::-1]


def _backwards(causes: Sequence[_Cause], future: Floats) -> Iterator[Floats]:
    """In proportion, the chance of finishing after each cause, from the last; and finally before the first."""
    for cause in reversed(causes):
        if len(future) < cause.size:  # The findings that leave the table must be explained by then.
            future = np.concatenate([np.zeros(cause.size - len(future)), future])
        yield future
        future = cause.off * future + cause.on * _stages(cause, future)[0]
        future /= future[-1] or 1
    yield future


def _futures(causes: Sequence[_Cause], last: Floats) -> Iterator[Floats]:
    """The chance of finishing after each cause, from the first. Past a bound on memory, by halves."""
    if sum(cause.size for cause in causes) <= _STORED_CELLS or len(causes) == 1:
        yield from list(_backwards(causes, last))[-2::-1]
        return
    half = len(causes) // 2
    [middle] = deque(_backwards(causes[half:], last), maxlen=1)
    yield from _futures(causes[:half], middle)
    yield from _futures(causes[half:], last)
