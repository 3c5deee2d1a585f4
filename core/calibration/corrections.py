"""Suggested corrections of the Q-matrix, by the proportion of variance accounted for (de la Torre and Chiu, 2016)."""

from functools import cache
from typing import NamedTuple

import numpy as np

from core.calibration.estimation import Maximum
from core.calibration.fit import beyond_chance
from core.poset.items import Item

ENOUGH = 0.95
_MOST_ADDED = 3
_MOST_SKILLS = 10


class Correction(NamedTuple):
    features: tuple[int, ...]
    pvaf: float
    current_pvaf: float


def correction(maximum: Maximum, item: int, misfit: bool) -> Correction | None:
    """The fewest skills that account for 95% of the variance in the item's rate of success, if not its own.

    With many skills most of the variance between all states is noise. So the whole is that between the patterns of
    the item's own skills and those that add more than chance would, and a skill is dropped only if it adds no more
    than chance would. In a `misfit` it may seem to: the posteriors lean on the item's own wrong model.
    """
    likelihood, counts = maximum.likelihood, maximum.tally.counts
    own = frozenset(likelihood.items[item].features)
    asked, right = counts.asked[item], counts.right[item]
    people = max(float(asked.sum()), 1e-9)
    rate = float(right.sum()) / people
    if likelihood.thin[item] or not 1e-4 < rate < 1 - 1e-4 or len(own) > _MOST_SKILLS:
        return None
    excess = right - asked * rate

    @cache
    def split(skills: frozenset[int]) -> tuple[float, int]:
        """The sum of squares between the patterns of these skills, and how many patterns have anybody."""
        groups = Item("", tuple(skills), "pattern", ()).levels(likelihood.features)
        sizes = np.bincount(groups, asked)
        gaps = np.bincount(groups, excess)
        return float(gaps.dot(gaps / (sizes + 1e-9))), int(np.count_nonzero(sizes > 0.5))

    def gain(more: frozenset[int], fewer: frozenset[int]) -> tuple[float, int]:
        """A chi-square statistic, and its degrees of freedom."""
        within = max(rate * (1 - rate) - split(more)[0] / people, 0.01)
        return (split(more)[0] - split(fewer)[0]) / within, split(more)[1] - split(fewer)[1]

    def idle(skill: int, among: frozenset[int]) -> bool:
        """A skill that splits nobody off, as a prerequisite does, is not shown to be idle."""
        statistic, freedom = gain(among, among - {skill})
        return freedom > 0 and (misfit or not beyond_chance(statistic, freedom))

    chosen = own
    for _ in range(_MOST_ADDED):
        larger = (chosen | {skill} for skill in range(len(likelihood.features)) if skill not in chosen)
        chosen = max((more for more in larger if beyond_chance(*gain(more, chosen))), key=split, default=chosen)
    whole = split(chosen)[0]
    if not beyond_chance(whole / (rate * (1 - rate)), split(chosen)[1] - 1):
        return None
    while len(chosen) > 1:
        smaller = [
            chosen - {skill}
            for skill in sorted(chosen)
            if split(chosen - {skill})[0] >= ENOUGH * whole and (skill not in own or idle(skill, chosen))
        ]
        if not smaller:
            break
        chosen = max(smaller, key=split)
    current = min(1, split(own)[0] / whole)
    if chosen == own or (current >= ENOUGH and not chosen < own):
        return None
    return Correction(tuple(sorted(chosen)), min(1, split(chosen)[0] / whole), current)
