"""The view: what the engine knows after some responses. Commands, routes and pages all show this."""

from collections.abc import Sequence
from typing import Literal, Protocol, cast

from pydantic import BaseModel, Field

from app.errors import InvalidError, listing
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from core import stopping
from core.belief import Estimate
from core.conflicts import conflicting
from core.progress import Response, seeds_for

_FEW = 5

Outcome = Literal[0, 1] | None
Reason = Literal["probability", "exhausted", "uninformative", "max_items", "cut_short", "corrected"]


class Told(Protocol):
    @property
    def item(self) -> str: ...

    @property
    def outcome(self) -> Outcome: ...


class Ranked(BaseModel):
    item: str
    score: float


class Offer(BaseModel):
    next: list[Ranked] = Field(description="The best items to give next, best first.")
    reason: Reason | None = Field(
        description="Why to stop; `cut_short` if closed before any rule held, `corrected` if none holds since."
    )


class LikelyState(BaseModel):
    state: list[str] = Field(description="The skills mastered; or the poset's state, or those it may be.")
    undetermined: list[str] = Field(description="The skills or states that the evidence leaves open.")
    probability: float


class Decision(LikelyState):
    holds: list[str] = Field(description="The skills mastered, or the poset's states that it is at or above.")
    conclusive: bool = Field(description="False until the test is done, and if there is not enough evidence.")


class Conflict(BaseModel):
    """Responses that the instrument holds to be impossible together. The last of them is set aside."""

    items: list[str]
    message: str


class View(Offer):
    step: int = Field(description="Counts responses, corrections and undos.")
    done: bool = Field(description="The advice to stop. Responses are accepted until the session is closed.")
    exact: bool
    marginals: dict[str, float] = Field(description="Of each skill; in a poset, of being at or above a state.")
    states: list[LikelyState] = Field(description="The likeliest few.")
    decision: Decision
    conflict: Conflict | None
    strategy: StrategyInForce


def coded(instrument: Instrument, responses: Sequence[Told]) -> list[Response]:
    return [(instrument.model.item_code(response.item), response.outcome) for response in responses]


def must_be_open(instrument: Instrument, earlier: Sequence[Told], item: str) -> None:
    if not instrument.item(item).repeatable and any(response.item == item for response in earlier):
        raise InvalidError(f"Item {item} already has a response, and is not repeatable.")
    if len(earlier) >= stopping.MAX_ITEMS:
        raise InvalidError(f"A session holds at most {stopping.MAX_ITEMS:,} responses.")


def ask(instrument: Instrument, strategy: StrategyInForce, seed: int, responses: Sequence[Told]) -> Offer:
    advice = strategy.for_engine().ask(instrument.progress(coded(instrument, responses)), seeds_for(seed), _FEW)
    ranking = zip(advice.items[0].tolist(), advice.scores[0].tolist(), strict=True)
    return Offer(
        next=[
            Ranked(item=instrument.model.item_name(item), score=max(score, 0))
            for item, score in ranking
            if score > -float("inf")
        ],
        reason=reason_of(stopping.Reason(advice.reasons[0])),
    )


def view(instrument: Instrument, strategy: StrategyInForce, responses: Sequence[Told], offer: Offer, step: int) -> View:
    progress = instrument.progress(coded(instrument, responses))
    belief = progress.belief
    conflict = _conflict(instrument, responses) if belief.conflicts[0] else None
    best = belief.decisions()[0]
    return View(
        step=step,
        done=offer.reason is not None,
        reason=offer.reason,
        next=offer.next,
        exact=belief.exact,
        marginals=dict(zip(instrument.model.features, belief.marginals()[0].tolist(), strict=True)),
        states=[
            LikelyState(state=list(label.names), undetermined=list(label.undetermined), probability=probability)
            for label, probability in belief.likeliest(_FEW)[0]
        ],
        decision=decision_of(best, offer.reason, int(progress.evidence[0]), bool(conflict)),
        conflict=conflict,
        strategy=strategy,
    )


def reason_of(reason: stopping.Reason) -> Reason | None:
    return cast(Reason, reason.name.lower()) if reason else None


def decision_of(estimate: Estimate, reason: Reason | None, evidence: int, conflict: bool) -> Decision:
    """A test that was kept from its natural end concludes only what is more likely than not."""
    label = estimate.label
    known_beforehand = estimate.probability == 1 and not label.undetermined
    ended = estimate.probability > 0.5 if reason in ("max_items", "corrected") else reason not in (None, "cut_short")
    conclusive = ended and not conflict and (evidence > 0 or known_beforehand)
    return Decision(
        state=list(label.names),
        holds=list(label.holds),
        undetermined=list(label.undetermined),
        probability=estimate.probability,
        conclusive=conclusive,
    )


def _conflict(instrument: Instrument, responses: Sequence[Told]) -> Conflict:
    found = [responses[place] for place in conflicting(instrument.model, coded(instrument, responses))]
    named = listing(f"{response.item}={response.outcome}" for response in found)
    return Conflict(
        items=[response.item for response in found],
        message=f"No state of this instrument can give {named}. Correct a response, or keep the "
        "instrument's probabilities off 0 and 1.",
    )
