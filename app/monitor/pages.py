"""The monitor's pages. They may be on a projector, so they hold no result until asked, and never a code."""

import hashlib
import math
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field, TypeAdapter

from app.accounts.access import SignedIn
from app.assignments import access, zones
from app.columns import now
from app.instruments.documents import validated
from app.monitor import board, controls
from app.monitor.board import State
from app.monitor.controls import Action, Order
from app.web.context import Transaction
from app.web.pages import Pages, page_router
from app.wording import counted

router = page_router()

PER_PAGE = 60

_ORDER = TypeAdapter(Order)
_DONE = {
    "pause": "Paused {attempts}.",
    "resume": "Resumed {attempts}. The pause cost them no time.",
    "extend": "Added {minutes} to {attempts}.",
    "end": "Ended {attempts}. Results follow in a moment.",
    "reopen": "Reopened {attempts} for {minutes}. Students go on with their link or code.",
}


class Looking(BaseModel):
    state: State | None = None
    search: str = ""
    results: bool = False
    page: int = Field(1, ge=1)
    seen: str = Field("", exclude=True, description="The mark of what a polling page already shows.")

    def but(self, **changes: object) -> str:
        """The query of this list with other filters, from its first page."""
        return "?" + urlencode(self.model_copy(update={"page": 1} | changes).model_dump(exclude_defaults=True))


@router.get("/assignments/{assignment_id}/monitor")
def monitor(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, looking: Annotated[Looking, Query()]
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    assignment = assigned.assignment
    counts, rows = board.board(db, assignment, looking.state, looking.search)
    pages = max(1, math.ceil(len(rows) / PER_PAGE))
    looking.page = min(looking.page, pages)
    shown = rows[(looking.page - 1) * PER_PAGE :][:PER_PAGE]
    closed = bool(assignment.closes_at and assignment.closes_at <= now())
    opens = assignment.opens_at if assignment.opens_at and assignment.opens_at > now() else None
    minutes = [
        (row.seconds_left and row.seconds_left // 60, row.state == "quiet" and row.quiet_minutes) for row in shown
    ]
    mark = hashlib.sha256(repr((counts, shown, minutes, closed, opens, assignment.paused_at)).encode()).hexdigest()[:16]
    if mark == looking.seen:
        return Response(status_code=204)
    return page.show(
        "monitor/monitor.html",
        assigned=assigned,
        counts=counts,
        rows=shown,
        pages=pages,
        looking=looking,
        results=board.results(db, shown) if looking.results else {},
        closed=closed,
        opens=opens and zones.spoken(opens, assignment.time_zone),
        mark=mark,
    )


@router.get("/assignments/{assignment_id}/monitor/{seat_id}")
def one_person(assignment_id: str, seat_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    assigned = access.find(db, actor, assignment_id)
    row = board.row_of(db, assigned.assignment, seat_id)
    reopens = bool(db.scalar(controls.stopped_early(assigned.assignment, seat_id)))
    return page.show("monitor/person.html", assigned=assigned, row=row, reopens=reopens)


@router.post("/assignments/{assignment_id}/monitor")
def control(
    assignment_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    order: Annotated[Action, Form()],
    seat: Annotated[str, Form()] = "",
    minutes: Annotated[int, Form()] = 10,
) -> Response:
    wanted = validated(_ORDER, {"seat": seat or None, "minutes": minutes})
    attempts = counted(controls.carry_out(db, actor, assignment_id, order, wanted), "attempt")
    notice = _DONE[order].format(attempts=attempts, minutes=counted(wanted.minutes, "minute"))
    return page.go(f"/assignments/{assignment_id}/monitor", notice)
