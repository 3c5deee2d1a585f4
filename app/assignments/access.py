"""Finding an assignment, for those who may see its group."""

from typing import NamedTuple

from sqlalchemy import Select, select, update

from app.accounts.actor import Actor
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import NotFoundError
from app.groups import access as groups
from app.groups.tables import Group
from app.instruments import service as instruments
from app.instruments.instrument import Instrument


class Assigned(NamedTuple):
    assignment: Assignment
    group: Group
    instrument: Instrument


def visible(actor: Actor) -> Select[Assignment]:
    return select(Assignment).join(Group).where(groups.visible(actor))


def find(db: Db, actor: Actor, assignment_id: str) -> Assigned:
    assignment = db.scalar(visible(actor).where(Assignment.id == assignment_id))
    if assignment is None:
        raise NotFoundError("There is no such assignment of yours.")
    return with_its_parts(db, assignment)


def hold(db: Db, assignment: Assignment) -> None:
    """Wait for whoever else is changing the assignment or starting an attempt at it, and read it afresh."""
    db.execute(update(Assignment).where(Assignment.id == assignment.id).values(title=Assignment.title))
    db.refresh(assignment)


def with_its_parts(db: Db, assignment: Assignment) -> Assigned:
    return Assigned(assignment, db.get_one(Group, assignment.group_id), instruments.load(db, assignment.instrument_id))
