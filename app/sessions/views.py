"""The view: what the engine knows after some responses. Commands, routes and pages all show this."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, Protocol, cast

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, field_serializer

from app.errors import InvalidError, listing
from app.instruments import outcomes
from app.instruments.instrument import Instrument, progress_after
from app.instruments.outcomes import Outcome
from app.instruments.strategies import StrategyInForce
from app.sessions import cautions
from app.sessions.cautions import Cautions
from app.sessions.outliers import Outlier, outlier
from app.sessions.piloting import pilot_due
from core import stopping
from core.arrays import Floats
from core.belief import Estimate, Model
from core.conflicts import conflicting
from core.pooling.model import SEPARATOR
from core.progress import Progress, Response, seeds_for
from core.selection import TIE

_FEW = 5
_SIGNS = ("absent", "present")

Reason = Literal[
    "probability",
    "settled",
    "confidence",
    "risk",
    "cost",
    "exhausted",
    "uninformative",
    "max_items",
    "cut_short",
    "out_of_time",
    "corrected",
    "resolved",
    "max_rounds",
    "conflict",
]
CallName = Literal["negative", "positive", "unresolved"]
ItemName = Annotated[str, BeforeValidator(lambda item: SEPARATOR.join(item) if isinstance(item, list) else item)]
"""In JSON a pool is a list of ids."""


class Told(Protocol):
    @property
    def item(self) -> str: ...

    @property
    def outcome(self) -> Outcome: ...

    @property
    def presenting(self) -> bool: ...


class Ranked(BaseModel):
    item: ItemName
    score: float


class RankedPool(BaseModel):
    item: list[str]
    score: float


class Offer(BaseModel):
    next: list[Ranked] = Field(
        description="The best items to give next, best first; in a batch, all the outstanding pools of the round."
    )
    reason: Reason | None = Field(
        description="Why to stop; `cut_short` if closed before any rule held, `out_of_time` if its deadline came "
        "first, `corrected` if none holds since."
    )
    round: int | None = Field(default=None, description="In a batch, the round under way; once done, the last.")

    @field_serializer("next")
    def _with_pools_as_lists(self, offered: list[Ranked]) -> list[Ranked] | list[RankedPool]:
        if self.round is None:
            return offered
        return [RankedPool(item=ranked.item.split(SEPARATOR), score=ranked.score) for ranked in offered]


class LikelyState(BaseModel):
    state: list[str] = Field(description="The skills mastered, the conditions present, or what a poset's state may be.")
    undetermined: list[str] = Field(description="What the evidence leaves open.")
    probability: float


class Decision(LikelyState):
    holds: list[str] = Field(description="The skills mastered, or the poset's states that it is at or above.")
    conclusive: bool = Field(description="False until the test is done, and if there is not enough evidence.")


class Conflict(BaseModel):
    """Responses that the instrument holds to be impossible together. The last of them is set aside."""

    items: list[str] | list[list[str]]
    message: str


class View(Cautions, Offer):
    step: int = Field(description="Counts responses, corrections and undos.")
    done: bool = Field(description="The advice to stop. Responses are accepted until the session is closed.")
    exact: bool
    calibrated: bool = Field(description="False if the instrument's numbers are defaults or illustrative.")
    marginals: dict[str, float] = Field(
        description="Of each skill, condition or specimen; in a poset, of being at or above a state."
    )
    calls: dict[str, CallName] | None = Field(default=None, description="In a batch, of each specimen.")
    states: list[LikelyState] = Field(description="The likeliest few.")
    decision: Decision
    conflict: Conflict | None
    outlying: list[Outlier] = Field([], description="Scores far from any that are expected. They count for little.")
    strategy: StrategyInForce


def progress_of(instrument: Instrument, strategy: StrategyInForce, responses: Sequence[Told]) -> Progress:
    model = instrument.model_for(strategy)
    scored = [response for response in responses if response.item not in instrument.bank_rules.pilots]
    first, rest = ([response for response in scored if response.presenting is wanted] for wanted in (True, False))
    return progress_after(model, _coded(instrument, model, first), _coded(instrument, model, rest))


def must_be_open(instrument: Instrument, earlier: Sequence[Told], item: str) -> None:
    if not instrument.item(item).repeatable and any(response.item == item for response in earlier):
        raise InvalidError(f"Item {item} already has a response, and is not repeatable.")
    must_suit_its_group(instrument, earlier, item)
    if len(earlier) >= stopping.MAX_ITEMS:
        raise InvalidError(f"A session holds at most {stopping.MAX_ITEMS:,} responses.")


def must_suit_its_group(instrument: Instrument, earlier: Sequence[Told], item: str) -> None:
    if (factor := instrument.factors.get(item)) and factor.group:
        for other in (instrument.factors.get(response.item) for response in earlier if response.outcome):
            if other and other.group == factor.group:
                raise InvalidError(f"{item} and {other.id} are both of the group {factor.group}. Give only one.")


def ask(
    instrument: Instrument, strategy: StrategyInForce, seed: int, responses: Sequence[Told], void: Sequence[str] = ()
) -> Offer:
    """An item that tells nothing is offered only to make up a minimum length."""
    engine, model = instrument.engine(strategy), instrument.model_for(strategy)
    if void:
        withheld = np.append(engine.constraints.withheld, [model.item_code(name) for name in void])
        engine = replace(engine, constraints=replace(engine.constraints, withheld=withheld))
    advice = engine.ask(progress_of(instrument, strategy, responses), seeds_for(seed), _FEW)
    given, reason = [response.item for response in responses], reason_of(stopping.Reason(advice.reasons[0]))
    if pilot := pilot_due(instrument, strategy, seed, given, done=bool(reason), void=void):
        return Offer(next=[Ranked(item=pilot, score=0)], reason=None)
    ranking = enumerate(zip(advice.items[0].tolist(), advice.scores[0].tolist(), strict=True))
    return Offer(
        next=[
            Ranked(item=model.item_name(item), score=max(score, 0))
            for rank, (item, score) in ranking
            if score > TIE or not (rank or reason)
        ],
        reason=reason,
    )


def view(instrument: Instrument, strategy: StrategyInForce, responses: Sequence[Told], offer: Offer, step: int) -> View:
    belief = progress_of(instrument, strategy, responses).belief
    conflict = _conflict(instrument, responses) if belief.conflicts[0] else None
    evidence = sum(response.outcome is not None and instrument.is_scored(response.item) for response in responses)
    outlying = [found for response in responses if (found := outlier(instrument, response.item, response.outcome))]
    evidence -= len(outlying)
    noted = cautions.of_network(belief) if instrument.network else Cautions()
    best = instrument.loss.decisions(belief)[0]
    # "None of these" is no all-clear for someone with a finding that nothing accounts for.
    doubted = bool(
        noted.unexplained and not best.label.holds and instrument.network and not instrument.network.exclusive
    )
    return View(
        step=step,
        done=offer.reason is not None,
        reason=offer.reason,
        next=offer.next,
        exact=belief.exact,
        calibrated=instrument.calibrated,
        marginals=dict(zip(instrument.names, belief.marginals()[0].tolist(), strict=True)),
        states=[
            LikelyState(state=list(label.names), undetermined=list(label.undetermined), probability=probability)
            for label, probability in belief.likeliest(_FEW)[0]
        ],
        decision=decision_of(
            instrument, best, belief.marginals()[0], offer.reason, 0 if conflict or doubted else evidence
        ),
        conflict=conflict,
        outlying=outlying,
        strategy=strategy,
        **dict(noted),
    )


def reason_of(reason: stopping.Reason) -> Reason | None:
    return cast(Reason, reason.name.lower()) if reason else None


def decision_of(
    instrument: Instrument, estimate: Estimate, marginals: Floats | None, reason: Reason | None, evidence: int
) -> Decision:
    """`evidence` counts the known outcomes that it can rest on.

    A diagnosis, or a test that was kept from its natural end, concludes only what is more likely than not. "None of
    these" is no conclusion while a can't-miss condition stands.
    """
    label = estimate.label
    conclusive = reason not in (None, "cut_short") and (evidence > 0 or _has_one_state(instrument))
    early = reason in ("max_items", "out_of_time", "corrected")
    if instrument.network or early:
        conclusive &= estimate.probability > 0.5
    if early:  # A label that leaves nearly everything open is likely, but says next to nothing.
        conclusive &= 2 * len(label.undetermined) <= len(instrument.names)
    if instrument.network and marginals is not None and not label.holds:
        watched = zip(instrument.network.conditions, marginals, strict=True)
        conclusive &= not any(one.cant_miss and chance >= one.cant_miss for one, chance in watched)
    return Decision(
        state=list(label.names),
        holds=list(label.holds),
        undetermined=list(label.undetermined),
        probability=estimate.probability,
        conclusive=conclusive,
    )


def _has_one_state(instrument: Instrument) -> bool:
    return instrument.document.kind == "poset" and len(instrument.names) == 1


def _coded(instrument: Instrument, model: Model, responses: Sequence[Told]) -> list[Response]:
    if instrument.all_binary:
        return [(model.item_code(one.item), cast(float | None, one.outcome)) for one in responses]
    return [(model.item_code(one.item), outcomes.coded(instrument.item(one.item), one.outcome)) for one in responses]


def _conflict(instrument: Instrument, responses: Sequence[Told]) -> Conflict:
    ordered = sorted(responses, key=lambda response: not response.presenting)
    found = [ordered[place] for place in conflicting(instrument.model, _coded(instrument, instrument.model, ordered))]
    if instrument.network:
        named = [
            f"“{instrument.title_of(one.item)}” {outcomes.worded(instrument.item(one.item), one.outcome, _SIGNS)}"
            for one in found
        ]
    else:
        named = [f"{one.item}={one.outcome}" for one in found]
    cause = (
        f"{listing(named)} cannot {'both' if len(named) == 2 else 'all'} be right"
        if named[1:]
        else f"{named[0]} cannot be"
    )
    return Conflict(
        items=[one.item for one in found],
        message=f"By this instrument, {cause}. Until one is corrected, {named[-1]} is ignored.",
    )
