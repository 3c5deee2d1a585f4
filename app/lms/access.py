"""What the holder of a pass may open, and who may frame it.

A teacher who comes from a platform is no user of the workspace. They are admitted to the routes listed here and to
no other, as an actor whose scope is their course.
"""

from collections.abc import AsyncIterator

from fastapi import Request
from sqlalchemy import select

from app.accounts.actor import Actor, Role, Scope
from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.errors import AscertainError, ForbiddenError
from app.lms import passes, registrations
from app.lms.tables import Pass, Registration
from app.web import cookies, guard

_OF_AN_ASSIGNMENT = (
    "",
    "/monitor",
    "/monitor/{seat_id}",
    "/seats/{seat_id}",
    "/roster",
    "/grades",
    "/grades/resend",
    "/preview",
    "/report",
    "/report/map",
    "/report/states",
    "/report/change",
    "/report/students",
    "/students/{seat_id}",
    "/items",
    "/items/{name:path}",
    "/rescoring",
    "/results.{kind}",
    "/responses.{kind}",
)
OPEN_TO_TEACHERS = {"/sessions/{session_id}", *(f"/assignments/{{assignment_id}}{part}" for part in _OF_AN_ASSIGNMENT)}


def allow_framing(request: Request, *platforms: Registration) -> None:
    guard.allow(request, "frame-ancestors", registrations.origins_of(*platforms))


async def refusals_in_any_frame(request: Request) -> AsyncIterator[None]:
    """A platform that we do not know must be able to show why. Such a page has nothing to press."""
    try:
        yield
    except Exception:
        guard.allow(request, "frame-ancestors", ["*"])
        raise


def is_framed(request: Request) -> bool:
    """Whether it may be: over plain HTTP a browser does not say, and only shows itself to be a browser."""
    unsaid = "iframe" if "upgrade-insecure-requests" in request.headers else "document"
    return request.headers.get("sec-fetch-dest", unsaid) != "document"


def held(request: Request, db: Db, purpose: passes.Purpose, secret: str) -> tuple[Pass, Registration]:
    if not (found := passes.find(db, purpose, secret)):
        raise ForbiddenError(passes.EXPIRED)
    allow_framing(request, found[1])
    passes.must_hold(*found)
    return found


def teacher_or(request: Request, db: Db, user: Actor | None) -> Actor | None:
    """Who acts, in a browser with a teacher's cookie. Outside that course, a signed-in user stays themselves."""
    if getattr(request.state, "from_course", False):  # A course's CSRF token never acts for a user.
        return _teacher(request, db)
    try:
        teacher = _teacher(request, db)
    except AscertainError:
        if user:
            allow_framing(request)
        elif is_framed(request) or request.scope["route"].path in OPEN_TO_TEACHERS:
            raise
        return user
    looks_after = user and user.administers and user.workspace_id == teacher.workspace_id
    return user if looks_after and not is_framed(request) else teacher


def _teacher(request: Request, db: Db) -> Actor:
    ticket, registration = held(request, db, "teach", cookies.framed(request, cookies.COURSE))
    group_id, named = ticket.details["group"], request.path_params
    assignments = select(Assignment.id).where(Assignment.group_id == group_id)
    sessions = select(Sitting.session_id).join(Seat).where(Seat.assignment_id.in_(assignments))
    if request.scope["route"].path not in OPEN_TO_TEACHERS or not db.scalar(
        sessions.where(Sitting.session_id == named["session_id"])
        if "session_id" in named
        else assignments.where(Assignment.id == named["assignment_id"])
    ):
        raise ForbiddenError(
            "From a learning platform you can open the monitor and reports of the course that you last came from, "
            "and this page is not one of them."
        )
    scope = Scope(group_id, sessions, ticket.details["has_roster"], ticket.details.get("teacher"))
    return Actor(registration.workspace_id, None, ticket.details["name"], Role.EXAMINER, scope=scope)
