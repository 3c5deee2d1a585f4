"""Strategies as documents and requests give them, and as a session keeps them."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from app.errors import InvalidError, listing
from app.instruments.fields import Name, Part
from core.pooling.calls import Thresholds
from core.pooling.rounds import MAX_ROUNDS
from core.stopping import MAX_ITEMS

LIMITS = {"min_items", "max_items"}
_ONLY_FOR_POOLS = {"miss", "max_rounds", "max_aliquots", "pools_a_round", "confirm"}
_FOR_POOLS = {"probability", "max_items", *_ONLY_FOR_POOLS}

PLANNED = {"lookahead": "Looking ahead, weighing costs against errors", "optimal": "The optimal strategy"}
"""These know when to stop, so they need no stopping rule."""
_FOR_ALL = {
    "agreement": "Agreement with the full test",
    "information": "Information",
    "information_per_cost": "Information for its cost",
    **PLANNED,
}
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
POOLING_RULES = {"information": "Information", "halving": "Halving", **PLANNED, **_BASELINES}
RULES = POSET_RULES | NETWORK_RULES

Inference = Literal["exact", "sampling", "bp", "max_product"]


def _is_a_rule(name: str) -> str:
    if name not in RULES:
        raise ValueError(f"There is no rule {name!r}. The rules are {listing(RULES, most=len(RULES))}")
    return name


RuleName = Annotated[str, AfterValidator(_is_a_rule), Field(json_schema_extra={"enum": [*RULES]})]


class Stop(Part):
    """Stop as soon as a rule holds. This replaces the default rules, unless it gives only limits of length.

    A batch stops when every specimen is called, and keeps each threshold and limit that is not given.
    """

    probability: float | None = Field(
        default=None, gt=0, le=1, description="Of the likeliest state; in a batch, for a specimen to be positive."
    )
    miss: float | None = Field(
        default=None, gt=0, le=0.5, description="In a batch, the greatest share of positives that may be cleared."
    )
    settled: float | None = Field(
        default=None, gt=0, le=1, description="The chance that the remaining items would leave the decision as it is."
    )
    confidence: float | None = Field(default=None, gt=0.5, le=1, description="In every skill or condition by itself.")
    risk: float | None = Field(default=None, ge=0, description="The expected loss of deciding now.")
    information: float | None = Field(default=None, ge=0, description="The most that any item would give, in nats.")
    min_items: int = Field(default=1, ge=0, le=MAX_ITEMS)
    max_items: int | None = Field(default=None, ge=1, le=MAX_ITEMS)
    max_rounds: int | None = Field(default=None, ge=1, le=MAX_ROUNDS, description="Of pools, in a batch.")

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        if self.max_items is not None and self.min_items > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) is more than max_items ({self.max_items})")
        return self


class Constraints(Part):
    """Each that is given replaces the instrument's own."""

    start: list[Name] = Field(default=[], max_length=200, description="The items to give first, in order.")
    per_skill: int = Field(default=0, ge=0, le=100, description="The fewest items for each skill.")
    exposure: float | None = Field(
        default=None, ge=0.05, le=1, description="The greatest share of subjects who should see any one item."
    )
    variety: float = Field(default=0, ge=0, lt=1, description="Items within this share of the best take turns.")
    pilots: int = Field(default=2, ge=0, le=100, description="How many pilot items a test gives, if there are any.")
    seen: list[Name] = Field(default=[], max_length=MAX_ITEMS, description="From an earlier test: others go first.")
    max_aliquots: int | None = Field(default=None, ge=1, le=MAX_ITEMS, description="The most pools for one specimen.")
    pools_a_round: int | None = Field(default=None, ge=1, le=MAX_ITEMS, description="The most pools in one round.")
    confirm: bool = Field(default=False, description="Whether a specimen must test positive alone to be called so.")


class StrategyChoice(Part):
    """What is left out stays as the instrument, or else the default, has it."""

    select: RuleName | None = None
    target: Name | None = Field(default=None, description="The condition for the rule `target`, which it implies.")
    inference: Inference | None = Field(default=None, description="For networks with any number of conditions.")
    stop: Stop | None = None
    constraints: Constraints | None = None


class StrategyInForce(Part):
    select: str = "information"
    target: str | None = None
    inference: Inference = "exact"
    stop: Stop
    constraints: Constraints = Constraints()

    def but(self, choice: StrategyChoice | None, usual: Stop) -> "StrategyInForce":
        """`usual` has the rules that come back when a plan, which needs none, gives way to another selection."""
        choice = choice or StrategyChoice()
        select = choice.select or ("target" if choice.target else self.select)
        target = choice.target or (self.target if select == "target" else None)
        if (select == "target") != bool(target):
            raise InvalidError("The rule `target` and a target condition go together.")
        stop = choice.stop or Stop()
        if stop.model_fields_set <= LIMITS:
            rules = self.stop if (select in PLANNED) == (self.select in PLANNED) else usual
            rules = Stop() if select in PLANNED and self.select not in PLANNED else rules
            stop = rules.model_copy(update=self.stop.model_dump(include=LIMITS) | stop.model_dump(exclude_unset=True))
            if stop.min_items > (stop.max_items or MAX_ITEMS):
                raise InvalidError(f"The least length, {stop.min_items}, is over the most, {stop.max_items}.")
        constraints = (choice.constraints or Constraints()).model_dump(exclude_unset=True)
        return StrategyInForce(
            select=select,
            target=target,
            inference=choice.inference or self.inference,
            stop=stop,
            constraints=self.constraints.model_copy(update=constraints),
        )

    def for_batch(self, choice: StrategyChoice | None) -> "StrategyInForce":
        """`but`, where the two thresholds are no alternatives: neither can be dropped."""
        choice = choice or StrategyChoice()
        given = (choice.stop or Stop()).model_dump(exclude_unset=True)
        kept = {name: value for name, value in given.items() if value is not None or name.startswith("max_")}
        return self.but(choice.model_copy(update={"stop": Stop(**self.stop.model_dump() | kept)}), self.stop)

    def must_suit(self, *, batch: bool) -> None:
        given = self.stop.model_dump(exclude_defaults=True) | self.constraints.model_dump(exclude_defaults=True)
        if not batch and (unsuited := given.keys() & _ONLY_FOR_POOLS):
            raise InvalidError(f"Only a batch of specimens has {listing(sorted(unsuited))} in its strategy.")
        if batch and (unsuited := given.keys() - _FOR_POOLS):
            raise InvalidError(
                f"A batch has no {listing(sorted(unsuited))} in its strategy. It takes {listing(sorted(_FOR_POOLS))}."
            )
        if batch and not 0.5 < (self.stop.probability or 0) < 1:
            raise InvalidError("The probability at which a specimen is positive must be over 0.5 and under 1.")


DEFAULT = StrategyInForce(select="agreement", stop=Stop(probability=0.95, settled=0.98))
POOLING_DEFAULT = StrategyInForce(stop=Stop(probability=Thresholds.probability, miss=Thresholds.miss))
NETWORK_DEFAULT = StrategyInForce(stop=Stop(probability=0.95, information=0.001))
# With exactly one condition, every rare finding says a little about "unlisted", so a lower floor is reached late.
EXCLUSIVE_DEFAULT = StrategyInForce(stop=Stop(probability=0.95, information=0.02))
