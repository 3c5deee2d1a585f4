"""What an item gives when it is not just right or wrong: one of some categories, or a score.

Either has a distribution for each side of the item, `lacks` and `has`, or for each pattern of a gdina item.
"""

from math import isclose
from typing import Annotated, Literal, Self

from pydantic import Field, StrictFloat, StrictInt, StringConstraints, model_validator

from app.instruments.fields import Line, Name, Part, Probability, Weight, must_differ

SIDES = ("lacks", "has")
MAX_CATEGORIES = 50
MAX_BINS = 1000
MAX_SCORE = 1e9
UNKNOWN = ("null", "unknown", "")
"""What people type for no outcome."""

Value = StrictInt | StrictFloat | Annotated[Name, StringConstraints(max_length=60)]
Bounded = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)]
Norms = Literal["raw", "age", "education", "age_and_education"]
_NORMS = {
    "raw": "raw score",
    "age": "normed for age",
    "education": "normed for education",
    "age_and_education": "normed for age and education",
}


def written(value: float | str) -> str:
    """A category or a score, with no needless decimals."""
    return value if isinstance(value, str) else f"{value + 0:.15g}"


class Categories(Part):
    type: Literal["categories"]
    values: list[Value] = Field(min_length=2, max_length=MAX_CATEGORIES, description="From worst to best.")
    labels: list[Name] = Field([], description="What each value means, for people.")
    distributions: dict[str, list[Probability]] | None = Field(
        None, description="For `lacks` and `has`, or each gdina pattern: the probability of each value."
    )

    @property
    def summary(self) -> str:
        return ", ".join(map(written, self.values))

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        spelt = [written(value).casefold() for value in self.values]
        must_differ(spelt, "category")
        if set(spelt) & set(UNKNOWN):
            raise ValueError("No category can be called unknown or null, which stand for no outcome")
        if self.labels and len(self.labels) != len(self.values):
            raise ValueError(f"Give a label for each of the {len(self.values)} values, or none")
        must_differ((label.casefold() for label in self.labels), "label")
        for side, chances in (self.distributions or {}).items():
            if len(chances) != len(self.values) or not isclose(sum(chances), 1, abs_tol=0.011):
                raise ValueError(f"The distribution {side} needs {len(self.values)} probabilities that add up to 1")
        return self


class Normal(Part):
    """What would fall beyond an end of the range counts as that end: a floor or a ceiling."""

    mean: Bounded
    sd: float = Field(ge=1 / MAX_SCORE, le=MAX_SCORE)


class Tabulated(Part):
    """A histogram of equal bins from `min` to `max`; for whole numbers, from `min` - 0.5 to `max` + 0.5."""

    weights: list[Annotated[Weight, Field(le=MAX_SCORE)]] = Field(
        min_length=2, max_length=MAX_BINS, description="From the lowest bin to the highest. They are normalised."
    )
    floor: Annotated[Weight, Field(le=MAX_SCORE)] = Field(0, description="The weight of scoring exactly `min`.")
    ceiling: Annotated[Weight, Field(le=MAX_SCORE)] = Field(0, description="The weight of scoring exactly `max`.")

    @model_validator(mode="after")
    def _has_weight(self) -> Self:
        if not any(self.weights):
            raise ValueError("Some bin needs a weight above 0")
        return self


class Score(Part):
    type: Literal["score"]
    min: Bounded
    max: Bounded
    better: Literal["higher", "lower"]
    norms: Norms = Field(description="`raw`, or what the score is already adjusted for.")
    unit: Line = ""
    whole: bool = Field(False, description="Whether only whole numbers are possible.")
    distributions: dict[str, Normal | Tabulated] | None = Field(
        None, description="For `lacks` and `has`, or each gdina pattern: the density of the score."
    )

    @property
    def extent(self) -> str:
        return f"{written(self.min)} to {written(self.max)} {self.unit}".strip()

    @property
    def summary(self) -> str:
        """What whoever enters a score must know of it."""
        return f"{self.extent}, {_NORMS[self.norms]}. {self.better.capitalize()} is better."

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.max - self.min < 1e-6 * max(1, abs(self.max)):
            raise ValueError("A score's max must be above its min")
        if self.whole and (self.min % 1 or self.max % 1):
            raise ValueError("The min and max of a score in whole numbers must be whole")
        return self


Graded = Annotated[Categories | Score, Field(discriminator="type")]
