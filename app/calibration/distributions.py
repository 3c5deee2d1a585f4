"""The calibrated distributions of an item with categories or a score: for its document, and for the report."""

from itertools import compress
from typing import Any

import numpy as np

from app.calibration.outcome import estimate, written
from app.calibration.results import GradedResult, SideResult
from app.instruments.kinds.poset_documents import ScoredItem
from app.instruments.kinds.responses import Score
from app.instruments.outcomes import categories_of
from core.arrays import Floats
from core.calibration.estimation import Maximum
from core.poset.densities import Density, Histogram, Normal
from core.poset.responses import Graded, Grades

_BARS = 40


def for_document(response: Graded) -> list[Any]:
    """For each of the engine's levels."""
    if isinstance(response, Grades):
        return [list(map(written, chances)) for chances in response.chances.tolist()]
    return [_written(density, response.least - response.whole / 2) for density in response.densities]


def _written(density: Density, low: float) -> dict[str, Any]:
    if isinstance(density, Normal):
        return {"mean": float(f"{density.mean:.9g}"), "sd": written(density.sd)}
    weights = list(map(written, density.weights))
    if density.low < low:
        return {"floor": weights[0], "weights": weights[1:-1], "ceiling": weights[-1]}
    return {"weights": weights}


def for_report(
    maximum: Maximum, place: int, item: ScoredItem, skills: list[str], errors: Floats | None
) -> GradedResult:
    """`errors` are those of the item's parameters, level by level."""
    likelihood = maximum.likelihood
    engine, fitted = likelihood.items[place], likelihood.graded.get(place)
    assert engine.response is not None
    counts, shape = maximum.graded(place) if fitted else (np.zeros((len(engine.success), 0)), np.zeros(0))
    response, sides = fitted.response(shape) if fitted else engine.response, []
    for rank, level in enumerate((likelihood.rising(place) - likelihood.spans[place].start).tolist()):
        bits = (rank >> bit & 1 if engine.gate == "pattern" else rank for bit in range(len(skills)))
        own = np.full(response.chances.shape[1] + 2, np.nan) if errors is None else errors[level]
        if isinstance(response, Grades):
            figures: dict[str, Any] = {"chances": list(map(estimate, response.chances[level], own))}
        else:
            figures = _of_density(response.densities[level], own, response.least, response.most, response.whole)
        sides.append(SideResult(skills=list(compress(skills, bits)), people=float(counts[level].sum()), **figures))
    score = item.response if isinstance(item.response, Score) else None
    return GradedResult(
        categories=[category.worded for category in categories_of(item)],
        scale=score.summary if score else "",
        sides=sides,
        backwards=bool(fitted and fitted.size and fitted.runs_backwards(counts)),
    )


def _of_density(density: Density, errors: Floats, least: float, most: float, whole: bool) -> dict[str, Any]:
    bars = min(_BARS, int(most - least) + 1) if whole else _BARS
    edges = np.linspace(least - whole / 2, most + whole / 2, bars + 1)
    shares = list(map(written, np.diff(density.cdf(edges[1:-1]), prepend=0, append=1)))
    if isinstance(density, Histogram):
        knots = density.knots()
        middles = ((knots[1:] + knots[:-1]) / 2).clip(least, most)
        mean = float(np.average(middles, weights=density.weights))
        density, errors = (
            Normal(mean, np.average((middles - mean) ** 2, weights=density.weights) ** 0.5),
            errors * np.nan,
        )
    return {"mean": estimate(density.mean, errors[0]), "sd": estimate(density.sd, errors[1]), "shares": shares}
