"""Jobs as their owners see them. A job is seen by its owner and by administrators, as it may hold people's results."""

from typing import Any

from sqlalchemy import ColumnElement, Select, func, select, update

from app.accounts.actor import Actor
from app.database import Db
from app.errors import NotFoundError, ThrottledError
from app.jobs.tables import Job
from app.outbox.tables import Event
from app.paging import Batch, Window, newest

OPEN = ("queued", "running")
MAX_OPEN = 20
SPENT = {"request": None, "attachment": None, "lease_until": None}
"""What a job that ends no longer needs."""


def submit(db: Db, actor: Actor, kind: str, title: str, request: dict[str, Any], attachment: bytes = b"") -> Job:
    actor.must_examine()
    waiting = select(func.count()).where(Job.workspace_id == actor.workspace_id, Job.status.in_(OPEN))
    if db.scalars(waiting).one() >= MAX_OPEN:
        raise ThrottledError(f"This workspace has {MAX_OPEN} jobs waiting. Let some finish, or cancel them.")
    job = Job(
        workspace_id=actor.workspace_id,
        owner_id=actor.user_id,
        owner_name=actor.name,
        kind=kind,
        title=title,
        request=request,
        attachment=attachment,
    )
    db.add(job)
    db.flush()
    return job


def find(db: Db, actor: Actor, job_id: str, kind: str | None = None) -> Job:
    job = db.scalar(_visible(actor).where(Job.id == job_id))
    if job is None or kind not in (None, job.kind):
        raise NotFoundError("There is no such job of yours.")
    return job


def listed(db: Db, actor: Actor, window: Window, but: str = "") -> Batch[Job]:
    """`but` is a kind to leave out."""
    return newest(db, Job, _visible(actor).where(Job.kind != but), window)


def cancel(db: Db, actor: Actor, job_id: str) -> Job:
    """A job that has ended stays as it is."""
    job = find(db, actor, job_id)
    end(db, (Job.id == job.id) & Job.status.in_(OPEN), "cancelled")
    db.refresh(job)
    return job


def end(db: Db, which: ColumnElement[bool], status: str, **values: object) -> bool:
    """False if the job no longer meets the condition."""
    ending = update(Job).where(which).values(status=status, **SPENT, **values)
    if job := db.execute(ending.returning(Job.id, Job.workspace_id, Job.kind)).first():
        data = {"job": job.id, "kind": job.kind, "status": status}
        db.add(Event(workspace_id=job.workspace_id, type="job.finished", data=data))
    return job is not None


def _visible(actor: Actor) -> Select[Job]:
    actor.must_examine()
    query = select(Job).where(Job.workspace_id == actor.workspace_id)
    return query if actor.administers else query.where(Job.owner_id == actor.user_id)
