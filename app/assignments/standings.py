"""Where every subject of an assignment stands, from one query however large the group."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import null, select

from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.groups.tables import Subject, label_of
from app.sessions.digest import Digest
from app.sessions.tables import Session


class Attempt(NamedTuple):
    number: int
    session_id: str
    status: str
    answered: int
    started_at: datetime
    active_at: datetime
    deadline: datetime | None
    paused_at: datetime | None
    digest: Digest | None
    """Of a closed session, where results were asked for."""


class Standing(NamedTuple):
    seat_id: str
    subject_id: str
    external_id: str | None
    name: str | None
    active: bool
    extra_minutes: int
    extra_attempts: int
    attempts: list[Attempt]

    @property
    def label(self) -> str:
        return label_of(self.name, self.external_id)


def of_everyone(
    db: Db, assignment: Assignment, *, results: bool = True, seat_id: str | None = None, among: Sequence[str] = ()
) -> list[Standing]:
    """In the order of the roster. Those who have left are kept only if they made an attempt.

    `among` limits it to some seats.
    """
    person = Seat.id, Subject.id, Subject.external_id, Subject.name, Subject.active
    extras = Seat.extra_minutes, Seat.extra_attempts
    times = Session.created_at, Session.active_at, Session.deadline, Session.paused_at
    attempt = Sitting.number, Session.id, Session.status, Session.answered, *times
    query = (
        select(*person, *extras, *attempt, Session.digest if results else null())
        .join(Subject)
        .outerjoin(Sitting)
        .outerjoin(Session)
        .where(Seat.assignment_id == assignment.id, Subject.active | Sitting.number.is_not(None))
        .order_by(Subject.id, Sitting.number)
    )
    if among:
        query = query.where(Seat.id.in_(among))
    standings: list[Standing] = []
    for row in db.execute(query.where(Seat.id == seat_id) if seat_id else query):
        if not standings or standings[-1].seat_id != row[0]:
            standings.append(Standing._make((*row[:7], [])))
        if row[7]:
            standings[-1].attempts.append(Attempt._make(row[7:]))
    return standings


def counted(assignment: Assignment, attempts: Sequence[Attempt]) -> Attempt | None:
    """The finished attempt that counts. One without enough evidence counts only if there is no other."""
    finished = [one for one in attempts if one.digest]
    sound = [one for one in finished if one.digest and one.digest["conclusive"]] or finished
    if assignment.counting == "best":
        sound.sort(key=lambda one: len(one.digest["holds"]) if one.digest else 0)
    return sound[0 if assignment.counting == "first" else -1] if sound else None
