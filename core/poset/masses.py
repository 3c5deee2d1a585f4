"""The probabilities of many events at once, by whichever of two exact ways is cheaper."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.errors import ModelError
from core.poset.items import Event
from core.poset.space import MAX_CELLS, MAX_FREE_SKILLS
from core.poset.transform import superset_sums

_TABLE_BUDGET = 2**21

Masses = Callable[[Floats], Floats]
"""From `[subjects, states]` probabilities to `[subjects, events]`."""


def masses_of(events: Sequence[Event], has: Bools) -> Masses:
    features, states = has.shape
    distinct = {event: column for column, event in enumerate(dict.fromkeys(events))}
    cells = states * len(distinct)
    if features <= MAX_FREE_SKILLS and cells >= min(features << features, _TABLE_BUDGET):
        return _by_transform(events, has)
    if cells > MAX_CELLS:
        raise ModelError(
            f"{states:,} states against {len(distinct):,} different combinations of skills is too much for "
            f"exact inference: beyond {MAX_FREE_SKILLS} skills their product must be at most {MAX_CELLS:,}."
        )
    table = np.array([event.holds(has) for event in distinct], np.float64).reshape(-1, states).T
    columns = np.array([distinct[event] for event in events], np.intp)
    return lambda weights: (weights @ table).take(columns, axis=1)


def _by_transform(events: Sequence[Event], has: Bools) -> Masses:
    size = 1 << len(has)
    places = np.zeros(has.shape[1], np.intp)
    for bit, row in enumerate(has):
        np.add(places, 1 << bit, out=places, where=row)
    in_place = np.array_equal(places, np.arange(size))
    columns = np.array([sum(1 << bit for bit in event.features) + size * (not event.present) for event in events])
    any_absent = not all(event.present for event in events)

    def masses(weights: Floats) -> Floats:
        lattice = weights
        if not in_place:
            lattice = np.zeros((len(weights), size))
            lattice[:, places] = weights
        sums = superset_sums(lattice)
        if any_absent:  # Reversing the lattice takes each subset to its complement.
            sums = np.concatenate([sums, superset_sums(lattice[:, ::-1].copy())], axis=1)
        return sums.take(columns, axis=1)

    return masses
