"""Strategies as documents and requests give them, and as a session keeps them."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from app.errors import InvalidError, listing
from app.instruments.fields import Name, Part
from core.stopping import MAX_ITEMS

_LIMITS = {"min_items", "max_items"}

_FOR_ALL = {"information": "Information", "information_per_cost": "Information for its cost"}
_BASELINES = {"random": "Random order", "fixed": "Fixed order"}
POSET_RULES = {
    **_FOR_ALL,
    "gdi": "G-DINA discrimination index",
    "pwkl": "Posterior-weighted Kullback-Leibler",
    "halving": "Halving",
    **_BASELINES,
}
NETWORK_RULES = {
    **_FOR_ALL,
    "mean_entropy": "Average-case entropy (the same as information)",
    "worst_entropy": "Worst-case entropy",
    "mean_probability": "Average-case top probability",
    "worst_probability": "Worst-case top probability",
    "target": "Ruling one condition in or out",
    **_BASELINES,
}
RULES = POSET_RULES | NETWORK_RULES

Inference = Literal["exact", "sampling", "bp", "max_product"]


def _is_a_rule(name: str) -> str:
    if name not in RULES:
        raise ValueError(f"There is no rule {name!r}. The rules are {listing(RULES, most=len(RULES))}")
    return name


RuleName = Annotated[str, AfterValidator(_is_a_rule), Field(json_schema_extra={"enum": [*RULES]})]


class Stop(Part):
    """Stop as soon as a rule holds. This replaces the default rules, unless it gives only limits of length."""

    probability: float | None = Field(default=None, gt=0, le=1, description="Of the likeliest state.")
    information: float | None = Field(default=None, ge=0, description="The most that any item would give, in nats.")
    min_items: int = Field(default=1, ge=0, le=MAX_ITEMS)
    max_items: int | None = Field(default=None, ge=1, le=MAX_ITEMS)

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        if self.max_items is not None and self.min_items > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) is more than max_items ({self.max_items})")
        return self


class StrategyChoice(Part):
    """What is left out stays as the instrument, or else the default, has it."""

    select: RuleName | None = None
    target: Name | None = Field(default=None, description="The condition for the rule `target`, which it implies.")
    inference: Inference | None = Field(default=None, description="For networks with any number of conditions.")
    stop: Stop | None = None


class StrategyInForce(Part):
    select: str = "information"
    target: str | None = None
    inference: Inference = "exact"
    stop: Stop

    def but(self, choice: StrategyChoice | None) -> "StrategyInForce":
        choice = choice or StrategyChoice()
        stop = choice.stop or Stop()
        if stop.model_fields_set <= _LIMITS:
            stop = self.stop.model_copy(update=stop.model_dump(exclude_unset=True))
            if stop.min_items > (stop.max_items or MAX_ITEMS):
                raise InvalidError(f"The least length, {stop.min_items}, is over the most, {stop.max_items}.")
        select = choice.select or ("target" if choice.target else self.select)
        target = choice.target or (self.target if select == "target" else None)
        if (select == "target") != bool(target):
            raise InvalidError("The rule `target` and a target condition go together.")
        return StrategyInForce(select=select, target=target, inference=choice.inference or self.inference, stop=stop)


DEFAULT = StrategyInForce(stop=Stop(probability=0.95))
NETWORK_DEFAULT = StrategyInForce(stop=Stop(probability=0.95, information=0.001))
# With exactly one condition, every rare finding says a little about "unlisted", so a lower floor is reached late.
EXCLUSIVE_DEFAULT = StrategyInForce(stop=Stop(probability=0.95, information=0.02))
