"""95% confidence intervals from sums, so that no subject's own figures need be kept."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # Its parts load when first used, which a server may never do.

from core.arrays import Ints

_TAIL = 0.025
_Z = NormalDist().inv_cdf(1 - _TAIL)


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def share(hits: float, count: float) -> Interval:
    """Wilson's score interval (1927), which holds near 0 and 1 too.

    >>> [round(end, 4) for end in share(81, 263)]
    [0.308, 0.2553, 0.3662]
    """
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return Interval(hits / count, middle - half if hits else 0.0, middle + half if hits < count else 1.0)


def mean(total: float, squares: float, count: int, least: float = -math.inf) -> Interval:
    """Student's, for two or more values that cannot be below `least`."""
    value = total / count
    student = float(scipy.special.stdtrit(count - 1, 1 - _TAIL))
    half = student * math.sqrt(max(0, squares / count - value**2) / (count - 1))
    return Interval(value, max(least, value - half), value + half)


def shift(gained: float, changed: float, count: int) -> Interval:
    """Of the difference of two shares of the same subjects, of whom `changed` differ, for a net `gained`.

    A subject is added who changed in each direction (Bonett and Price, 2012), so it has a width even if none differ.
    """
    value, padded = gained / count, count + 2
    half = _Z * math.sqrt(changed + 2 - gained**2 / padded) / padded
    return Interval(value, max(-1, min(value, gained / padded - half)), min(1, max(value, gained / padded + half)))


def quantile(counts: Ints, level: float) -> Interval:
    """Of whole numbers, given how often each was seen, between order statistics: it assumes no distribution.

    With too few subjects for that, an end is the least or the greatest seen.
    """
    reached = counts.cumsum()
    count = int(reached[-1])
    below = scipy.special.bdtr(np.arange(count + 1), count, level)
    ranks = [math.ceil(level * count - 1e-9), below.searchsorted(_TAIL), below.searchsorted(1 - _TAIL) + 1]
    return Interval(*map(float, reached.searchsorted(np.array(ranks).clip(1, count))))
