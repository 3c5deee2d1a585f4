"""Keeping a layer of beliefs within a width."""

import numpy as np

from core import chance
from core.arrays import Floats, Ints, Seeds


def sample(width: int, negligible: float, stakes: Floats, keys: Seeds) -> tuple[Ints, Floats]:
    """Priority sampling (Duffield, Lund and Thorup, 2007), seeded by the beliefs: places, and weights of 1 or more."""
    places = np.flatnonzero(stakes > negligible)
    if len(places) <= width:
        return places, np.ones(len(places))
    priorities = stakes[places] / (1 - chance.uniform(keys[places]))
    order = (-priorities).argsort(kind="stable")
    places = np.sort(places[order[:width]])
    return places, np.maximum(1, priorities[order[width]] / stakes[places])


def greatest(width: int, negligible: float, stakes: Floats) -> tuple[Ints, Floats]:
    """As `sample` gives them, but the places of the highest stakes, each standing only for itself."""
    count = min(width, int(np.count_nonzero(stakes > negligible)))
    return np.sort((-stakes).argsort(kind="stable")[:count]), np.ones(count)
