"""What a session's own row repeats of its log, so that lists and class reports need read no logs."""

from typing import TYPE_CHECKING, Any, TypedDict

from app.columns import now
from app.instruments.outcomes import Outcome

if TYPE_CHECKING:
    from app.sessions.log import Log


class Digest(TypedDict):
    """A closed session's latest result."""

    state: list[str]
    holds: list[str]
    undetermined: list[str]
    probability: float
    conclusive: bool
    reason: str | None
    revision: int
    closed: str | None
    marginals: list[float]
    """In the instrument's order. Empty for a network."""
    items: list[str]
    outcomes: list[Outcome]
    answers: list[str | None]
    """As given, with a line for each choice. Empty for "I don't know", and null where staff entered the outcome."""
    entered: list[tuple[int, Outcome]]
    """The places and outcomes of the responses that staff entered or corrected, which no key changes."""


def columns_of(log: "Log") -> dict[str, Any]:
    stopped: dict[str, Any] = {"deadline": None, "paused_at": None} if log.closings else {}
    return stopped | {
        "length": len(log.entries),
        "status": log.status,
        "answered": len(log.responses),
        "active_at": now(),
        "digest": digest_of(log) if log.status == "closed" else None,
    }


def digest_of(log: "Log") -> Digest:
    view = log.view
    return Digest(
        state=view.decision.state,
        holds=view.decision.holds,
        undetermined=view.decision.undetermined,
        probability=view.decision.probability,
        conclusive=view.decision.conclusive,
        reason=view.reason,
        revision=len(log.closings),
        closed=log.closed_at.isoformat(timespec="seconds") if log.closed_at else None,
        marginals=[] if log.instrument.network else [round(chance, 6) for chance in view.marginals.values()],
        items=[response.item for response in log.responses],
        outcomes=[response.outcome for response in log.responses],
        answers=[None if given.answer is None else "\n".join(sorted(given.answer)) for given in log.responses],
        entered=[(place, given.outcome) for place, given in enumerate(log.recorded) if not given.by_key],
    )
