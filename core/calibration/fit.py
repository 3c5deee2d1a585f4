"""How well a fitted model gives back the responses: item by item, and in pairs."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.estimation import Maximum
from core.calibration.likelihood import FEW_RESPONSES

LARGE_GAP = 0.05
_BANDS = 4
_MOST_PAIRED_ITEMS = 500


class ItemFit(NamedTuple):
    rmsd: float
    misfit: bool


class PairFit(NamedTuple):
    pairs: Ints
    """`[pairs, 2]` items."""
    gaps: Floats
    """`[pairs]`: the observed correlation less the expected."""


def beyond_chance(statistic: float, freedom: int) -> bool:
    """Whether a chi-square statistic passes its 0.999 quantile, by the approximation of Wilson and Hilferty."""
    spread = 2 / (9 * max(freedom, 1))
    return bool(freedom > 0 and statistic > freedom * (1 - spread + 3.09 * spread**0.5) ** 3)


def item_fit(maximum: Maximum, item: int) -> ItemFit | None:
    """Observed against expected rates, at each of the item's levels in four bands by the number of features held.

    State by state, the gaps would be mostly noise once there are many states. A misfit is large and beyond chance.
    """
    likelihood, counts = maximum.likelihood, maximum.tally.counts
    if not counts.asked[item].any():
        return None
    heights = likelihood.heights
    shares = np.bincount(heights, counts.people) / likelihood.sample.subjects
    bands = np.minimum((shares.cumsum() - shares / 2) * _BANDS, _BANDS - 1).astype(np.intp)[heights]
    span = likelihood.spans[item]
    groups = (likelihood.level[item] - span.start) * _BANDS + bands
    asked, right = np.bincount(groups, counts.asked[item]), np.bincount(groups, counts.right[item])
    filled = np.flatnonzero(asked > 1e-6)
    expected = maximum.success[span][filled // _BANDS]
    squares = (right[filled] - asked[filled] * expected) ** 2 / asked[filled]
    rmsd = float(np.sqrt(squares.sum() / asked.sum()))
    statistic = float((squares / (expected * (1 - expected)).clip(min=0.01)).sum())
    fitted = 0 if likelihood.held[item] else len(np.unique(filled // _BANDS))
    return ItemFit(rmsd, rmsd > LARGE_GAP and beyond_chance(statistic, len(filled) - fitted))


def pair_fit(maximum: Maximum) -> PairFit:
    """For the pairs that enough people answered together, with both outcomes on each item."""
    likelihood, sample = maximum.likelihood, maximum.likelihood.sample
    items = np.sort(np.argsort(-likelihood.responses, kind="stable")[:_MOST_PAIRED_ITEMS])
    asked, right = sample.asked[:, items].astype(np.float64), sample.right[:, items].astype(np.float64)
    weighted = right.T * sample.weights
    together, first_right, both_right = (asked.T * sample.weights) @ asked, weighted @ asked, weighted @ right
    varied = (first_right > 0) & (first_right < together)
    first, second = np.nonzero(np.triu(varied & varied.T & (together >= FEW_RESPONSES), 1))
    people = together[first, second]
    observed = _correlation(
        both_right[first, second] / people, first_right[first, second] / people, first_right[second, first] / people
    )
    table = maximum.table[items]
    rates = table @ maximum.prior
    expected = _correlation(((table * maximum.prior) @ table.T)[first, second], rates[first], rates[second])
    return PairFit(np.column_stack([items[first], items[second]]), observed - expected)


def _correlation(both: Floats, first: Floats, second: Floats) -> Floats:
    return np.asarray((both - first * second) / np.sqrt(first * (1 - first) * second * (1 - second)))
