"""A launched student's test. The address holds their pass, so it needs no cookie."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from app.database import Db
from app.errors import ForbiddenError
from app.examinee import service
from app.examinee.desk import Desk
from app.examinee.service import Seated
from app.lms import access, passes
from app.sessions import sheet
from app.sessions.examinee import Posted
from app.web.context import Transaction
from app.web.pages import Page, Pages

router = APIRouter(
    prefix="/lti/sit/{secret}", include_in_schema=False, dependencies=[Depends(access.refusals_in_any_frame)]
)


def _seat_id(secret: str, request: Request, db: Transaction) -> str:
    return str(access.held(request, db, "sit", secret)[0].details["seat"])


SeatId = Annotated[str, Depends(_seat_id)]


def _person(db: Db, seat_id: str) -> Seated:
    if not (person := service.seated(db, seat_id)):
        raise ForbiddenError(passes.EXPIRED)
    return person


@router.get("")
def sit(secret: str, seat_id: SeatId, page: Pages, db: Transaction) -> Response:
    """A first attempt begins at once, unless that would start a clock."""
    person = _person(db, seat_id)
    if not (person.logs or person.obstacle or person.minutes):
        service.start(db, person, 1)
        person = _person(db, seat_id)
    desk = _desk(page, person, secret)
    return (desk.question() or desk.ending()) if person.logs else desk.welcome()


@router.post("")
def answer(secret: str, seat_id: SeatId, attempt: int, page: Pages, db: Transaction, posted: Posted) -> Response:
    return _desk(page, _person(db, seat_id), secret).take(db, attempt, posted) or page.go(f"/lti/sit/{secret}")


@router.post("/start")
def start(secret: str, seat_id: SeatId, page: Pages, db: Transaction, number: Annotated[int, Form()]) -> Response:
    service.start(db, _person(db, seat_id), number)
    return page.go(f"/lti/sit/{secret}")


@router.get("/pulse")
def pulse(seat_id: SeatId, db: Transaction) -> dict[str, object]:
    if not (latest := service.latest(db, seat_id)):
        raise ForbiddenError(passes.EXPIRED)
    return sheet.pulse_of(latest[1])._asdict()


def _desk(page: Page, person: Seated, secret: str) -> Desk:
    return Desk(page, person, f"/lti/sit/{secret}", subject=person.subject.name, launched=True, staff=None)
