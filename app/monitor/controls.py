"""Pausing, extending, ending and reopening, for everyone or for one seat. Each says how many attempts it changed.

They move deadlines and close nothing: the sweep does that, after the grace.
"""

from datetime import timedelta
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Select, exists, func, select, update
from sqlalchemy.orm import InstrumentedAttribute, aliased

from app.accounts.actor import Actor
from app.assignments import access, timing
from app.assignments.tables import Assignment, Seat, Sitting
from app.audit import recording
from app.columns import now
from app.database import Db
from app.errors import InvalidError
from app.instruments.fields import Name, Part
from app.monitor import board
from app.sessions import reopening
from app.sessions.tables import Session

Action = Literal["pause", "resume", "extend", "end", "reopen"]


class Order(Part):
    seat: Name | None = Field(default=None, description="Everyone, if left out.")
    minutes: int = Field(default=10, ge=1, le=1440, description="To add, or to allow from now on reopening.")


def carry_out(db: Db, actor: Actor, assignment_id: str, action: Action, order: Order) -> int:
    assignment = access.find(db, actor, assignment_id).assignment
    if order.seat:
        board.row_of(db, assignment, order.seat)
    recording.in_detail(db, action, order.seat)
    access.hold(db, assignment)  # So a double click on Resume gives the time back once.
    if action == "reopen":
        changed = _reopen(db, actor, assignment, order)
    else:
        changed = {"pause": _pause, "resume": _resume, "extend": _extend, "end": _end}[action](db, assignment, order)
    timing.retime(db, assignment, order.seat)
    return changed


def stopped_early(assignment: Assignment, seat_id: str | None) -> Select[str]:
    """What can be reopened: each seat's latest attempt, if it was stopped before it was done."""
    later, over = aliased(Sitting), Session.deadline <= func.coalesce(Session.paused_at, now())
    stopped = Session.digest["reason"].as_string().in_(["cut_short", "out_of_time"]) | over
    is_latest = ~exists().where(later.seat_id == Sitting.seat_id, later.number > Sitting.number)
    query = select(Session.id).join(Sitting).join(Seat).where(Seat.assignment_id == assignment.id, stopped, is_latest)
    return query.where(Seat.id == seat_id) if seat_id else query


def _pause(db: Db, assignment: Assignment, order: Order) -> int:
    moment = now()
    if not order.seat:
        assignment.paused_at = assignment.paused_at or moment
    running = Session.paused_at.is_(None), Session.deadline.is_(None) | (Session.deadline > moment)
    return _set(db, Session.id, _open(assignment, order, *running), paused_at=moment)


def _resume(db: Db, assignment: Assignment, order: Order) -> int:
    moment = now()
    if not order.seat:
        assignment.paused_at = None
    paused = _open(assignment, order, Session.paused_at.is_not(None))
    lost = paused.add_columns(Sitting.seat_id, Sitting.number, Sitting.added_seconds, Session.paused_at)
    changes = [
        {"seat_id": seat_id, "number": number, "added_seconds": added + round((moment - since).total_seconds())}
        for _, seat_id, number, added, since in db.execute(lost).all()
    ]
    if changes:
        db.execute(update(Sitting), changes)
    return _set(db, Session.id, paused, paused_at=None, active_at=moment)


def _extend(db: Db, assignment: Assignment, order: Order) -> int:
    timed = _open(assignment, order, Session.deadline.is_not(None))
    return _set(db, Sitting.session_id, timed, added_seconds=Sitting.added_seconds + 60 * order.minutes)


def _end(db: Db, assignment: Assignment, order: Order) -> int:
    moment = now()
    if not order.seat:
        assignment.paused_at, assignment.closes_at = None, min(assignment.closes_at or moment, moment)
        if assignment.opens_at and assignment.opens_at >= moment:
            assignment.opens_at = None
    with_time = Session.deadline.is_(None) | (Session.deadline > moment) | Session.paused_at.is_not(None)
    going = _open(assignment, order, with_time)
    _set(db, Sitting.session_id, going, ends_at=moment, added_seconds=0)
    return _set(db, Session.id, going, paused_at=None)


def _reopen(db: Db, actor: Actor, assignment: Assignment, order: Order) -> int:
    moment = now()
    ends_at = moment + timedelta(minutes=order.minutes)
    if not order.seat and assignment.closes_at and assignment.closes_at <= moment:
        assignment.closes_at = ends_at
    # The lock keeps the sweep from closing one between here and its new deadline.
    found = db.scalars(stopped_early(assignment, order.seat).order_by(Session.id).with_for_update(of=Session)).all()
    if order.seat and not found:
        raise InvalidError("Only an attempt that was stopped early can be reopened. Allow another attempt instead.")
    reopening.reopen(db, actor, found)
    going_on = _open(assignment, order, Session.id.in_(found))
    return _set(db, Sitting.session_id, going_on, ends_at=ends_at, added_seconds=0)


def _open(assignment: Assignment, order: Order, *conditions: ColumnElement[bool]) -> Select[str]:
    return select(Session.id).where(*timing.open_attempts(assignment, order.seat), *conditions).correlate(None)


def _set(db: Db, key: InstrumentedAttribute[str], ids: Select[str], **values: object) -> int:
    """Change the sessions, or the sittings, whose `key` is among these session ids."""
    change = update(key.class_).where(key.in_(ids)).values(values).returning(key)
    return len(db.scalars(change, execution_options={"synchronize_session": False}).all())
