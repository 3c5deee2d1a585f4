"""From the `response` of an item in a document to the engine's, with defaults where it has no distributions."""

from app.instruments.kinds.responses import Categories, Normal, Score, Tabulated
from core.poset import densities
from core.poset.responses import Graded, Grades, Scores

_ODDS_OF_BEST = (1 / 4, 9)
"""Against the worst category, by default, without the skills and with them: a guess of 0.2 and a slip of 0.1."""
_MEANS = (0.35, 0.65)
_SD = 0.15
"""A default score's means and deviation, as shares of its range."""


def engine_response(response: Categories | Score, sides: list[str]) -> Graded:
    """`sides` names the distributions, in the order of the engine's levels."""
    if isinstance(response, Categories):
        chances = response.distributions or {side: _default_weights(response, side) for side in sides}
        return Grades(tuple(tuple(chances[side]) for side in sides))
    given = response.distributions or {side: _default_density(response, side) for side in sides}
    by_level = tuple(_density(response, given[side]) for side in sides)
    return Scores(response.min, response.max, by_level, response.whole, response.better == "higher")


def _density(score: Score, density: Normal | Tabulated) -> densities.Density:
    if isinstance(density, Normal):
        return densities.Normal(density.mean, density.sd)
    low, high = score.min - score.whole / 2, score.max + score.whole / 2
    if not (density.floor or density.ceiling):
        return densities.Histogram(low, high, tuple(density.weights))
    beyond = (high - low) / len(density.weights)  # What lies beyond an end falls on it.
    return densities.Histogram(low - beyond, high + beyond, (density.floor, *density.weights, density.ceiling))


def _mastery(side: str) -> float:
    """The share of the item's skills on that side."""
    return float(side == "has") or side.count("1") / max(len(side), 1)


def _default_weights(categories: Categories, side: str) -> list[float]:
    odds = _ODDS_OF_BEST[0] * (_ODDS_OF_BEST[1] / _ODDS_OF_BEST[0]) ** _mastery(side)
    top = len(categories.values) - 1
    return [odds ** (place / top) for place in range(top + 1)]


def _default_density(score: Score, side: str) -> Normal | Tabulated:
    share, span = _MEANS[0] + (_MEANS[1] - _MEANS[0]) * _mastery(side), score.max - score.min
    return Normal(mean=score.min + span * (share if score.better == "higher" else 1 - share), sd=_SD * span)
