"""What the documents of every kind have."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import Field

from app.instruments.fields import Line, Name, Part, Prose, Weight
from app.instruments.kinds.losses import Loss
from app.instruments.strategies import StrategyChoice
from app.questions.schema import Question


class Item(Part):
    id: Name
    cost: Weight | None = None
    repeatable: bool = False
    question: Question | None = None
    pilot: bool = Field(False, description="Given now and then to gather responses, and never scored.")
    excludes: list[Name] = Field([], max_length=100, description="Items that are never given in the same test.")


class Feature(Part):
    """A skill, or a state of a poset."""

    id: Name
    name: Line = Field("", description="Shown on pages in place of the id.")
    description: Prose = ""


class BaseDocument(Part):
    format: Literal[1] = 1
    title: Name
    description: Prose = ""
    uncalibrated: bool = Field(False, description="Its numbers were not estimated from data. Results then say so.")
    strategy: StrategyChoice | None = None
    loss: Loss = Field(1, description="The cost of a wrong decision, in the units of the items' costs.")


Weaknesses = Iterator[tuple[str, Iterable[str]]]
"""What a check found: each fault, with the names of what has it."""
