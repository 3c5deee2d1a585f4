"""Giving each subject of a group a seat, with a link and a code of their own."""

import secrets
from collections.abc import Container

from sqlalchemy import exists, select

from app.assignments.tables import Assignment, Seat
from app.columns import new_id
from app.database import Db, upsert
from app.groups.tables import Subject
from app.sessions.access import new_secret

ALPHABET = "ACDEFHJKMNPRTUVWXY34679"
"""No two of these look alike, in print or by hand."""
CODE_LENGTH = 6


def new_code(taken: Container[str] = ()) -> str:
    while (code := "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))) in taken:
        pass
    return code


def seat_everyone(db: Db, assignment: Assignment) -> None:
    """Call this when an assignment is made, and when its group has grown."""
    own = Seat.assignment_id == assignment.id
    present = select(Subject.id).where(Subject.group_id == assignment.group_id, Subject.active).order_by(Subject.id)
    unseated = db.scalars(present.where(~exists().where(own, Seat.subject_id == Subject.id))).all()
    if not unseated:
        return
    codes, rows = set(db.scalars(select(Seat.code).where(own))), []
    for seat_id, subject_id in zip(sorted(new_id() for _ in unseated), unseated, strict=True):
        codes.add(code := new_code(codes))
        way_in = {"secret": new_secret(), "code": code}
        rows.append({"id": seat_id, "assignment_id": assignment.id, "subject_id": subject_id} | way_in)
    db.execute(upsert(db, Seat).on_conflict_do_nothing(index_elements=["assignment_id", "subject_id"]), rows)
