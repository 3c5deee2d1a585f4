"""Changes to a group and its subjects, carried through to their seats and attempts."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field, TypeAdapter
from sqlalchemy import delete, func, select, update

from app.accounts import names
from app.accounts.actor import Actor
from app.assignments import seats, timing
from app.assignments.tables import Assignment, Seat, Sitting
from app.database import Db
from app.errors import ConflictError, InvalidError, NotFoundError
from app.groups import access
from app.groups import service as groups
from app.groups.service import Enrolment, ExtraPercent, Person
from app.groups.tables import Group, Subject
from app.instruments.documents import validated
from app.instruments.fields import Line, Part
from app.sessions.tables import Session

_PERSON = TypeAdapter(Person)


class Member(NamedTuple):
    id: str
    name: str | None
    external_id: str | None
    active: bool
    extra_percent: int


class SubjectChanges(Part):
    """What is left out stays."""

    name: Line | None = None
    external_id: Line | None = None
    extra_percent: ExtraPercent = 0
    active: bool = Field(default=True, description="False for someone who has left. Their results stay.")


def members(db: Db, group: Group) -> list[Member]:
    columns = Subject.id, Subject.name, Subject.external_id, Subject.active, Subject.extra_percent
    return [*map(Member._make, db.execute(select(*columns).where(Subject.group_id == group.id).order_by(Subject.id)))]


def change(db: Db, actor: Actor, group_id: str, *, name: str | None = None, archived: bool | None = None) -> Group:
    group = access.find(db, actor, group_id)
    if name is not None:
        group.name = names.name(name)
    if archived is not None:
        group.archived = archived
    return group


def enrol(db: Db, actor: Actor, group_id: str, people: Sequence[Person]) -> Enrolment:
    group = access.find(db, actor, group_id)
    done = groups.enrol(db, group, people)
    if done.added or done.returned:
        _seat(db, group)
    if done.updated:
        _follow(db, group)
    return done


def find_subject(db: Db, actor: Actor, group_id: str, subject_id: str) -> Subject:
    group, subject = access.find(db, actor, group_id), db.get(Subject, subject_id)
    if subject is None or subject.group_id != group.id:
        raise NotFoundError("There is no such student in this class.")
    return subject


def change_subject(db: Db, actor: Actor, group_id: str, subject_id: str, changes: SubjectChanges) -> Subject:
    subject, wanted = find_subject(db, actor, group_id, subject_id), changes.model_dump(exclude_unset=True)
    known_as = {part: wanted.get(part, getattr(subject, part)) or None for part in ("name", "external_id")}
    person = validated(_PERSON, known_as)
    groups.hold(db, group := db.get_one(Group, group_id))
    others = select(Subject).where(Subject.group_id == group_id, Subject.id != subject_id)
    if person.external_id and (other := db.scalar(others.where(Subject.external_id == person.external_id))):
        raise InvalidError(f"That id is taken by {other.label}.", "external_id")
    returns = wanted.get("active") and not subject.active
    for part, value in (wanted | known_as).items():
        setattr(subject, part, value)
    if returns:
        _seat(db, group)
    _follow(db, group, subject)
    return subject


def has_attempts(db: Db, whose: Group | Subject) -> bool:
    theirs = Subject.group_id == whose.id if isinstance(whose, Group) else Subject.id == whose.id
    return bool(db.scalar(select(Sitting.number).join(Seat).join(Subject).where(theirs).limit(1)))


def remove_subject(db: Db, actor: Actor, group_id: str, subject_id: str) -> None:
    subject = find_subject(db, actor, group_id, subject_id)
    if has_attempts(db, subject):
        raise ConflictError(f"{subject.label} has taken a test, so is kept. Mark them as left instead.")
    db.execute(delete(Seat).where(Seat.subject_id == subject.id))
    db.execute(delete(Subject).where(Subject.id == subject.id))


def remove(db: Db, actor: Actor, group_id: str) -> None:
    """With its subjects and assignments."""
    group = access.find(db, actor, group_id)
    if has_attempts(db, group):
        raise ConflictError(f"Students of {group.name} have taken tests, so it is kept. Archive it instead.")
    db.execute(delete(Seat).where(Seat.subject_id.in_(select(Subject.id).where(Subject.group_id == group.id))))
    db.execute(delete(Assignment).where(Assignment.group_id == group.id))
    db.execute(delete(Subject).where(Subject.group_id == group.id))
    db.execute(delete(Group).where(Group.id == group.id))


def _seat(db: Db, group: Group) -> None:
    db.flush()
    for assignment in db.scalars(select(Assignment).where(Assignment.group_id == group.id)).all():
        seats.seat_everyone(db, assignment)


def _follow(db: Db, group: Group, only: Subject | None = None) -> None:
    """Open attempts get their subject's present extra time, and all attempts their present name and id."""
    db.flush()
    who = Subject.id == only.id if only else Subject.group_id == group.id
    theirs = who, Seat.subject_id == Subject.id, Sitting.seat_id == Seat.id, Session.id == Sitting.session_id
    under_way = select(Seat.assignment_id).where(*theirs, Session.status != "closed")
    for assignment in db.scalars(select(Assignment).where(Assignment.id.in_(under_way))).all():
        timing.retime(db, assignment)
    label = func.coalesce(Subject.name, Subject.external_id)
    stale = (Session.subject != label) | Session.external_id.is_distinct_from(Subject.external_id)
    renaming = update(Session).where(*theirs, stale).values(subject=label, external_id=Subject.external_id)
    db.execute(renaming, execution_options={"synchronize_session": False})
