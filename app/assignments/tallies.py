"""Lists of assignments, each with how far its class has got."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import case, func, or_, select

from app.accounts.actor import Actor
from app.assignments import access
from app.assignments.tables import Assignment, Seat, Sitting
from app.columns import now
from app.database import Db
from app.groups.tables import Group, Subject
from app.paging import Window, newest
from app.sessions.tables import Session

State = Literal["scheduled", "open", "paused", "closed"]


class Tally(NamedTuple):
    """Of the `seats` of those who have not left, `done` have finished an attempt, and `working` are on their first."""

    assignment: Assignment
    group: Group
    seats: int
    done: int
    working: int

    @property
    def state(self) -> State:
        assignment, time = self.assignment, now()
        if assignment.paused_at:
            return "paused"
        if assignment.closes_at and assignment.closes_at <= time:
            return "closed"
        return "scheduled" if assignment.opens_at and time < assignment.opens_at else "open"


def listed(
    db: Db, actor: Actor, window: Window, *, group_id: str | None = None, closed: bool = True
) -> tuple[list[Tally], str | None]:
    """A page of tallies, and the cursor of the next. Those of an archived group come only if it is named."""
    query = access.visible(actor).where(Assignment.group_id == group_id if group_id else ~Group.archived)
    if not closed:
        query = query.where(or_(Assignment.closes_at.is_(None), Assignment.closes_at > now()))
    batch = newest(db, Assignment, query, window)
    return of(db, batch.rows), batch.next_cursor


def of(db: Db, assignments: Sequence[Assignment]) -> list[Tally]:
    ids = [assignment.id for assignment in assignments]
    groups = db.scalars(select(Group).where(Group.id.in_({assignment.group_id for assignment in assignments})))
    group_of = {group.id: group for group in groups}
    finished = case((Session.status == "closed", Seat.id))
    query = (
        select(
            Seat.assignment_id,
            func.count(),
            func.count(finished),
            func.count(Sitting.number),
        )
        .join(Subject)
        .outerjoin(Sitting, (Sitting.seat_id == Seat.id) & (Sitting.number == 1))
        .outerjoin(Session)
        .where(Seat.assignment_id.in_(ids), Subject.active)
        .group_by(Seat.assignment_id)
    )
    counts = {own: (seats, done, begun - done) for own, seats, done, begun in db.execute(query)}
    return [Tally(one, group_of[one.group_id], *counts.get(one.id, (0, 0, 0))) for one in assignments]
