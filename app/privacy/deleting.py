"""Deleting records with all that hangs on them, for an erasure and for the retention period alike."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, select

from app.assignments.tables import Seat, Sitting
from app.audit import service as audit
from app.columns import Base
from app.database import Db
from app.groups.tables import Subject
from app.lms.grades import lane_of
from app.lms.tables import Grade, Pass
from app.outbox.tables import Delivery, Event
from app.sessions.tables import Entry, Session, Share


def remove(db: Db, workspace_id: str, ids: Sequence[str]) -> None:
    """Rows are locked before their children go, so that an answer or an attempt cannot slip in between."""
    subjects = db.scalars(select(Subject.id).where(Subject.id.in_(ids)).with_for_update()).all()
    seats = db.scalars(select(Seat.id).where(Seat.subject_id.in_(subjects)).with_for_update()).all()
    attempts = db.scalars(select(Sitting.session_id).where(Sitting.seat_id.in_(seats))).all()
    theirs = select(Session.id).where(Session.id.in_([*ids, *attempts])).order_by(Session.id)
    sessions = db.scalars(theirs.with_for_update()).all()
    told_of = Delivery.payload[("data", "session")].as_string().in_(sessions)
    doomed: list[tuple[type[Base], ColumnElement[bool]]] = [
        (Event, Event.data["session"].as_string().in_(sessions)),
        (Delivery, (Delivery.workspace_id == workspace_id) & told_of),
        (Delivery, Delivery.lane.in_([lane_of("grade", seat) for seat in seats])),
        (Pass, Pass.details["seat"].as_string().in_(seats)),
        (Grade, Grade.seat_id.in_(seats)),
        (Sitting, Sitting.seat_id.in_(seats)),
        (Share, Share.session_id.in_(sessions)),
        (Entry, Entry.session_id.in_(sessions)),
        (Session, Session.id.in_(sessions)),
        (Seat, Seat.id.in_(seats)),
        (Subject, Subject.id.in_(subjects)),
    ]
    for table, which in doomed:
        db.execute(delete(table).where(which), execution_options={"synchronize_session": False})
    audit.forget(db, [*subjects, *seats, *sessions])
