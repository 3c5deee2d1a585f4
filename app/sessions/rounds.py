"""The offers and the view of a batch, whose pools are run in rounds.

A pool that has been offered may already be on the bench. So an offer follows from the one before it, and a new
round is planned only when no pool is outstanding.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

from app.errors import listing
from app.instruments.instrument import Instrument
from app.instruments.kinds.pools import Pooling, thresholds_of
from app.instruments.outcomes import Outcome
from app.instruments.strategies import StrategyInForce
from app.sessions.views import CallName, Conflict, Decision, LikelyState, Offer, Ranked, Reason, View
from core.pooling.batch import Result
from core.pooling.calls import Call
from core.pooling.model import SEPARATOR

_FEW = 5
_CALLS = {call: cast(CallName, call.name.lower()) for call in Call}


class Run(Protocol):
    """A pool with its result."""

    @property
    def item(self) -> str: ...

    @property
    def outcome(self) -> Outcome: ...

    @property
    def round(self) -> int | None: ...


class _Run(NamedTuple):
    item: str
    outcome: Outcome
    round: int | None


def without(outstanding: Sequence[Ranked], told: Sequence[str]) -> list[Ranked]:
    """A pool that a round has twice needs two results."""
    left = list(outstanding)
    for name in told:
        if same := next((ranked for ranked in left if ranked.item == name), None):
            left.remove(same)
    return left


def ask(
    instrument: Instrument,
    strategy: StrategyInForce,
    seed: int,
    responses: Sequence[Run],
    outstanding: Sequence[Ranked] = (),
    current: int | None = None,
) -> Offer:
    """`outstanding` are the pools of the `current` round that have no result. A round counts once it has any."""
    pooling, procedure = _pooling(instrument), instrument.procedure(strategy)
    results, done = _results(pooling, responses), max((response.round or 0 for response in responses), default=0)
    known = pooling.batch.known(results)
    if (known.calls(procedure.thresholds) != Call.UNRESOLVED).all():
        return Offer(next=[], reason="resolved", round=done)
    if outstanding:
        return Offer(next=list(outstanding), reason=None, round=current)
    # Only one rule draws on the seed. Without it, like batches share their plans.
    if planned := pooling.batch.ask(procedure, results, done, seed if strategy.select == "random" else 0):
        pools = [Ranked(item=pooling.name_of(pool), score=max(score, 0)) for pool, score in planned]
        return Offer(next=pools, reason=None, round=done + 1)
    reasons: dict[Reason, bool] = {
        "conflict": bool(known.conflicts),
        "max_items": len(results) >= procedure.max_pools,
        "max_rounds": done >= procedure.max_rounds,
        "exhausted": True,
    }
    return Offer(next=[], reason=next(reason for reason, holds in reasons.items() if holds), round=done)


def replayed(instrument: Instrument, strategy: StrategyInForce, seed: int, told: Sequence[tuple[str, Outcome]]) -> View:
    """The view of a session that was told these results one by one."""
    responses: list[Run] = []
    offer = ask(instrument, strategy, seed, responses)
    for item, outcome in told:
        responses.append(_Run(item, outcome, offer.round))
        offer = ask(instrument, strategy, seed, responses, without(offer.next, [item]), offer.round)
    return view(instrument, strategy, responses, offer, len(responses))


def view(instrument: Instrument, strategy: StrategyInForce, responses: Sequence[Run], offer: Offer, step: int) -> View:
    pooling = _pooling(instrument)
    batch, results = pooling.batch, _results(pooling, responses)
    known = batch.known(results)
    codes = known.calls(thresholds_of(strategy))
    calls = {name: _CALLS[code] for name, code in zip(pooling.specimens, codes.tolist(), strict=True)}
    positive, unresolved = ([name for name in calls if calls[name] == call] for call in ("positive", "unresolved"))
    return View(
        step=step,
        done=offer.reason is not None,
        reason=offer.reason,
        next=offer.next,
        round=offer.round if offer.next else max((response.round or 0 for response in responses), default=0),
        exact=True,
        calibrated=instrument.calibrated,
        marginals=dict(zip(pooling.specimens, known.marginals.tolist(), strict=True)),
        calls=calls,
        states=[
            LikelyState(state=pooling.ids(state), undetermined=[], probability=probability)
            for state, probability in batch.likeliest(results, _FEW)
        ],
        decision=Decision(
            state=positive,
            holds=positive,
            undetermined=unresolved,
            probability=batch.chance_of(results, codes),
            conclusive=not unresolved,
        ),
        conflict=_conflict([responses[place] for place in batch.conflicting(results)]) if known.conflicts else None,
        strategy=strategy,
    )


def _pooling(instrument: Instrument) -> Pooling:
    assert instrument.pooling
    return instrument.pooling


def _results(pooling: Pooling, responses: Sequence[Run]) -> list[Result]:
    return [(pooling.pool(one.item), None if one.outcome is None else float(one.outcome)) for one in responses]


def _conflict(found: Sequence[Run]) -> Conflict:
    named = [f"{one.item} {'positive' if one.outcome else 'negative'}" for one in found]
    return Conflict(
        items=[one.item.split(SEPARATOR) for one in found],
        message=f"With an assay that never errs, {listing(named)} cannot {'all' if named[2:] else 'both'} be right. "
        "Until one is corrected, no specimen that could be pooled with these is called.",
    )
