"""Starting an attempt from a seat."""

from collections.abc import Sequence

from app.assignments.access import Assigned
from app.assignments.tables import Seat, Sitting
from app.database import Db
from app.groups.tables import Subject
from app.instruments.strategies import StrategyInForce
from app.sessions import service as sessions
from app.sessions.log import Log
from app.sessions.tables import Session


def begin(db: Db, assigned: Assigned, seat: Seat, number: int, seen: Sequence[str] = ()) -> Log:
    """The caller has checked that the seat may make this attempt. `seen` are the items of its earlier ones."""
    assignment, group, _ = assigned
    strategy = StrategyInForce.model_validate(assignment.strategy)
    constraints = strategy.constraints.model_copy(update={"seen": [*seen]})
    session = Session(
        workspace_id=group.workspace_id,
        instrument_id=assignment.instrument_id,
        owner_id=group.owner_id,
        subject=db.get_one(Subject, seat.subject_id).label,
        strategy=strategy.model_copy(update={"constraints": constraints}).model_dump(),
        shuffled=assignment.shuffles,
        amendments=assignment.amendments,
    )
    log = sessions.opened(db, session, None)
    db.add(Sitting(seat_id=seat.id, number=number, session_id=session.id))
    return log
