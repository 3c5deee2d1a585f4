"""The monitor over REST."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.assignments import access
from app.monitor import board, controls
from app.monitor.board import Row, State
from app.monitor.controls import Action, Order
from app.web.context import Paging, Transaction
from app.web.lists import Listing

router = api_router("Monitor")


class Whereabouts(BaseModel):
    seat: str
    external_id: str | None
    name: str | None
    state: State = Field(description="`quiet` after three minutes without an answer.")
    attempt: int = Field(description="The number of the latest, which the rest describes. 0 before the first.")
    session: str | None
    answered: int
    active_at: datetime | None
    seconds_left: float | None
    result: str | None = Field(description="In plain words, if results were asked for.")


class Monitor(Listing[Whereabouts]):
    paused: bool
    counts: dict[State, int] = Field(description="Of everyone, whatever the filter.")


class Changed(BaseModel):
    attempts: int = Field(description="How many were changed.")


@router.get("/assignments/{assignment_id}/monitor")
def get_monitor(
    assignment_id: str,
    window: Paging,
    actor: Caller,
    db: Transaction,
    state: State | None = None,
    search: Annotated[str, Query(description="Part of a name or an id.")] = "",
    results: bool = False,
) -> Monitor:
    """Who has not started, who is where, who has gone quiet and who is done, in the order of the roster."""
    assignment = access.find(db, actor, assignment_id).assignment
    counts, rows = board.board(db, assignment, state, search)
    rest = [row for row in rows if row.standing.subject_id > (window.cursor or "")]
    shown = rest[: window.limit]
    found = board.results(db, shown) if results else {}
    return Monitor(
        paused=assignment.paused_at is not None,
        counts=counts,
        items=[_whereabouts(row, found.get(row.standing.seat_id)) for row in shown],
        next_cursor=shown[-1].standing.subject_id if len(rest) > len(shown) else None,
    )


@router.post("/assignments/{assignment_id}/monitor/{action}")
def control_attempts(
    assignment_id: str, action: Action, actor: Caller, db: Transaction, order: Order | None = None
) -> Changed:
    """For everyone, or for one `seat`. An attempt that is ended closes by itself, once the grace is over."""
    return Changed(attempts=controls.carry_out(db, actor, assignment_id, action, order or Order()))


def _whereabouts(row: Row, result: str | None) -> Whereabouts:
    standing, latest, state = row
    return Whereabouts(
        seat=standing.seat_id,
        external_id=standing.external_id,
        name=standing.name,
        state=state,
        attempt=latest.number if latest else 0,
        session=latest.session_id if latest else None,
        answered=latest.answered if latest else 0,
        active_at=latest.active_at if latest else None,
        seconds_left=row.seconds_left,
        result=result,
    )
