"""A workspace's retention period, and the background pass that applies it.

Someone in a group goes as a whole, once nothing has happened to them for the period. To delete their older attempts
alone would give them those attempts again, and change their grade.
"""

import threading
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import Select, delete, exists, func, insert, select

from app.accounts import workspaces
from app.accounts.actor import Actor
from app.assignments.tables import Seat, Sitting
from app.audit import recording
from app.audit.routes import Meaning
from app.columns import now
from app.database import Database, Db, leave_no_trace
from app.errors import InvalidError
from app.groups.tables import Subject
from app.jobs.tables import Job
from app.logs import or_next_time
from app.privacy import deleting, finding, mentions
from app.privacy.tables import Retention
from app.sessions.tables import Session

FEWEST_DAYS, MOST_DAYS = 30, 36_500
AT_A_TIME = 25
_POLL_SECONDS, _REST_SECONDS = 600, 0.5


class Expiring(BaseModel):
    """What a period would delete now."""

    days: int
    before: datetime
    subjects: int = Field(description="People in groups.")
    sessions: int = Field(description="Their attempts, and sessions, cases and batches outside any group.")
    calibrations: int = Field(description="Each loses its table of people.")


def period(db: Db, actor: Actor) -> int | None:
    actor.must_administer()
    return _days(db, actor.workspace_id)


def preview(db: Db, actor: Actor, days: int) -> Expiring:
    actor.must_administer()
    if not FEWEST_DAYS <= days <= MOST_DAYS:
        raise InvalidError(f"Give from {FEWEST_DAYS} to {MOST_DAYS:,} days.", "days")
    before = now() - timedelta(days=days)
    subjects, sessions, jobs = _expired(actor.workspace_id, before)
    attempts = select(Sitting.session_id).join(Seat).where(Seat.subject_id.in_(subjects))

    def count(query: Select[str]) -> int:
        return db.scalars(select(func.count()).select_from(query.subquery())).one()

    in_all = count(sessions) + count(attempts)
    return Expiring(days=days, before=before, subjects=count(subjects), sessions=in_all, calibrations=count(jobs))


def set_period(db: Db, actor: Actor, days: int | None, sessions: int = 0) -> None:
    """None keeps everything. `sessions` is the most that the administrator expects it to delete now."""
    actor.must_administer()
    if days is not None and (due := preview(db, actor, days).sessions) > sessions:
        raise InvalidError(f"Nothing was changed: the sessions that this would delete come to {due:,}. Preview it.")
    workspaces.lock(db, actor.workspace_id)
    db.execute(delete(Retention).where(Retention.workspace_id == actor.workspace_id))
    if days is not None:
        db.execute(insert(Retention).values(workspace_id=actor.workspace_id, days=days))


def keep_applying(database: Database, stopping: threading.Event) -> None:
    is_busy = True
    while not stopping.wait(_REST_SECONDS if is_busy else _POLL_SECONDS):
        is_busy = False
        with or_next_time("The retention period is held up"):
            is_busy = apply_once(database)


def apply_once(database: Database) -> bool:
    """One small batch of each workspace, in a transaction of its own. False if there was nothing to delete."""
    with database.transaction() as db:
        workspace_ids = db.scalars(select(Retention.workspace_id)).all()
    batches = 0
    for workspace_id in workspace_ids:
        with database.transaction() as db:
            batches += _delete_some(db, workspace_id)
    return batches > 0


def _delete_some(db: Db, workspace_id: str) -> bool:
    """The search takes no lock. What it found is checked again under one, as another server may have come first."""
    if not (found := _due(db, workspace_id)):
        return False
    workspaces.lock(db, workspace_id)
    if ids := _due(db, workspace_id, found):
        for job in db.scalars(select(Job).where(Job.id.in_(ids))).all():
            mentions.empty(job)
        deleting.remove(db, workspace_id, ids)
        agent = recording.Agent(workspace_id, None, "retention")
        recording.record(db, agent, Meaning("erased", "retention period", "subject"))
        leave_no_trace(db)
    return True


def _due(db: Db, workspace_id: str, among: list[str] | None = None) -> list[str]:
    if (days := _days(db, workspace_id)) is None:
        return []
    queries = _expired(workspace_id, now() - timedelta(days=days))
    narrowed = (query.where(query.selected_columns[0].in_(among)) if among else query for query in queries)
    return [own for query in narrowed for own in db.scalars(query.limit(AT_A_TIME))]


def _days(db: Db, workspace_id: str) -> int | None:
    return db.scalar(select(Retention.days).where(Retention.workspace_id == workspace_id))


def _expired(workspace_id: str, before: datetime) -> tuple[Select[str], Select[str], Select[str]]:
    """The ids of subjects, of sessions outside any group, and of calibrations."""
    theirs = Seat.subject_id == Subject.id
    seated = exists().where(theirs, Seat.created_at >= before).correlate(Subject)
    sat = theirs, Sitting.seat_id == Seat.id, Session.id == Sitting.session_id
    active = exists().where(*sat, Session.active_at >= before).correlate(Subject)
    return (
        select(Subject.id).where(finding.in_a_group_of(workspace_id), Subject.created_at < before, ~seated, ~active),
        select(Session.id).where(finding.on_its_own_in(workspace_id), Session.active_at < before),
        select(Job.id).where(mentions.older_than(workspace_id, before)),
    )
