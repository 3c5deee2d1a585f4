"""What a session's own row repeats of its log, so that lists and class reports need read no logs."""

from typing import TYPE_CHECKING, Any, TypedDict

from app.columns import now
from app.instruments.outcomes import Outcome

if TYPE_CHECKING:
    from app.sessions.log import Log


class Digest(TypedDict):
    """A closed session's latest result."""

    holds: list[str]
    undetermined: list[str]
    probability: float
    conclusive: bool
    reason: str | None
    revision: int
    marginals: list[float]
    """In the instrument's order. Empty for a network."""
    items: list[str]
    outcomes: list[Outcome]


def columns_of(log: "Log") -> dict[str, Any]:
    return {
        "length": len(log.entries),
        "status": log.status,
        "answered": len(log.responses),
        "active_at": now(),
        "digest": _digest(log) if log.status == "closed" else None,
    }


def _digest(log: "Log") -> Digest:
    view = log.view
    return Digest(
        holds=view.decision.holds,
        undetermined=view.decision.undetermined,
        probability=view.decision.probability,
        conclusive=view.decision.conclusive,
        reason=view.reason,
        revision=len(log.closings),
        marginals=[] if log.instrument.network else [round(chance, 6) for chance in view.marginals.values()],
        items=[response.item for response in log.responses],
        outcomes=[response.outcome for response in log.responses],
    )
