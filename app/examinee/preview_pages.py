"""An assignment as a student would get it, for its teacher. The address holds the answers, and nothing is stored."""

import json
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Response
from pydantic import BaseModel, Field, Json, TypeAdapter

from app.accounts.access import SignedIn
from app.assignments import access, attempts
from app.assignments.access import Assigned
from app.database import Db
from app.errors import InvalidError
from app.instruments.documents import validated
from app.reports.summary import Summary
from app.sessions import examinee
from app.sessions import service as sessions
from app.sessions.examinee import Posted
from app.sessions.log import Log
from app.web.context import Transaction
from app.web.pages import Pages, page_router

router = page_router()

_ANSWERS: TypeAdapter[list[list[str] | None]] = TypeAdapter(Json[list[list[str] | None]])


class SoFar(BaseModel):
    seed: int | None = Field(None, ge=0, lt=sessions.SEEDS)
    given: str = "[]"


@router.get("/assignments/{assignment_id}/preview")
def preview(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, so_far: Annotated[SoFar, Query()]
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    log, shown = _replayed(db, assigned, so_far), _shown(assigned)
    if question := examinee.show_question(page, log, _address(assigned, log), **shown):
        return question
    summary = Summary(log.instrument, log.view) if assigned.assignment.shows_result else None
    return examinee.show_ending(page, log, "examinee/previewed.html", summary=summary, **shown)


@router.post("/assignments/{assignment_id}/preview")
def try_answer(
    assignment_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    so_far: Annotated[SoFar, Query()],
    posted: Posted,
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    log = _replayed(db, assigned, so_far)
    try:
        return page.go(_address(assigned, sessions.answered(log, posted.step, posted.given(log))))
    except InvalidError as error:
        address = _address(assigned, log)
        return examinee.show_question(page, log, address, (posted, error), **_shown(assigned)) or page.go(address)


def _replayed(db: Db, assigned: Assigned, so_far: SoFar) -> Log:
    session = attempts.session_for(assigned)
    if so_far.seed is not None:
        session.seed = so_far.seed
    log = sessions.begun(db, session, None)
    for given in validated(_ANSWERS, so_far.given):
        log = sessions.answered(log, log.step, given)
    return log


def _address(assigned: Assigned, log: Log) -> str:
    given = json.dumps([response.answer or None for response in log.responses], separators=(",", ":"))
    return f"/assignments/{assigned.assignment.id}/preview?{urlencode({'seed': log.session.seed, 'given': given})}"


def _shown(assigned: Assigned) -> dict[str, object]:
    return {"title": assigned.assignment.title, "previewed": assigned.assignment.id}
