"""What a person has under way. Each list is short, and leads to the whole."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Select, exists, select

from app.accounts.actor import Actor
from app.assignments import tallies
from app.assignments.tables import Sitting
from app.database import Db
from app.drafts.tables import Draft
from app.instruments.tables import Published
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.paging import Window
from app.sessions.tables import Session, Share

FEW = 6


class Begun(NamedTuple):
    session: Session
    title: str
    kind: str


class Work(NamedTuple):
    shared: Sequence[Begun]
    sessions: Sequence[Begun] = ()
    assignments: Sequence[tallies.Tally] = ()
    drafts: Sequence[Draft] = ()
    jobs: Sequence[Job] = ()


def work_of(db: Db, actor: Actor) -> Work:
    """Assignments are the open ones, or failing those the latest, whose reports are the next thing to read."""
    sessions = select(Session, Published.title, Published.kind).join(Published)
    shared = _latest(db, sessions.join(Share).where(Share.user_id == actor.user_id))
    if not actor.examines:
        return Work(shared)
    unfinished = Session.owner_id == actor.user_id, Session.status.in_(("waiting", "in_progress", "done"))
    alone = ~exists().where(Sitting.session_id == Session.id)
    drafts = select(Draft).where(Draft.workspace_id == actor.workspace_id, Draft.author_id == actor.user_id)
    running = select(Job).where(Job.owner_id == actor.user_id, Job.status.in_(jobs.OPEN))
    return Work(
        shared,
        _latest(db, sessions.where(*unfinished, alone)),
        tallies.listed(db, actor, Window(limit=FEW), closed=False)[0] or tallies.listed(db, actor, Window(limit=3))[0],
        db.scalars(drafts.order_by(Draft.changed_at.desc()).limit(FEW)).all(),
        db.scalars(running.order_by(Job.id.desc()).limit(FEW)).all(),
    )


def _latest(db: Db, query: Select[Session, str, str]) -> list[Begun]:
    return [*map(Begun._make, db.execute(query.order_by(Session.active_at.desc()).limit(FEW)))]
