"""What an assignment's finished attempts hold."""

from collections.abc import Sequence
from typing import Any, cast

from sqlalchemy import Select, select

from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.instruments.kinds.base import Item
from app.questions.schema import MultipleChoice
from app.sessions.digest import Digest
from app.sessions.tables import Session


def sessions_of(assignment: Assignment) -> Select[Session]:
    return select(Session).join(Sitting).join(Seat).where(Seat.assignment_id == assignment.id)


def columns_of(db: Db, assignment: Assignment, *columns: Any) -> Sequence[Any]:
    """Of every attempt, oldest first."""
    return db.execute(sessions_of(assignment).with_only_columns(*columns).order_by(Session.id)).all()


def finished(db: Db, assignment: Assignment) -> dict[str, Digest]:
    """By session, oldest first."""
    rows = columns_of(db, assignment, Session.id, Session.digest)
    return {session_id: cast(Digest, digest) for session_id, digest in rows if digest}


def answer_of(item: Item, written: str) -> list[str]:
    """From one of a digest's `answers`."""
    return [] if not written else written.split("\n") if isinstance(item.question, MultipleChoice) else [written]
