"""Starting an attempt from a seat."""

from collections.abc import Sequence

from app.assignments import timing
from app.assignments.access import Assigned
from app.assignments.tables import Seat, Sitting
from app.columns import now
from app.database import Db
from app.groups.tables import Subject
from app.instruments.strategies import StrategyInForce
from app.sessions import service as sessions
from app.sessions.log import Log
from app.sessions.tables import Session


def begin(db: Db, assigned: Assigned, seat: Seat, number: int, seen: Sequence[str] = ()) -> Log:
    """The caller has checked that the seat may make this attempt. `seen` are the items of its earlier ones."""
    subject, session = db.get_one(Subject, seat.subject_id), session_for(assigned, seen)
    extra = timing.extra_time(assigned.assignment, subject.extra_percent, seat.extra_minutes)
    session.subject, session.external_id, session.created_at = subject.label, subject.external_id, now()
    session.deadline = timing.deadline_of(assigned.assignment, session.created_at, extra)
    log = sessions.opened(db, session, None)
    db.add(Sitting(seat_id=seat.id, number=number, session_id=session.id))
    return log


def session_for(assigned: Assigned, seen: Sequence[str] = ()) -> Session:
    assignment, group, _ = assigned
    strategy = StrategyInForce.model_validate(assignment.strategy)
    constraints = strategy.constraints.model_copy(update={"seen": [*seen]})
    return Session(
        workspace_id=group.workspace_id,
        instrument_id=assignment.instrument_id,
        owner_id=group.owner_id,
        strategy=strategy.model_copy(update={"constraints": constraints}).model_dump(),
        shuffled=assignment.shuffles,
        amendments=assignment.amendments,
    )
