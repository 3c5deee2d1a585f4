"""Assignments and their seats over REST."""

from datetime import datetime

from fastapi import Response
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.actor import Actor
from app.accounts.routing import api_router
from app.assignments import access, seating, service, tallies
from app.assignments.access import Assigned
from app.assignments.seating import Occupant
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import ForbiddenError
from app.files.writing import csv_text
from app.groups import browsing
from app.groups.forms import Search
from app.instruments.strategies import StrategyInForce
from app.settings import Settings
from app.web.context import Configuration, Paging, Transaction
from app.web.downloads import CsvResponse, spreadsheet
from app.web.lists import Listing, OfInstrument, listing_of

router = api_router("Assignments")


class AssignmentView(BaseModel):
    id: str
    group: str
    instrument: str
    title: str
    code: str | None = Field(description="The class code, typed at `/join` before a seat's own. Null for a read key.")
    state: tallies.State
    seats: int
    done: int = Field(description="How many have finished an attempt.")
    working: int = Field(description="How many are on their first.")
    strategy: StrategyInForce
    time_zone: str
    opens_at: datetime | None
    closes_at: datetime | None
    minutes: int | None
    attempts: int
    counting: str
    shows_result: bool
    shuffles: bool
    created_at: datetime


class SeatView(BaseModel):
    id: str
    subject_id: str
    name: str | None
    external_id: str | None
    link: str | None = Field(description="Whoever has it can take the test as this subject. Null for a read key.")
    code: str | None
    extra_percent: int
    extra_minutes: int
    extra_attempts: int


def _view(actor: Actor, tally: tallies.Tally) -> AssignmentView:
    row = tally.assignment
    stored = {name: getattr(row, name) for name in (*service.Terms.model_fields, "id", "created_at")}
    stored["code"] = actor.entrusted(row.code)
    counts = {"state": tally.state, "seats": tally.seats, "done": tally.done, "working": tally.working}
    return AssignmentView.model_validate(stored | counts | {"group": row.group_id, "instrument": row.instrument_id})


def _one(db: Db, actor: Actor, assigned: Assigned) -> AssignmentView:
    return _view(actor, tallies.of(db, [assigned.assignment])[0])


def _seat(actor: Actor, occupant: Occupant, settings: Settings) -> SeatView:
    ways_in = {"link": actor.entrusted(settings.public_url + occupant.path), "code": actor.entrusted(occupant.code)}
    return SeatView.model_validate(occupant._asdict() | ways_in)


def links(db: Db, assignment: Assignment, settings: Settings) -> Response:
    rows = seating.link_rows(assignment, seating.everyone(db, assignment), settings.public_url)
    return spreadsheet(csv_text(rows), f"{assignment.title} links")


@router.post("/assignments", status_code=201)
def create_assignment(wanted: service.NewAssignment, actor: Caller, db: Transaction) -> AssignmentView:
    """Give an instrument to a group. Each subject gets a seat."""
    return _one(db, actor, service.create(db, actor, wanted))


@router.get("/assignments")
def list_assignments(
    window: Paging, actor: Caller, db: Transaction, group: str | None = None, instrument: OfInstrument = None
) -> Listing[AssignmentView]:
    """Newest first. Those of an archived group come only if it is named as `group`."""
    window = window.having(Assignment.instrument_id, instrument)
    return listing_of(tallies.listed(db, actor, window, group_id=group), lambda tally: _view(actor, tally))


@router.get("/assignments/{assignment_id}")
def get_assignment(assignment_id: str, actor: Caller, db: Transaction) -> AssignmentView:
    """Its settings, and how many have finished."""
    return _one(db, actor, access.find(db, actor, assignment_id))


@router.patch("/assignments/{assignment_id}")
def change_assignment(assignment_id: str, changes: service.Terms, actor: Caller, db: Transaction) -> AssignmentView:
    """What is left out stays. New times apply to attempts under way too, and a new strategy only to later ones."""
    return _one(db, actor, service.change(db, actor, assignment_id, changes))


@router.delete("/assignments/{assignment_id}", status_code=204)
def delete_assignment(assignment_id: str, actor: Caller, db: Transaction) -> None:
    """Once anyone has begun, this gets 409."""
    service.remove(db, actor, assignment_id)


@router.get("/assignments/{assignment_id}/seats")
def list_seats(
    assignment_id: str, window: Paging, actor: Caller, db: Transaction, settings: Configuration, q: Search = ""
) -> Listing[SeatView]:
    """In the order in which they were made. `q` searches names and ids."""
    everyone = sorted(seating.everyone(db, access.find(db, actor, assignment_id).assignment))
    return listing_of(browsing.after(everyone, window, q), lambda occupant: _seat(actor, occupant, settings))


@router.get("/assignments/{assignment_id}/links.csv", response_class=CsvResponse)
def export_links(assignment_id: str, actor: Caller, db: Transaction, settings: Configuration) -> Response:
    """Each subject's link and codes, for a mail merge. A read key gets 403."""
    if actor.reads_only:
        raise ForbiddenError("A key that can only read gets no examinee’s link or code.")
    return links(db, access.find(db, actor, assignment_id).assignment, settings)


@router.patch("/assignments/{assignment_id}/seats/{seat_id}")
def change_seat(
    assignment_id: str, seat_id: str, extras: seating.Extras, actor: Caller, db: Transaction, settings: Configuration
) -> SeatView:
    """Give one subject more time or more attempts."""
    return _seat(actor, seating.allow(db, access.find(db, actor, assignment_id).assignment, seat_id, extras), settings)


@router.post("/assignments/{assignment_id}/seats/{seat_id}/link")
def reissue_seat(assignment_id: str, seat_id: str, actor: Caller, db: Transaction, settings: Configuration) -> SeatView:
    """A new link and code. The old ones stop working, and the answers stay."""
    return _seat(actor, seating.reissue(db, access.find(db, actor, assignment_id).assignment, seat_id), settings)
