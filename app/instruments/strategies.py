"""Strategies as documents and requests give them, and as a session keeps them."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from app.errors import InvalidError, listing
from app.instruments.fields import Part
from core.selection import RULES
from core.stopping import MAX_ITEMS, Stopping
from core.strategy import Strategy

_LIMITS = {"min_items", "max_items"}


def _is_a_rule(name: str) -> str:
    if name not in RULES:
        raise ValueError(f"There is no rule {name!r}. The rules are {listing(RULES, most=len(RULES))}")
    return name


RuleName = Annotated[str, AfterValidator(_is_a_rule), Field(json_schema_extra={"enum": [*RULES]})]


class Stop(Part):
    """Stop as soon as a rule holds. This replaces the default rules, unless it gives only limits of length."""

    probability: float | None = Field(None, gt=0, le=1, description="Of the likeliest state.")
    min_items: int = Field(1, ge=0, le=MAX_ITEMS)
    max_items: int | None = Field(None, ge=1, le=MAX_ITEMS)

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        if self.max_items is not None and self.min_items > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) is more than max_items ({self.max_items})")
        return self


class StrategyChoice(Part):
    """What is left out stays as the instrument, or else the default, has it."""

    select: RuleName | None = None
    stop: Stop | None = None


class StrategyInForce(Part):
    select: RuleName
    stop: Stop

    def but(self, choice: StrategyChoice | None) -> "StrategyInForce":
        choice = choice or StrategyChoice()
        stop = choice.stop or Stop()
        if stop.model_fields_set <= _LIMITS:
            stop = self.stop.model_copy(update=stop.model_dump(exclude_unset=True))
            if stop.min_items > (stop.max_items or MAX_ITEMS):
                raise InvalidError(f"The least length, {stop.min_items}, is over the most, {stop.max_items}.")
        return StrategyInForce(select=choice.select or self.select, stop=stop)

    def for_engine(self) -> Strategy:
        return Strategy(RULES[self.select], Stopping(**self.stop.model_dump(exclude_none=True)))


DEFAULT = StrategyInForce(select="information", stop=Stop(probability=0.95))
