"""Finding one's seat, and starting an attempt from it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Row, bindparam, select
from sqlalchemy.exc import IntegrityError

from app.accounts import throttle
from app.assignments import attempts, timing, zones
from app.assignments.access import Assigned
from app.assignments.tables import Assignment, Seat, Sitting
from app.columns import now
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.groups.tables import Group, Subject
from app.instruments import service as instruments
from app.sessions import service as sessions
from app.sessions.access import NO_SUCH_LINK
from app.sessions.counter import is_quick
from app.sessions.log import Log, read
from app.sessions.tables import Session
from core.stopping import MAX_ITEMS

# A whole hall asks these again and again, so each is one statement, built once.
_SEATS = select(Seat).select_from(Seat).join(Subject, Subject.id == Seat.subject_id).where(Subject.active)
_BY_LINK = _SEATS.where(Seat.secret == bindparam("secret"))
_SEATED = (
    _SEATS.where(Seat.id.in_(bindparam("seats", expanding=True)))
    .add_columns(Subject, Assignment, Group, Session)
    .join(Assignment, Assignment.id == Seat.assignment_id)
    .join(Group, Group.id == Assignment.group_id)
    .outerjoin(Sitting, Sitting.seat_id == Seat.id)
    .outerjoin(Session, Session.id == Sitting.session_id)
    .order_by(Sitting.number)
)


@dataclass(frozen=True)
class Seated:
    assigned: Assigned
    seat: Seat
    subject: Subject
    logs: list[Log]
    """One for each attempt, in order."""

    @property
    def attempts_left(self) -> int:
        return max(0, self.assigned.assignment.attempts + self.seat.extra_attempts - len(self.logs))

    @property
    def is_working(self) -> bool:
        """Whether the latest attempt can still take an answer."""
        return any(log.offered and log.clock.takes_answers for log in self.logs[-1:])

    @property
    def obstacle(self) -> tuple[str, str] | None:
        """Why no attempt can be started now: a heading, and what to do."""
        assignment = self.assigned.assignment
        if not self.attempts_left:
            return "You have no attempts left", "Your examiner can allow you another."
        if assignment.closes_at and assignment.closes_at <= now():
            closed = zones.spoken(assignment.closes_at, assignment.time_zone)
            return "The test is closed", f"It closed on {closed}. Ask your examiner if you still need to take it."
        if assignment.opens_at and now() < assignment.opens_at:
            return "The test is not open yet", f"It opens on {zones.spoken(assignment.opens_at, assignment.time_zone)}."
        if assignment.paused_at:
            return "The test is paused", "You can start when your examiner says so."
        return None

    @property
    def minutes(self) -> int | None:
        """What an attempt started now would have, if that is worth saying."""
        assignment, start = self.assigned.assignment, now()
        extra = timing.extra_time(assignment, self.subject.extra_percent, self.seat.extra_minutes)
        deadline = timing.deadline_of(assignment, start, extra)
        if deadline is None or not (assignment.minutes or deadline - start <= timedelta(hours=3)):
            return None
        return max(1, (deadline - start) // timedelta(minutes=1))


def by_link(db: Db, secret: str) -> Seat:
    seat = db.scalar(_BY_LINK, {"secret": secret})
    if seat is None:
        raise NotFoundError(NO_SUCH_LINK)
    return seat


def by_codes(db: Db, attempt: throttle.CountedAttempt, class_code: str, own_code: str) -> Seat:
    assignment_id = db.scalar(select(Assignment.id).where(Assignment.code == _plain(class_code)))
    if assignment_id is None:
        raise InvalidError("No test has this class code. Check each letter, and try again.", "class_code")
    seat = db.scalar(_SEATS.where(Seat.assignment_id == assignment_id, Seat.code == _plain(own_code)))
    if seat is None:
        raise InvalidError("Nobody in this test has that code. Check each letter, and try again.", "own_code")
    throttle.give_back(db, attempt)
    return seat


def seated(db: Db, seat_id: str) -> Seated | None:
    """None if the seat has gone, or its student has left the group."""
    return next(_seated(db, db.execute(_SEATED, {"seats": [seat_id]}).all()), None)


@dataclass(frozen=True)
class BySeat:
    """The counter's way to a seat's latest attempt. The order must check that the caller holds the seat."""

    def one(self, db: Db, name: str) -> tuple[Seated, Log]:
        if not ((person := seated(db, name)) and person.logs):
            raise NotFoundError("No test has been started from this seat.")
        return person, person.logs[-1]

    def many(self, db: Db, names: Sequence[str]) -> Iterator[tuple[str, Seated, Log]]:
        rows = db.execute(_SEATED, {"seats": names}).all()
        slow = {row.Seat for row in rows if not (row.Session and is_quick(row.Session))}
        people = _seated(db, [row for row in rows if row.Seat not in slow])
        return ((person.seat.id, person, person.logs[-1]) for person in people)


def _seated(db: Db, rows: Sequence[Row[Seat, Subject, Assignment, Group, Session]]) -> Iterator[Seated]:
    logs = {log.session: log for log in read(db, [row.Session for row in rows if row.Session])}
    people: dict[Seat, Seated] = {}
    for seat, subject, assignment, group, session in rows:
        assigned = Assigned(assignment, group, instruments.load(db, assignment.instrument_id))
        person = people.setdefault(seat, Seated(assigned, seat, subject, []))
        if session:
            person.logs.append(logs[session])
    return iter(people.values())


def start(db: Db, person: Seated, number: int) -> None:
    """Begin attempt `number`, if it is the next and may be begun. So a double click begins one."""
    if number != len(person.logs) + 1 or person.obstacle or person.is_working:
        return
    seen = dict.fromkeys(response.item for log in reversed(person.logs) for response in log.responses)
    assignment, seat_id = person.assigned.assignment, person.seat.id
    terms = _terms(assignment)
    try:
        attempts.begin(db, person.assigned, person.seat, number, list(seen)[:MAX_ITEMS])
        db.flush()
    except IntegrityError:
        db.rollback()
        return
    # A pause, an end or a new key that came meanwhile has missed this attempt. A later one waits for this lock.
    db.refresh(assignment, with_for_update={"read": True})
    if _terms(assignment) != terms:
        db.rollback()
        if again := seated(db, seat_id):
            start(db, again, number)
        return
    for log in person.logs[-1:]:
        sessions.close_if_over(db, log)


def _terms(assignment: Assignment) -> tuple[object, ...]:
    return assignment.paused_at, assignment.closes_at, assignment.minutes, assignment.amendments


def _plain(code: str) -> str:
    """As it is stored, whatever the case, the spaces and the dashes."""
    return re.sub(r"[^A-Z0-9]", "", unicodedata.normalize("NFKC", code).upper())
