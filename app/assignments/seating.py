"""The seats of an assignment as its examiner sees them: each person's way in, and what is allowed to them alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field
from sqlalchemy import select, update

from app.assignments import seats, timing
from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.errors import NotFoundError
from app.groups.tables import Subject, label_of
from app.instruments.fields import Part
from app.sessions.access import new_secret
from app.sessions.tables import Session


class Occupant(NamedTuple):
    id: str
    subject_id: str
    name: str | None
    external_id: str | None
    secret: str
    code: str
    extra_percent: int
    extra_minutes: int
    extra_attempts: int

    @property
    def label(self) -> str:
        return label_of(self.name, self.external_id)

    @property
    def path(self) -> str:
        return f"/a/{self.secret}"


class Extras(Part):
    """What is left out stays."""

    extra_minutes: int = Field(default=0, ge=0, le=1440, description="On top of the subject's own percentage.")
    extra_attempts: int = Field(default=0, ge=0, le=100)


def everyone(db: Db, assignment: Assignment, seat_id: str | None = None) -> list[Occupant]:
    """Those who have not left, in the order of the roster."""
    person = Seat.id, Subject.id, Subject.name, Subject.external_id, Seat.secret, Seat.code
    query = (
        select(*person, Subject.extra_percent, Seat.extra_minutes, Seat.extra_attempts)
        .join(Subject)
        .where(Seat.assignment_id == assignment.id, Subject.active)
        .order_by(Subject.id)
    )
    return [*map(Occupant._make, db.execute(query.where(Seat.id == seat_id) if seat_id else query))]


def find(db: Db, assignment: Assignment, seat_id: str) -> Occupant:
    for occupant in everyone(db, assignment, seat_id):
        return occupant
    raise NotFoundError("There is no such student in this assignment, or they have left the class.")


def allow(db: Db, assignment: Assignment, seat_id: str, extras: Extras) -> Occupant:
    find(db, assignment, seat_id)
    if changes := extras.model_dump(exclude_unset=True):
        db.execute(update(Seat).where(Seat.id == seat_id).values(changes))
        timing.retime(db, assignment, seat_id)
    return find(db, assignment, seat_id)


def reissue(db: Db, assignment: Assignment, seat_id: str) -> Occupant:
    """The old link and code stop working, as do the links of the seat's attempts. The answers stay."""
    find(db, assignment, seat_id)
    code = seats.new_code(set(db.scalars(select(Seat.code).where(Seat.assignment_id == assignment.id))))
    db.execute(update(Seat).where(Seat.id == seat_id).values(secret=new_secret(), code=code))
    for session in db.scalars(select(Session).join(Sitting).where(Sitting.seat_id == seat_id)).all():
        session.secret = new_secret()
    return find(db, assignment, seat_id)


def link_rows(assignment: Assignment, occupants: Sequence[Occupant], public_url: str) -> Iterator[Sequence[str | None]]:
    yield "Name", "ID", "Link", "Class code", "Personal code"
    for one in occupants:
        yield one.name, one.external_id, public_url + one.path, assignment.code, one.code
