"""Finding what is held about somebody.

There is no table of people. A record is either one person in one group, with all their attempts, or one session that
was given outside any group. Only an administrator can tell which records are the same person's.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, exists, select

from app.accounts.actor import Actor
from app.assignments.tables import Seat, Sitting
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.groups.browsing import bare
from app.groups.service import folded
from app.groups.tables import Group, Subject, label_of
from app.instruments.tables import Published
from app.sessions.tables import Session

MAX_RECORDS = 200


class Found(BaseModel):
    id: str
    kind: Literal["subject", "session"] = Field(description="A person in a group, or a session outside any.")
    name: str | None
    external_id: str | None = Field(description="Your own id for them, or that of their learning platform.")
    place: str = Field(description="The group, or the session's instrument.")
    created_at: datetime
    sessions: list[str]

    @property
    def label(self) -> str:
        return label_of(self.name, self.external_id) or "No name"


def search(db: Db, actor: Actor, text: str) -> list[Found]:
    """Those with this id or with all these words in their name, and any others who have one of their ids."""
    actor.must_administer()
    text, words = text.strip(), _words(text)
    if not text:
        raise InvalidError("Give a name or an id.", "text")
    subjects = select(Subject.id, Subject.name, Subject.external_id).where(in_a_group_of(actor.workspace_id))
    sessions = select(Session.id, Session.subject, Session.external_id).where(on_its_own_in(actor.workspace_id))
    everyone = [*db.execute(subjects), *db.execute(sessions.join(Published).where(Published.kind != "pooling"))]
    matches = {
        own: external_id
        for own, name, external_id in everyone
        if text in (own, external_id, name) or (words and name and words <= _words(name))
    }
    known_by = {*filter(None, matches.values())}
    ids = {*matches, *(own for own, name, external_id in everyone if (external_id or name) in known_by)}
    if len(ids) > MAX_RECORDS:
        raise InvalidError(f"More than {MAX_RECORDS} records match. Give the whole name, or the id.", "text")
    return described(db, actor.workspace_id, ids)


def chosen(db: Db, actor: Actor, ids: Collection[str]) -> list[Found]:
    actor.must_administer()
    if not 1 <= len(ids) <= MAX_RECORDS:
        raise InvalidError(f"Choose from 1 to {MAX_RECORDS} records.")
    records = described(db, actor.workspace_id, ids)
    if len(records) < len(set(ids)):
        raise NotFoundError("There is no such record. It may have been erased already. Search again.")
    return records


def surely_one_person(records: Sequence[Found]) -> bool:
    """Two people may share a name, and two classes may each have a number 1. Only both together count."""
    known_as = {(folded(one.name), one.external_id) for one in records}
    name, external_id = min(known_as, key=str)
    return len(records) == 1 or (len(known_as) == 1 and bool(name and external_id))


def described(db: Db, workspace_id: str, ids: Collection[str]) -> list[Found]:
    attempts = defaultdict(list)
    sat = select(Seat.subject_id, Sitting.session_id).join(Sitting).where(Seat.subject_id.in_(ids))
    for subject_id, session_id in db.execute(sat.order_by(Sitting.session_id)):
        attempts[subject_id].append(session_id)
    subjects = select(Subject.id, Subject.name, Subject.external_id, Group.name, Subject.created_at).join(Group)
    sessions = select(Session.id, Session.subject, Session.external_id, Published.title, Session.created_at)
    in_groups = db.execute(subjects.where(Subject.id.in_(ids), Group.workspace_id == workspace_id)).all()
    alone = db.execute(sessions.join(Published).where(Session.id.in_(ids), on_its_own_in(workspace_id))).all()
    parts = "id", "name", "external_id", "place", "created_at", "kind", "sessions"
    rows = [
        *((*row, "subject", attempts[row[0]]) for row in in_groups),
        *((*row, "session", [row[0]]) for row in alone),
    ]
    return [Found.model_validate(dict(zip(parts, row, strict=True))) for row in sorted(rows, key=lambda row: row[0])]


def in_a_group_of(workspace_id: str) -> ColumnElement[bool]:
    return Subject.group_id.in_(select(Group.id).where(Group.workspace_id == workspace_id))


def on_its_own_in(workspace_id: str) -> ColumnElement[bool]:
    return (Session.workspace_id == workspace_id) & ~exists().where(Sitting.session_id == Session.id)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", bare(text)))
