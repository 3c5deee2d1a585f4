"""When an attempt's time runs out. The deadline is derived, so it can be worked out afresh after any change."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, update

from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.groups.tables import Subject
from app.sessions.tables import Session


def extra_time(assignment: Assignment, percent: int, minutes: int) -> timedelta:
    return timedelta(minutes=(assignment.minutes or 0) * percent / 100 + minutes)


def deadline_of(assignment: Assignment, started_at: datetime, extra: timedelta) -> datetime | None:
    """The end of the time limit or the closing time, whichever is first. Extra time runs on past either."""
    limit = started_at + timedelta(minutes=assignment.minutes) if assignment.minutes else None
    first = min(filter(None, [limit, assignment.closes_at]), default=None)
    return first and first + extra


def open_attempts(assignment: Assignment, seat_id: str | None = None) -> list[ColumnElement[bool]]:
    """Conditions that join `Seat`, `Sitting` and `Session`."""
    seats = [Seat.assignment_id == assignment.id, *([Seat.id == seat_id] if seat_id else [])]
    return [*seats, Sitting.seat_id == Seat.id, Session.id == Sitting.session_id, Session.status != "closed"]


def retime(db: Db, assignment: Assignment, seat_id: str | None = None) -> None:
    """Call this after a change to the time limit, the closing time or anyone's extra time."""
    own = Subject.extra_percent, Seat.extra_minutes, Sitting.ends_at, Sitting.added_seconds
    query = select(Session.id, Session.created_at, Session.deadline, *own).where(
        *open_attempts(assignment, seat_id), Subject.id == Seat.subject_id
    )
    changes = []
    for session_id, started_at, before, percent, minutes, ends_at, added in db.execute(query).all():
        end = ends_at or deadline_of(assignment, started_at, extra_time(assignment, percent, minutes))
        if (deadline := end and end + timedelta(seconds=added)) != before:
            changes.append({"id": session_id, "deadline": deadline})
    if changes:
        db.execute(update(Session), changes)
