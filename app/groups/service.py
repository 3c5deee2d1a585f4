"""Making a group, and bringing its subjects into line with a list of people."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator
from sqlalchemy import insert, select, update

from app.accounts import names
from app.accounts.actor import Actor
from app.columns import new_id
from app.database import Db
from app.errors import InvalidError
from app.files.roster import MAX_EXTRA_PERCENT
from app.groups.tables import Group, Subject
from app.instruments.fields import Line, Part

MAX_SUBJECTS = 10_000

ExtraPercent = Annotated[
    int, Field(ge=0, le=MAX_EXTRA_PERCENT, description="Extra time in every assignment with a time limit.")
]


class Person(Part):
    name: Line | None = None
    external_id: Line | None = Field(default=None, description="An id of your own. Alone, it is a pseudonym.")
    extra_percent: ExtraPercent | None = None

    @model_validator(mode="after")
    def _is_someone(self) -> Self:
        if not (self.name or self.external_id):
            raise ValueError("Give a name, an id or both")
        return self


class Enrolment(BaseModel):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    renamed: list[str] = Field(default=[], description="Those of the updated whose id came with another name.")
    returned: list[str] = Field(default=[], description="Those of the updated who had been marked as left.")
    unlisted: list[str] = Field(default=[], description="In the group but not in the list. They stay.")


def create(db: Db, actor: Actor, name: str, people: Sequence[Person] = (), *, simulated: bool = False) -> Group:
    actor.must_examine()
    people = _once_each(people)
    group = Group(workspace_id=actor.workspace_id, owner_id=actor.user_id, name=names.name(name), simulated=simulated)
    db.add(group)
    db.flush()
    enrol(db, group, people)
    return group


def enrol(db: Db, group: Group, people: Sequence[Person]) -> Enrolment:
    """Add those who are new, in the order given, and update the others. Nobody is removed."""
    people = _once_each(people)
    hold(db, group)
    subjects = db.scalars(select(Subject).where(Subject.group_id == group.id).order_by(Subject.id)).all()
    matches = _matched(people, subjects)
    new = [person for person, subject in zip(people, matches, strict=True) if subject is None]
    _must_fit(len(subjects) + len(new))
    listed = set(matches)
    done = Enrolment(added=len(new), unlisted=[one.label for one in subjects if one.active and one not in listed])
    for person, subject in zip(people, matches, strict=True):
        if subject is not None:
            changes = {part: value for part, value in _given(person).items() if getattr(subject, part) != value}
            if _unpadded(person.external_id) == _unpadded(subject.external_id):
                changes.pop("external_id", None)
            if subject.name and person.name and folded(subject.name) != folded(person.name):
                done.renamed.append(f"{subject.name} to {person.name}")
            done.updated += bool(changes)
            done.unchanged += not changes
            done.returned += [subject.label] * (not subject.active)
            for part, value in changes.items():
                setattr(subject, part, value)
    if new:
        blank = {"group_id": group.id, "name": None, "external_id": None, "extra_percent": 0}
        ids = sorted(new_id() for _ in new)
        rows = [blank | _given(person) | {"id": own} for own, person in zip(ids, new, strict=True)]
        db.execute(insert(Subject).execution_options(render_nulls=True), rows)
    return done


def hold(db: Db, group: Group) -> None:
    """Of two changes at once to a group's subjects or seats, the second waits here and then sees the first."""
    db.execute(update(Group).where(Group.id == group.id).values(name=Group.name))


def folded(text: str | None) -> str:
    """The form in which names are compared."""
    return " ".join(unicodedata.normalize("NFKC", text or "").casefold().split())


def _given(person: Person) -> dict[str, object]:
    return {part: value for part, value in person if value not in (None, "")} | {"active": True}


def _must_fit(size: int) -> None:
    if size > MAX_SUBJECTS:
        raise InvalidError(f"A group holds at most {MAX_SUBJECTS:,} people, and this would have {size:,}. Split it.")


def _once_each(people: Sequence[Person]) -> list[Person]:
    """An id that is listed again with the same name is one person. A name alone that is listed again is two."""
    kept: dict[str | int, Person] = {}
    for place, person in enumerate(people):
        first = kept.setdefault(person.external_id or place, person)
        if folded(first.name) != folded(person.name):
            both = " and ".join(one.name or "someone with no name" for one in (first, person))
            raise InvalidError(f"The id {person.external_id} is given to both {both}. Give each their own.")
    _must_fit(len(kept))
    return [*kept.values()]


def _matched(people: Sequence[Person], subjects: Sequence[Subject]) -> list[Subject | None]:
    """By id; failing that by name, namesakes in their order, unless their ids differ by more than leading zeros."""
    by_id = {subject.external_id: subject for subject in subjects if subject.external_id}
    matches = [by_id.get(person.external_id or "") for person in people]
    taken, alike = set(matches), defaultdict(list)
    for subject in sorted(subjects, key=lambda subject: not subject.active):
        if subject not in taken:
            alike[folded(subject.name), _unpadded(subject.external_id)].append(subject)
            if subject.external_id:
                alike[folded(subject.name), "any"].append(subject)
    for place, person in enumerate(people):
        name, own = folded(person.name), _unpadded(person.external_id)
        for candidates in (alike[name, own], alike[name, None if own else "any"]):
            while candidates and matches[place] is None:
                if (candidate := candidates.pop(0)) not in taken:
                    matches[place] = candidate
                    taken.add(candidate)
    return matches


def _unpadded(external_id: str | None) -> str | None:
    """A spreadsheet turns 0042 into 42."""
    return f"0{external_id.lstrip('0')}" if external_id else None
