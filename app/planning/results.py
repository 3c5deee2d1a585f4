"""What can be asked of planning, and what it answers."""

from pydantic import BaseModel, Field

from app.instruments.fields import Part
from core.stopping import MAX_ITEMS

MAX_SECONDS = 600
_MAX_AMOUNT = 1e12


class Options(Part):
    """What is left out stays as the instrument has it."""

    seconds: float = Field(default=10, gt=0, le=MAX_SECONDS, description="About how long to search, at most.")
    max_items: int | None = Field(default=None, ge=1, le=MAX_ITEMS)
    cost: float | None = Field(default=None, ge=0, le=_MAX_AMOUNT, description="Of every item.")
    loss: float | None = Field(default=None, gt=0, le=_MAX_AMOUNT, description="For any wrong decision.")


class Step(BaseModel):
    outcome: str | None = Field(description="What led here, in words.")
    share: float = Field(description="Of subjects who come here.")
    item: str | None = Field(description="What to give, or null to stop.")
    text: str = Field(description="The item's name, or the decision.")
    probability: float = Field(description="That the decision is right, if the test ended here.")
    branches: list["Step"] = Field(description="Empty where the strategy stops, and where the tree is cut off.")


class Present(BaseModel):
    """The Bayes risk of the instrument's own strategy lies between these. They differ if its tree had to be cut."""

    low: float
    high: float
    estimate: float | None = Field(description="From a sample of its tests; null if the time ran out.")


class Plan(BaseModel):
    risk: float = Field(description="Of the strategy found: the expected cost of its items plus its expected loss.")
    first: str | list[str] | None = Field(description="The item or pool to give first, or null to stop at once.")
    lower_bound: float = Field(description="No strategy has a lower risk.")
    optimal: bool = Field(description="Whether the two have met.")
    exact: bool = Field(description="False if scores were grouped into bands: the figures are then for the bands.")
    mean_items: float
    mean_cost: float
    mean_loss: float
    present: Present | None = Field(description="Null for a batch, whose own strategy runs in rounds.")
    tree: Step = Field(description="The likeliest part of the strategy.")
    notes: list[str]
    calibrated: bool
    seconds: float
