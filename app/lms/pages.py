"""The addresses that a platform is given: our keys, registration, login and launch.

They need no CSRF token: each request carries a signed message or a secret of its own.
"""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Response
from pydantic import BaseModel

from app.errors import InvalidError
from app.lms import access, invitations, logins, signing
from app.lms.launched_pages import lead
from app.lms.logins import Asked
from app.lms.registrations import origin_of
from app.lms.tables import Login, Registration
from app.outbox.outgoing import Outgoing
from app.web import cookies, guard
from app.web.context import Configuration, Transaction
from app.web.pages import Pages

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
    response = lead(page, db, registration, message, has_cookies=bool(cookie))
    cookies.set_framed(request, response, _cookie(begun), "", 0)
    return response


def _cookie(begun: Login) -> str:
    return f"ascertain_login_{begun.id}"


def _storage(begun: Login, registration: Registration) -> dict[str, Any]:
    return {
        "state": begun.state,
        "frame": begun.asked["lti_storage_target"],
        "origin": origin_of(registration.auth_url),
    }
