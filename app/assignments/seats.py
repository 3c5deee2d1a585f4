"""Giving each subject of a group a seat, with a link and a code of their own."""

import secrets
from collections.abc import Container

from sqlalchemy import select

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
    seated = dict(db.execute(select(Seat.subject_id, Seat.code).where(Seat.assignment_id == assignment.id)).all())
    codes, rows = set(seated.values()), []
    present = select(Subject.id).where(Subject.group_id == assignment.group_id, Subject.active).order_by(Subject.id)
    for subject_id in db.scalars(present):
        if subject_id not in seated:
            codes.add(code := new_code(codes))
            own = {"subject_id": subject_id, "secret": new_secret(), "code": code}
            rows.append(own | {"assignment_id": assignment.id})
    rows = [row | {"id": own} for row, own in zip(rows, sorted(new_id() for _ in rows), strict=True)]
    if rows:
        db.execute(upsert(db, Seat).on_conflict_do_nothing(index_elements=["assignment_id", "subject_id"]), rows)
