"""What the calibration of any kind of instrument hands back, and the figures that all of them write."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from app.calibration.results import Estimate
from app.errors import listing


class Outcome(NamedTuple):
    document: dict[str, Any]
    loglik: float
    parameters: int
    subjects: int
    converged: bool
    iterations: int
    notes: Mapping[str, Iterable[str]]
    """Each warning, with the names of what it is about. One that is about nothing is not given."""
    details: dict[str, Any]
    """The fields of `Calibration` that belong to the kind."""

    @property
    def warnings(self) -> list[str]:
        named = {cause: list(names) for cause, names in self.notes.items()}
        return [f"{cause}: {listing(names, 20)}." for cause, names in named.items() if names]


def estimate(value: float, error: float) -> Estimate:
    return Estimate(value=round(float(value), 6), se=None if math.isnan(error) else written(error))


def written(probability: float) -> float:
    """Six significant digits, so that nothing small becomes 0."""
    return float(f"{probability:.6g}")
