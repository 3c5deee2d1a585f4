"""The distributions of a finding with several values, from cases that each have one known condition."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, xlogy

from core.arrays import Bools, Floats
from core.calibration.likelihood import EDGE, FEW_RESPONSES, THIN_WEIGHT
from core.calibration.networks import WEIGHT

_BY_CHANCE = 0.0005
"""A condition leaves the default if a likelihood ratio as great as its own would arise less often than this."""
_FEWEST = 3


class Distributions(NamedTuple):
    own: Bools
    """`[conditions]`: which have a distribution of their own."""
    chances: Floats
    """`[conditions, values]`."""
    default: Floats


def fit_values(counts: Floats, previous: Distributions) -> Distributions:
    """From `[conditions, values]` counts, with a few cases more at the previous chances.

    The conditions with no distribution of their own share the default, until one's cases differ clearly from it.
    """
    enough = counts.sum() >= FEW_RESPONSES
    weight, own = WEIGHT if enough else THIN_WEIGHT, previous.own.copy()
    cases = counts.sum(axis=1, keepdims=True)
    while True:
        default = _drawn_towards(counts[~own].sum(axis=0), previous.default, weight)
        ratios = 2 * xlogy(counts, counts / (cases * default).clip(EDGE)).sum(axis=1)
        ratios[own | (cases[:, 0] < _FEWEST)] = 0
        if not enough or ratios.max() <= chdtri(len(default) - 1, _BY_CHANCE):
            break
        own[ratios.argmax()] = True  # One at a time, as the clearest makes all the others differ from the pool.
    chances = _drawn_towards(counts, np.where(previous.own[:, None], previous.chances, default), weight)
    return Distributions(own, np.where(own[:, None], chances, default), default)


def _drawn_towards(counts: Floats, previous: Floats, weight: float) -> Floats:
    totals = counts + weight * previous.clip(1e-4)
    return np.asarray(totals / totals.sum(axis=-1, keepdims=True))
