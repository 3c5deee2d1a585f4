"""The states of a poset, each as the set of features that it has.

A skill profile's features are its skills. A point of an explicit poset has the points at or below it. Either way
the order is inclusion, and "at or above" means "has these features".
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.errors import ModelError
from core.lazy import cached_property
from core.order import Order, bottom_up

MAX_FREE_SKILLS = 20
MAX_PROFILES = 2**MAX_FREE_SKILLS
MAX_CELLS = 2**25
"""For any table of states against features or items."""


@dataclass(frozen=True, eq=False)
class Space:
    features: tuple[str, ...]
    has: Bools
    """`[features, states]`."""
    explicit: bool = False
    """Whether state i is the point named by feature i."""

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def rows(self, features: Iterable[str]) -> tuple[int, ...]:
        return tuple(self._rows[feature] for feature in features)

    def fitting(self, holds: Collection[str], undetermined: Collection[str]) -> Bools:
        """`[states]`: those with just these features, whatever they have of the undetermined ones."""
        fits = np.ones(self.has.shape[1], np.bool_)
        for feature, row in zip(self.features, self.has, strict=True):
            if feature not in undetermined:
                fits &= row if feature in holds else ~row
        return fits


def explicit_poset(covers: Order) -> Space:
    space = Space(tuple(covers), np.eye(len(covers), dtype=np.bool_), explicit=True)
    below = space.has.T.copy()
    for point in bottom_up(covers, "covers"):
        below[space.rows([point])] |= below[list(space.rows(covers[point]))].any(axis=0)
    space.has[:] = below.T
    return space


def all_profiles(prerequisites: Order) -> Space:
    """Every set of skills that holds the prerequisites of its members."""
    order = bottom_up(prerequisites, "prerequisites")
    most = min(MAX_PROFILES, MAX_CELLS // len(order))
    refusal = ModelError(
        f"These {len(order)} skills allow too many profiles for exact inference. The limit is {MAX_FREE_SKILLS} skills "
        "with no prerequisites: add prerequisites, list the possible profiles, or split the instrument."
    )
    depth: dict[str, int] = {}
    for skill in order:
        depth[skill] = 1 + max((depth[below] for below in prerequisites[skill]), default=0)
    # Skills of one depth are free of each other, which bounds the count before any profile is made.
    if 2 ** max(Counter(depth.values()).values()) > most:
        raise refusal
    row = {skill: index for index, skill in enumerate(prerequisites)}
    has = np.zeros((len(order), 1), np.bool_)
    for skill in order:
        ready = has[[row[below] for below in prerequisites[skill]]].all(axis=0)
        if has.shape[1] + np.count_nonzero(ready) > most:
            raise refusal
        grown = has.compress(ready, axis=1)
        grown[row[skill]] = True
        has = np.concatenate([has, grown], axis=1)
    return Space(tuple(prerequisites), has)


def listed_profiles(prerequisites: Order, profiles: Sequence[Collection[str]]) -> Space:
    """Just these sets of skills, in this order."""
    bottom_up(prerequisites, "prerequisites")
    if len(prerequisites) * len(profiles) > MAX_CELLS:
        raise ModelError(f"Skills times listed profiles must be at most {MAX_CELLS:,}.")
    space = Space(tuple(prerequisites), np.zeros((len(prerequisites), len(profiles)), np.bool_))
    for column, profile in enumerate(profiles):
        for skill in profile:
            for missing in set(prerequisites[skill]).difference(profile):
                raise ModelError(f"The prior lists a profile with {skill} but not its prerequisite {missing}.")
        space.has[list(space.rows(profile)), column] = True
    return space


def independent_prior(space: Space, prerequisites: Order, chances: Mapping[str, float]) -> Floats:
    """`[states]`, when each skill is mastered with its own chance once its prerequisites are."""
    prior = np.ones(space.has.shape[1])
    for mastered, skill in zip(space.has, space.features, strict=True):
        ready = space.has[list(space.rows(prerequisites[skill]))].all(axis=0)
        np.multiply(prior, np.where(mastered, chances[skill], 1 - chances[skill]), out=prior, where=ready)
    return prior
