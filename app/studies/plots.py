"""A study's plots, laid out in percentages of their frame, so that they fit any width and their text stays legible."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from app.studies.results import Band, Contender, Figure, Study

MOST_ITEMS = 60
"""How many of the most used items are shown."""
FEWEST_DECISIONS = 10
"""A band with fewer would be all whisker."""

Points = Sequence[tuple[Figure, Figure]]


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    step: float
    shares: bool

    def place(self, value: float) -> float:
        return round(100 * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (self.low + self.step * n for n in range(round((self.high - self.low) / self.step) + 1))
        return [(self.place(value), f"{100 * value:g}%" if self.shares else f"{value:,g}") for value in values]


class Plot(NamedTuple):
    x: Axis
    y: Axis
    series: dict[str, Points]
    """By the strategy's letter."""


def trade_off(study: Study) -> Plot:
    series: dict[str, Points] = {one.letter: [(one.means.items, one.means.right)] for one in study.strategies}
    return _against_length(study, series)


def growth(study: Study) -> Plot:
    return _against_length(
        study, {one.letter: [(point.items, point.right) for point in one.curve] for one in study.strategies}
    )


def exposure(study: Study, one: Contender) -> Plot:
    """An item that was never given is left out."""
    points = [(_exactly(rank), share) for rank, share in enumerate(list(one.exposure.values())[:MOST_ITEMS], 1)]
    ranks = _axis("Items, most used first", 0, max(4, min(study.items, MOST_ITEMS)))
    return Plot(ranks, _axis("Subjects given it", 0, 1, shares=True), {one.letter: points})


def most_used(study: Study) -> list[str]:
    """The items in any strategy's plot of exposure."""
    return list(dict.fromkeys(item for one in study.strategies for item in list(one.exposure)[:MOST_ITEMS]))


def reliability(study: Study, one: Contender) -> Plot:
    """Both axes, and every strategy's plot, have one scale."""
    low = min((min(band.stated, band.true.low) for other in study.strategies for band in _full(other)), default=0)
    x, y = (_axis(title, min(low, 0.8), 1, shares=True) for title in ("Probability stated", "Came true"))
    return Plot(x, y, {one.letter: [(_exactly(band.stated), band.true) for band in _full(one)]})


def _full(one: Contender) -> list[Band]:
    return [band for band in one.reliability if band.decisions >= FEWEST_DECISIONS]


def _against_length(study: Study, series: dict[str, Points]) -> Plot:
    lengths, shares = zip(*(point for points in series.values() for point in points), strict=True)
    return Plot(
        _axis("Mean number of items", 0, max(1, *(length.high for length in lengths))),
        _axis(study.measure.capitalize(), min(one.low for one in shares), max(one.high for one in shares), shares=True),
        series,
    )


def _axis(title: str, low: float, high: float, shares: bool = False) -> Axis:
    """Widened to round numbers, about five steps apart."""
    rough = (high - low) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    return Axis(title, math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step, shares)


def _exactly(value: float) -> Figure:
    return Figure(value=value, low=value, high=value)
