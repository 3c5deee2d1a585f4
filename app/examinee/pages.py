"""The ways into an assignment, and the page of a seat.

Both ways in leave the seat's secret in a cookie, and lead to an address that opens nothing without it. So the
history of a shared computer holds no credential. The cookie is not sent with another site's posts.
"""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from app.accounts import sign_in, throttle
from app.accounts.sign_in_pages import address_of
from app.assignments.tables import Seat
from app.database import Db
from app.errors import InvalidError, ThrottledError
from app.examinee import service
from app.examinee.desk import Desk
from app.sessions.examinee import Posted
from app.web import cookies
from app.web.context import Transaction
from app.web.pages import Page, Pages
from app.web.problems import status_of

router = APIRouter(include_in_schema=False)

LINGER_SECONDS = 180
"""How long a finished test stays open to a browser that nobody signed out of."""

Typed = Annotated[str, Form()]


@router.get("/join")
def join_page(page: Pages, code: str = "") -> Response:
    return _join_form(page, code)


@router.post("/join", dependencies=[Depends(cookies.check_csrf)])
def join(page: Pages, db: Transaction, class_code: Typed = "", own_code: Typed = "") -> Response:
    request = page.request
    try:
        with request.app.state.database.transaction() as apart:
            attempt = throttle.count_code(apart, request.cookies[cookies.SECRET], address_of(request))
        return _enter(page, db, service.by_codes(db, attempt, class_code, own_code))
    except (InvalidError, ThrottledError) as error:
        return _join_form(page, class_code, error)


@router.get("/a/{secret}")
def follow_link(secret: str, page: Pages, db: Transaction) -> Response:
    return _enter(page, db, service.by_link(db, secret))


@router.get("/sit/{seat_id}")
def sit(seat_id: str, page: Pages, db: Transaction, arriving: bool = False) -> Response:
    desk = _desk(page, seat_id)
    if not (person := desk.person(db)):
        return _locked(page)
    staff = sign_in.actor_of(db, page.request.cookies.get(cookies.SECRET, ""))
    if not person.logs or (arriving and staff and person.is_working):
        return _holding(page, desk.welcome(person, staff), person.seat)
    if question := desk.question(person):
        return _holding(page, question, person.seat)
    return _holding(page, desk.ending(person, staff), person.seat, LINGER_SECONDS)


@router.post("/sit/{seat_id}")
async def answer(seat_id: str, attempt: int, page: Pages, posted: Posted) -> Response:
    return await _desk(page, seat_id).answer(attempt, posted)


@router.post("/sit/{seat_id}/start")
def start(
    seat_id: str,
    page: Pages,
    db: Transaction,
    number: Annotated[int, Form()],
    sign_out: Annotated[bool, Form()] = False,
) -> Response:
    if person := _desk(page, seat_id).person(db):
        service.start(db, person, number)
        if sign_out:
            sign_in.end(db, page.request.cookies.get(cookies.SECRET, ""))
    return page.go(f"/sit/{seat_id}")


@router.post("/sit/{seat_id}/leave")
def leave(seat_id: str, page: Pages) -> Response:
    response = page.go("/join")
    response.delete_cookie(cookies.SEAT)
    return response


@router.get("/sit/{seat_id}/pulse")
async def pulse(seat_id: str, page: Pages) -> Response:
    return await _desk(page, seat_id).pulse() or _locked(page)


def _desk(page: Page, seat_id: str) -> Desk:
    return Desk(page, seat_id, f"/sit/{seat_id}")


def _enter(page: Page, db: Db, seat: Seat) -> Response:
    staff = sign_in.actor_of(db, page.request.cookies.get(cookies.SECRET, ""))
    return _holding(page, page.go(f"/sit/{seat.id}{'?arriving=true' if staff else ''}"), seat)


def _holding(page: Page, response: Response, seat: Seat, seconds: int | None = None) -> Response:
    cookies.set_cookie(page.request, response, cookies.SEAT, seat.secret, seconds)
    return response


def _join_form(page: Page, class_code: str, error: InvalidError | ThrottledError | None = None) -> Response:
    """Whoever had this browser before is signed out. A personal code is never shown again, even a wrong one."""
    status = status_of(error) if error else 0
    response = page.show("examinee/join.html", error=error, status=status, form={"class_code": class_code})
    response.delete_cookie(cookies.SEAT)
    return response


def _locked(page: Page) -> Response:
    return page.show("examinee/locked.html", status=403)
