"""A launched student's test. The address holds their pass, so it needs no cookie."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from app.database import Db
from app.errors import ForbiddenError
from app.examinee import service
from app.examinee.desk import Desk
from app.examinee.service import Seated
from app.lms import access, passes
from app.sessions.examinee import Posted
from app.web.context import Storage, Transaction
from app.web.pages import Pages

router = APIRouter(
    prefix="/lti/sit/{secret}", include_in_schema=False, dependencies=[Depends(access.refusals_in_any_frame)]
)


def _desk(secret: str, page: Pages, database: Storage) -> Desk:
    """In a transaction of its own, so that no connection is held while an answer waits at the counter."""
    with database.transaction() as db:
        seat_id = access.held(page.request, db, "sit", secret)[0].details["seat"]
    return Desk(page, seat_id, f"/lti/sit/{secret}", launched=True)


Held = Annotated[Desk, Depends(_desk, max_concurrency=4)]


def _person(db: Db, desk: Desk) -> Seated:
    if not (person := desk.person(db)):
        raise ForbiddenError(passes.EXPIRED)
    return person


@router.get("")
def sit(desk: Held, db: Transaction) -> Response:
    """A first attempt begins at once, unless that would start a clock."""
    person = _person(db, desk)
    if not (person.logs or person.obstacle or person.minutes):
        service.start(db, person, 1)
        person = _person(db, desk)
    return (desk.question(person) or desk.ending(person)) if person.logs else desk.welcome(person)


@router.post("")
async def answer(desk: Held, attempt: int, posted: Posted) -> Response:
    return await desk.answer(attempt, posted)


@router.post("/start")
def start(desk: Held, db: Transaction, number: Annotated[int, Form()]) -> Response:
    service.start(db, _person(db, desk), number)
    return desk.page.go(desk.here)


@router.get("/pulse")
async def pulse(desk: Held) -> Response:
    if not (reply := await desk.pulse()):
        raise ForbiddenError(passes.EXPIRED)
    return reply
