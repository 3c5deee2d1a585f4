"""The addresses that a platform is given, and where a teacher's launch leads.

They need no CSRF token: each request carries a signed message or a secret of its own.
"""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Response
from pydantic import BaseModel

from app.database import Db
from app.errors import ForbiddenError, InvalidError
from app.lms import access, choices, courses, invitations, logins, passes, registrations, rosters, signing
from app.lms.logins import Asked
from app.lms.messages import DEEP_LINKING, Launch
from app.lms.registrations import origin_of
from app.lms.tables import Activity, Course, Login, Registration
from app.outbox.outgoing import Outgoing
from app.web import cookies, guard
from app.web.context import Configuration, Transaction
from app.web.pages import Page, Pages

router = APIRouter(prefix="/lti", include_in_schema=False, dependencies=[Depends(access.refusals_in_any_frame)])

_OWN_STORAGE = "_self"
"""In place of a frame of the platform's: our frame's own session storage, which needs neither HTTPS nor cookies."""


class Answered(BaseModel):
    """What the platform posts. `proof` is added by our own page, from what was kept in place of a cookie."""

    state: str = ""
    id_token: str = ""
    error: str = ""
    error_description: str = ""
    recalled: bool = False
    proof: str = ""


class Picked(BaseModel):
    instrument: str = ""
    grading: str = ""
    attempts: str = ""
    minutes: str = ""
    shows_result: str = ""
    cancel: bool = False


@router.get("/jwks")
def jwks(db: Transaction) -> dict[str, Any]:
    return signing.jwks(db)


@router.get("/register")
def register(
    page: Pages,
    db: Transaction,
    settings: Configuration,
    invitation: str = "",
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    # A school's Canvas is not at its issuer's address. The page that sent the browser here is.
    addresses = openid_configuration, page.request.headers.get("referer", "")
    origins = [*dict.fromkeys(filter(None, map(origin_of, addresses)))]
    guard.allow(page.request, "frame-ancestors", origins)
    made = invitations.accept(db, Outgoing(settings), invitation, openid_configuration, registration_token, origins)
    return page.show("lms/registered.html", registration=made)


@router.get("/login")
def login(page: Pages, db: Transaction, settings: Configuration, asked: Annotated[Asked, Query()]) -> Response:
    registration = logins.registration_for(db, asked)
    access.allow_framing(page.request, registration)
    begun, proof = logins.begin(db, registration, asked, settings.public_url)
    onward = logins.authorization_url(registration, begun, settings.public_url)
    check = f"/lti/login/{begun.state}"
    if asked.lti_storage_target:
        response = page.show("lms/keep.html", proof=proof, onward=onward, check=check, **_storage(begun, registration))
    else:
        response = page.go(check if access.is_framed(page.request) else onward)
    cookies.set_framed(page.request, response, _cookie(begun), proof, int(logins.LIFETIME.total_seconds()))
    return response


@router.post("/login")
def posted_login(page: Pages, db: Transaction, settings: Configuration, asked: Annotated[Asked, Form()]) -> Response:
    return login(page, db, settings, asked)


@router.get("/login/{state}")
def check_cookie(state: str, page: Pages, db: Transaction, settings: Configuration) -> Response:
    """This comes before the platform is asked, because Moodle honours a message hint only once."""
    begun, registration = logins.find(db, state)
    access.allow_framing(page.request, registration)
    if logins.is_proof(begun, cookies.framed(page.request, _cookie(begun))):
        return page.go(logins.authorization_url(registration, begun, settings.public_url))
    again = {name: value for name, value in begun.asked.items() if name != "lti_storage_target"}
    address = f"/lti/login?{urlencode(again)}"
    if begun.asked.get("lti_storage_target") != _OWN_STORAGE:
        return page.go(f"{address}&lti_storage_target={_OWN_STORAGE}")
    return page.show("lms/window.html", address=address, once=False)


@router.get("/launch")
def opened_by_hand() -> Response:
    raise InvalidError("This address is for a learning platform to call. Open the activity from your course.")


@router.post("/launch")
def launch(page: Pages, db: Transaction, settings: Configuration, sent: Annotated[Answered, Form()]) -> Response:
    request = page.request
    if not (sent.state or sent.id_token or sent.error):
        raise InvalidError("This is no LTI 1.3 launch. Ask the platform’s administrator to set the LTI version to 1.3.")
    begun, registration = logins.find(db, sent.state)
    access.allow_framing(request, registration)
    if sent.error:
        raise InvalidError(
            f"The platform refused the launch ({(sent.error_description or sent.error)[:200]}). Sign in to it again. "
            "If this keeps happening, ask its administrator to check the tool’s client id and redirect URI."
        )
    cookie = cookies.framed(request, _cookie(begun))
    if not cookie and not sent.recalled and begun.asked.get("lti_storage_target"):
        return page.show("lms/recall.html", token=sent.id_token, **_storage(begun, registration))
    # Another site could post the proof of a login of its own, to put this browser in someone else's place.
    recalled = sent.proof if request.headers.get("origin") == origin_of(settings.public_url) else ""
    message = logins.finish(db, Outgoing(settings), begun, registration, sent.id_token, cookie or recalled)
    response = _lead(page, db, registration, message, has_cookies=bool(cookie))
    cookies.set_framed(request, response, _cookie(begun), "", 0)
    return response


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
        return _lead(page, db, registration, message, has_cookies=held.details["has_cookies"], picked=wanted)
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


def _lead(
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


def _cookie(begun: Login) -> str:
    return f"ascertain_login_{begun.id}"


def _storage(begun: Login, registration: Registration) -> dict[str, Any]:
    return {
        "state": begun.state,
        "frame": begun.asked["lti_storage_target"],
        "origin": origin_of(registration.auth_url),
    }
