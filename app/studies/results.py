"""What a study found. Every figure has a 95% interval."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from app.files.writing import csv_text
from app.instruments.strategies import StrategyInForce

CSV_HEADING = ("strategy", "name", "figure", "of", "value", "low", "high")


class Figure(BaseModel):
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """0 unless the whole interval is on one side of 0."""
        return (self.low > 0) - (self.high < 0)


class Measures(BaseModel):
    items: Figure
    cost: Figure
    risk: Figure = Field(description="The Bayes risk: the cost paid plus the expected loss of the decision.")
    accuracy: Figure | None = Field(None, description="Where the truth is known.")
    agreement: Figure | None = Field(None, description="With the decision from all recorded responses.")

    @property
    def right(self) -> Figure:
        right = self.accuracy or self.agreement
        assert right
        return right


class Capped(BaseModel):
    """What the strategy would give if no test could be longer than `most`."""

    most: int
    items: Figure
    right: Figure


class Band(BaseModel):
    """Decisions that were stated with about the same probability."""

    decisions: int
    stated: float = Field(description="Their mean probability.")
    true: Figure


class Contender(BaseModel):
    letter: str
    name: str
    strategy: StrategyInForce
    exact: bool
    means: Measures
    differences: Measures | None = Field(description="From the first strategy, subject by subject.")
    lengths: dict[str, Figure] = Field(description="Percentiles.")
    reasons: dict[str, Figure]
    features: dict[str, Figure] = Field(description="The share decided rightly, for each skill or condition.")
    curve: list[Capped]
    exposure: dict[str, Figure] = Field(description="The share given each item, in falling order; unused ones are out.")
    reliability: list[Band] = Field(description="Empty where the truth is not known.")

    def rows(self, measure: str) -> Iterator[tuple[str, str, Figure]]:
        for what, measures in (("mean", self.means), ("difference from A", self.differences)):
            yield from ((what, name, figure) for name, figure in measures or () if figure)
        for what, figures in {
            "percentile of length": self.lengths,
            "stopped by": self.reasons,
            measure: self.features,
            "exposure": self.exposure,
        }.items():
            yield from ((what, name, figure) for name, figure in figures.items())
        for point in self.curve:
            yield "mean items if capped at", str(point.most), point.items
            yield f"{measure} if capped at", str(point.most), point.right
        yield from (("true when stated at", f"{band.stated:.4f}", band.true) for band in self.reliability)


class Study(BaseModel):
    subjects: int
    simulated: bool
    seed: int
    measure: Literal["accuracy", "agreement"] = Field(description="What `right`, `features` and `curve` go by.")
    items: int = Field(description="In the instrument.")
    item_names: dict[str, str]
    feature_names: dict[str, str]
    calibrated: bool
    costed: bool = Field(description="Whether the instrument weighs errors against the cost of items.")
    assumed_cost: float | None = Field(None, description="What each item is taken to cost, if none says.")
    strategies: list[Contender]
    warnings: list[str]
    seconds: float

    def as_csv(self) -> str:
        rows = [
            (one.letter, one.name, what, name, figure.value, figure.low, figure.high)
            for one in self.strategies
            for what, name, figure in one.rows(self.measure)
        ]
        return csv_text([CSV_HEADING, *rows])
