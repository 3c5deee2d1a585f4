"""Where a sound launch leads: to choosing a test, to a teacher's pages, or to a student's seat.

The secret in an address stands in for a CSRF token.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response
from pydantic import BaseModel

from app.database import Db
from app.errors import ForbiddenError, InvalidError
from app.lms import access, choices, courses, passes, registrations, rosters
from app.lms.messages import DEEP_LINKING, Launch
from app.lms.registrations import origin_of
from app.lms.tables import Activity, Course, Registration
from app.web import cookies, guard
from app.web.context import Configuration, Transaction
from app.web.pages import Page, Pages

router = APIRouter(prefix="/lti", include_in_schema=False, dependencies=[Depends(access.refusals_in_any_frame)])


class Picked(BaseModel):
    instrument: str = ""
    grading: str = ""
    attempts: str = ""
    minutes: str = ""
    shows_result: str = ""
    cancel: bool = False


@router.get("/pick/{secret}")
def picker(secret: str, page: Pages, db: Transaction) -> Response:
    held, registration = access.held(page.request, db, "pick", secret)
    return _show_picker(page, db, registration, Launch.read(held.details["launch"]), {})


@router.post("/pick/{secret}")
def pick(
    secret: str, page: Pages, db: Transaction, settings: Configuration, picked: Annotated[Picked, Form()]
) -> Response:
    held, registration = access.held(page.request, db, "pick", secret)
    message, wanted = Launch.read(held.details["launch"]), None
    try:
        if not picked.cancel:
            if not (wanted := choices.read(picked.model_dump())):
                raise InvalidError("Choose a test.", "instrument")
            choices.checked(db, registration, wanted)
    except InvalidError as error:
        return _show_picker(page, db, registration, message, picked.model_dump(), error)
    if message.kind != DEEP_LINKING or not message.linking:
        passes.end(db, "pick", secret)
        return lead(page, db, registration, message, has_cookies=held.details["has_cookies"], picked=wanted)
    back = message.linking.deep_link_return_url
    guard.allow(page.request, "form-action", [origin_of(back) or "", *registrations.origins_of(registration)])
    token = choices.deep_link(db, registration, message, message.linking, wanted, settings.public_url)
    return page.show("lms/picked.html", back=back, token=token)


@router.get("/enter/{secret}")
def enter(secret: str, page: Pages, db: Transaction) -> Response:
    held, registration = access.held(page.request, db, "enter", secret)
    if not passes.end(db, "enter", secret):
        raise ForbiddenError(passes.EXPIRED)
    return _admit(page, db, registration, held.details)


@router.post("/leave", dependencies=[Depends(cookies.check_csrf)])
def leave(page: Pages, db: Transaction) -> Response:
    access.held(page.request, db, "teach", cookies.framed(page.request, cookies.COURSE))
    return _dismiss(page, db, page.show("lms/left.html"))


def lead(
    page: Page,
    db: Db,
    registration: Registration,
    message: Launch,
    *,
    has_cookies: bool,
    picked: choices.Choices | None = None,
) -> Response:
    """Where a sound launch goes."""
    to_pick = {"launch": message.as_claims(), "has_cookies": has_cookies}
    if message.kind == DEEP_LINKING or not message.link:
        if not message.picks:
            raise ForbiddenError("Only a course’s teachers can choose its tests. Ask your administrator for that role.")
        if message.linking and "ltiResourceLink" not in message.linking.accept_types:
            raise InvalidError("The platform takes no activity in this place. Add Ascertain as an activity instead.")
        return page.go(f"/lti/pick/{passes.issue(db, registration, 'pick', to_pick)}")
    activity = courses.activity_of(db, registration, message, message.link, picked)
    if activity is None and message.picks:
        return page.go(f"/lti/pick/{passes.issue(db, registration, 'pick', to_pick)}")
    if activity and message.teaches:
        return _lead_teacher(page, db, registration, message, activity, has_cookies)
    if activity and message.sits:
        seat = courses.seat_of(db, activity, message)
        response = page.go(f"/lti/sit/{passes.issue(db, registration, 'sit', {'seat': seat.id})}")
    else:
        response = page.show("lms/idle.html", is_ready=activity is not None)
    return _dismiss(page, db, response)


def _lead_teacher(
    page: Page, db: Db, registration: Registration, message: Launch, activity: Activity, has_cookies: bool
) -> Response:
    course = db.get_one(Course, activity.group_id)
    rosters.request(db, course)
    details = {
        "group": activity.group_id,
        "assignment": activity.assignment_id,
        "name": message.person or "A teacher",
        "teacher": f"{registration.id}:{message.sub}",
        "has_roster": bool(course.roster_url),
    }
    if has_cookies:
        return _admit(page, db, registration, details)
    address = f"/lti/enter/{passes.issue(db, registration, 'enter', details)}"
    return page.show("lms/window.html", address=address, once=True)


def _admit(page: Page, db: Db, registration: Registration, details: dict[str, Any]) -> Response:
    response = page.go(f"/assignments/{details['assignment']}/monitor")
    cookies.set_framed(page.request, response, cookies.COURSE, passes.issue(db, registration, "teach", details))
    return response


def _dismiss(page: Page, db: Db, response: Response) -> Response:
    """Whoever had this browser as a teacher has it no longer."""
    if secret := cookies.framed(page.request, cookies.COURSE):
        passes.end(db, "teach", secret)
        cookies.set_framed(page.request, response, cookies.COURSE, "", 0)
    return response


def _show_picker(
    page: Page,
    db: Db,
    registration: Registration,
    message: Launch,
    form: dict[str, Any],
    error: InvalidError | None = None,
) -> Response:
    offered = choices.offered(db, registration)
    return page.show("lms/pick.html", error=error, form=form, offered=offered, returns=message.kind == DEEP_LINKING)
