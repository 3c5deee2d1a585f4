"""Teaching groups: so many groups of workable sizes, each with a skill that as many members as can be are ready for.

Given the groups' skills, the most students who can be suited is a maximum flow, and so a minimum cut: the least, over
sets of skills, of the students ready for one in the set plus the room in the groups outside it. That scores every
choice of skills in one product of matrices. Augmenting paths then seat the students.
"""

from collections import deque
from itertools import combinations_with_replacement
from math import ceil, comb
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Ints

_MOST_SKILLS = 12
_MOST_CUTS = 2**20
"""Past either, the choice of skills is the best that a local search finds."""


class TeachingGroup(NamedTuple):
    skill: int
    members: list[int]


def workable_sizes(students: int, groups: int) -> tuple[int, int]:
    """From half the mean size to half as much again, and nobody alone where that can be helped."""
    return max(min(2, students // groups), students // (2 * groups)), ceil(1.5 * students / groups)


def teaching_groups(ready: Bools, count: int) -> list[TeachingGroup]:
    """`ready` is `[students, skills]`, with a skill for everyone. There are `count` groups, or one for each student.

    Ties go to even sizes, then to earlier skills. Groups that share a skill split its students in their order.

    >>> teaching_groups(np.array([[1, 0], [1, 1], [1, 0], [0, 1]], bool), 2)
    [TeachingGroup(skill=0, members=[0, 2]), TeachingGroup(skill=1, members=[1, 3])]
    """
    if not (count := min(count, len(ready))):
        return []
    shortlist = _shortlist(ready)
    shares, suited = _best_shares(ready[:, shortlist], count)
    skills = shortlist.repeat(shares).tolist()
    members = _with_the_rest(ready, _matched(ready, skills, suited))
    groups = []
    for skill in dict.fromkeys(skills):
        own = [group for group, taught in zip(members, skills, strict=True) if taught == skill]
        pooled = np.sort(np.concatenate(own))
        for part in np.array_split(pooled, len(own)):
            tally = ready[part].sum(axis=0)
            groups.append(TeachingGroup(skill if tally[skill] == tally.max() else int(tally.argmax()), part.tolist()))
    return sorted(groups)


def _shortlist(ready: Bools) -> Ints:
    """One by one, the skill that reaches most of the students whom those before it reach least."""
    left, reached = np.flatnonzero(ready.any(axis=0)).tolist(), np.zeros(len(ready))
    if len(left) <= _MOST_SKILLS:
        return np.array(left, np.intp)
    chosen, weights = [], ready.astype(np.float64)
    for _ in range(_MOST_SKILLS):
        chosen.append(left.pop(int((0.25**reached @ weights)[left].argmax())))
        reached += ready[:, chosen[-1]]
    return np.sort(chosen)


def _best_shares(ready: Bools, count: int) -> tuple[Ints, int]:
    """How many groups each skill gets, and how many students that suits."""
    students, skills = ready.shape
    least, most = workable_sizes(students, count)
    bits = 1 << np.arange(skills)
    within = np.bincount(ready @ bits, minlength=1 << skills)
    for bit in bits:
        halves = within.reshape(-1, 2, bit)
        halves[:, 1] += halves[:, 0]
    # For each set of skills: which they are, and the students who are ready for some other.
    sets = (bits[:, None] & np.arange(1 << skills) > 0).astype(np.float32)
    others = (students - within).astype(np.float32)

    def best(choices: Ints) -> tuple[Ints, int]:
        groups = choices.astype(np.float32) @ sets
        tight, even, loose = ((groups * size + others).min(axis=1) for size in (least, ceil(students / count), most))
        suited = np.minimum(loose, tight + students - least * count)
        first = np.lexsort([choices @ np.arange(skills), -even, -suited])[0]
        return choices[first], int(suited[first])

    one = np.eye(skills, dtype=np.intp)
    if comb(skills + count - 1, count) << skills <= _MOST_CUTS:
        return best(one[np.array([*combinations_with_replacement(range(skills), count)])].sum(axis=1))
    shares = np.zeros(skills, np.intp)
    for _ in range(count):
        shares, _ = best(shares + one)
    while True:
        moves = (shares - one[shares > 0][:, None] + one).reshape(-1, skills)
        moved, suited = best(np.vstack([shares, moves]))
        if (moved == shares).all():
            return shares, suited
        shares = moved


def _matched(ready: Bools, skills: list[int], suited: int) -> list[list[int]]:
    """The groups take turns to gain a student who is ready for their skill. A set of students is a number's bits."""
    firsts = ready.argmax(axis=1)
    suits, keenest = [_bits(ready[:, skill]) for skill in skills], [_bits(firsts == skill) for skill in skills]
    free, members = (1 << len(ready)) - 1, [0] * len(skills)
    turns = deque(range(len(skills)))
    while suited:
        growing = turns.popleft()
        paths, seen = [[growing]], {growing}
        for path in paths:
            if suits[path[-1]] & free:
                break
            givers = [one for one, own in enumerate(members) if one not in seen and suits[path[-1]] & own]
            seen.update(givers)
            paths += [[*path, giver] for giver in givers]
        else:
            continue
        for taker, giver in zip(path, [*path[1:], None], strict=True):
            offered = free if giver is None else members[giver]
            offered = offered & keenest[taker] or offered & suits[taker]
            student = offered & -offered
            members[taker] |= student
            if giver is None:
                free ^= student
            else:
                members[giver] ^= student
        turns.append(growing)
        suited -= 1
    return [[place for place, bit in enumerate(bin(own)[:1:-1]) if bit == "1"] for own in members]


def _with_the_rest(ready: Bools, members: list[list[int]]) -> list[list[int]]:
    """Whoever is left joins the group with room whose members are ready for most of what they are."""
    least, most = workable_sizes(len(ready), len(members))
    rest = np.setdiff1d(np.arange(len(ready)), [student for own in members for student in own])
    likeness = ready[rest] @ np.array([ready[own].sum(axis=0) / max(1, len(own)) for own in members]).T
    spare = len(rest) - sum(max(0, least - len(own)) for own in members)
    for student, nearest in zip(rest.tolist(), (-likeness).argsort(axis=1, kind="stable").tolist(), strict=True):
        own = next(members[group] for group in nearest if len(members[group]) < (most if spare else least))
        spare -= len(own) >= least
        own.append(student)
    return members


def _bits(marked: Bools) -> int:
    return int.from_bytes(np.packbits(marked, bitorder="little").tobytes(), "little")
