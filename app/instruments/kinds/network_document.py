"""Documents of the kind `network`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from app.errors import listing
from app.instruments.fields import Line, Name, Part, Probability, Weight, must_differ, must_exist
from app.instruments.kinds.base import BaseDocument, Feature, Item
from app.instruments.kinds.responses import UNKNOWN

MAX_CONDITIONS = 20_000
MAX_FINDINGS = 30_000
MAX_LINKS = 3_000_000
MAX_CANT_MISS = 50
MAX_VALUES = 200
MAX_VALUE_CELLS = 2_000_000
_ROUNDING = 0.02
_NO_VALUE = (*UNKNOWN, "cannot", "pending")

Value = Annotated[Name, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
Distribution = dict[Name, Probability]


class Condition(Feature):
    prior: Weight | None = Field(None, description="A probability; in an exclusive network, a weight.")
    cant_miss: float | None = Field(
        None, gt=0, lt=0.95, description="Stopping is not advised until the condition is less likely than this."
    )
    factors: dict[Name, Weight] = Field({}, description="What each factor multiplies the prior odds by.")


class Finding(Item, Feature):
    leak: Probability | None = Field(None, description="The chance that it is present with no listed cause.")
    links: dict[Name, Probability] = Field({}, description="For each condition, the chance that it causes this.")
    implies: list[Name] = Field([], description="Broader findings, which are present whenever this one is.")
    synonyms: list[Line] = Field([], description="Other names and ids, for searching and for matching cases.")
    values: list[Value] = Field(
        [], max_length=MAX_VALUES, description="In an exclusive network, what it can be instead of present or absent."
    )
    distributions: dict[Name, Distribution] = Field(
        {}, description="For each condition, the chance of each value. Values left out share what remains."
    )
    default: Distribution = Field({}, description="The same for all the other conditions.")

    @model_validator(mode="after")
    def _values_fit(self) -> Self:
        if not (self.values or self.distributions or self.default):
            return self
        if len(self.values) < 2:
            raise ValueError(f"List at least two `values` for {self.id}")
        if self.links or self.leak is not None or self.implies:
            raise ValueError(f"As {self.id} has values, it has distributions, and no links, leak or implied findings")
        must_differ((value.casefold() for value in self.values), f"value of {self.id}")
        if taken := [value for value in self.values if value.casefold() in _NO_VALUE]:
            raise ValueError(f"No value of {self.id} can be called {listing(taken)}, which stands for no result")
        for owner, chances in [("default", self.default), *self.distributions.items()]:
            must_exist(chances, self.values, "value", f"the distribution of {self.id} for {owner}")
            total = sum(chances.values())
            if total > 1 + _ROUNDING or (total < 1 - _ROUNDING and len(chances) == len(self.values)):
                raise ValueError(f"The chances of the values of {self.id} for {owner} add up to {total:.3g}, not 1")
        return self


class Factor(Part):
    """Context that changes the priors, such as an age band."""

    id: Name
    name: Line = ""
    group: Line = Field("", description="A subject has at most one factor of a group.")


class NetworkDocument(BaseDocument):
    """P(finding absent) = (1 - leak) x the product of (1 - link) over the conditions present."""

    kind: Literal["network"]
    exclusive: bool = Field(False, description="Whether there is exactly one condition, rather than any number.")
    unlisted: float = Field(0.05, ge=0, lt=1, description="If exclusive, the prior that it is none of those named.")
    conditions: list[Condition] = Field(min_length=1, max_length=MAX_CONDITIONS)
    items: list[Finding] = Field(max_length=MAX_FINDINGS)
    factors: list[Factor] = Field([], max_length=200)

    @property
    def features(self) -> list[Condition]:
        return self.conditions

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        must_differ((condition.id for condition in self.conditions), "condition id")
        must_differ([*(item.id for item in self.items), *(factor.id for factor in self.factors)], "item or factor id")
        conditions, findings = {condition.id for condition in self.conditions}, {item.id for item in self.items}
        factors = {factor.id for factor in self.factors}
        for item in self.items:
            must_exist(item.links, conditions, "condition", f"the links of {item.id}")
            must_exist(item.distributions, conditions, "condition", f"the distributions of {item.id}")
            must_exist(item.implies, findings, "finding", f"what {item.id} implies")
        for condition in self.conditions:
            must_exist(condition.factors, factors, "factor", f"condition {condition.id}")
        return self

    @model_validator(mode="after")
    def _values_suit(self) -> Self:
        valued = {item.id: len(item.values) for item in self.items if item.values}
        if valued and not self.exclusive:
            raise ValueError(
                "Only an exclusive network, with exactly one condition, has findings with several values. "
                f"Make it exclusive, or split into yes/no findings: {listing(valued)}"
            )
        if implying := [item.id for item in self.items if valued and valued.keys() & item.implies]:
            raise ValueError(f"A finding with several values cannot be implied, as one is by {listing(implying)}")
        if sum(valued.values()) * len(self.conditions) > MAX_VALUE_CELLS:
            raise ValueError(f"The values of all findings times the conditions must be at most {MAX_VALUE_CELLS:,}")
        return self

    @model_validator(mode="after")
    def _numbers_fit(self) -> Self:
        without = [condition.id for condition in self.conditions if condition.prior is None]
        if self.exclusive and 0 < len(without) < len(self.conditions):
            raise ValueError(f"Give a prior to every condition or to none. There is none for {listing(without)}")
        too_high = [condition.id for condition in self.conditions if (condition.prior or 0) > 1]
        if too_high and not self.exclusive:
            raise ValueError(f"Unless the network is exclusive a prior is at most 1, but not for {listing(too_high)}")
        if sum(len(item.links) for item in self.items) > MAX_LINKS:
            raise ValueError(f"A network has at most {MAX_LINKS:,} links")
        if sum(condition.cant_miss is not None for condition in self.conditions) > MAX_CANT_MISS:
            raise ValueError(f"At most {MAX_CANT_MISS} conditions can be marked cant_miss")
        return self
