"""Bringing every attempt into line with an assignment's amendments: at once for a class, and otherwise as a job.

An attempt is behind while its amendments differ from the assignment's. So the work can stop anywhere and be taken
up again, and an attempt that a student adds to meanwhile is simply done once more.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from app.accounts.actor import Actor, Role
from app.assignments import access
from app.assignments.access import Assigned
from app.assignments.tables import Assignment
from app.database import Database, Db
from app.errors import ConflictError
from app.items import amendments, evidence
from app.items.amendments import Change
from app.jobs import service as jobs
from app.jobs.attempts import JobAttempt
from app.jobs.tables import Job
from app.sessions import service as sessions
from app.sessions.keys import Amendments
from app.sessions.log import Log, read
from app.sessions.storing import store_all
from app.sessions.tables import Session

AT_ONCE = 40
"""So many attempts are done in the request itself, or in one transaction of a job."""


class _Step(NamedTuple):
    before: Log
    after: Log


def amend(db: Db, actor: Actor, assigned: Assigned, item: str, change: Change) -> Job | None:
    """Returns the job that will finish the work, if one is needed."""
    return _apply(db, actor, assigned.assignment, amendments.after(assigned, item, change))


def resume(db: Db, actor: Actor, assigned: Assigned) -> Job | None:
    """For attempts that a cancelled or failed job left behind."""
    return _apply(db, actor, assigned.assignment, assigned.assignment.amendments or {})


def behind(db: Db, assignment: Assignment, wanted: Amendments) -> list[str]:
    """The open ones first."""
    rows = evidence.columns_of(db, assignment, Session.status == "closed", Session.id, Session.amendments)
    return [session_id for _, session_id in sorted((closed, one) for closed, one, own in rows if (own or {}) != wanted)]


def job_of(db: Db, actor: Actor, assignment: Assignment) -> Job | None:
    """The one at work on this assignment."""
    waiting = Job.kind == "rescoring", Job.workspace_id == actor.workspace_id, Job.status.in_(jobs.OPEN)
    return db.scalar(select(Job).where(*waiting, Job.request["assignment"].as_string() == assignment.id).limit(1))


def _apply(db: Db, actor: Actor, assignment: Assignment, wanted: Amendments) -> Job | None:
    due = behind(db, assignment, wanted)
    steps = _worked_out(db, actor, due, wanted) if len(due) <= AT_ONCE else []
    before = assignment.amendments
    access.hold(db, assignment)
    if assignment.amendments != before:
        raise ConflictError("Someone has just changed the scoring of this assignment. Look at it again first.")
    assignment.amendments = wanted or None
    _store(db, steps)
    if not behind(db, assignment, wanted):
        return None
    return jobs.submit(db, replace(actor, scope=None), "rescoring", assignment.title, {"assignment": assignment.id})


def run(database: Database, attempt: JobAttempt) -> None:
    job, request, _ = attempt.job(database)
    actor = Actor(job.workspace_id, job.owner_id, job.owner_name, Role.EXAMINER)
    while True:
        with database.transaction() as db:
            assignment = db.get(Assignment, request["assignment"])
            if assignment is None:
                raise ConflictError("The assignment has been deleted.")
            due = behind(db, assignment, assignment.amendments or {})
            if not due:
                return attempt.finish(db, request)
        for start in range(0, len(due), AT_ONCE):
            with database.transaction() as db:
                assignment = db.get_one(Assignment, request["assignment"])
                steps = _worked_out(db, actor, due[start : start + AT_ONCE], assignment.amendments or {})
                access.hold(db, assignment)  # A pause also changes many attempts, and the two could deadlock.
                _store(db, steps)
            attempt.report(database, min(1, (start + AT_ONCE) / len(due)))


def _worked_out(db: Db, actor: Actor, session_ids: Sequence[str], wanted: Amendments) -> list[_Step]:
    """All the inference, before any lock is taken."""
    logs = read(db, db.scalars(select(Session).where(Session.id.in_(session_ids)).order_by(Session.id)).all())
    return [_Step(log, sessions.under(log, wanted, actor)) for log in logs if (log.session.amendments or {}) != wanted]


def _store(db: Db, steps: Sequence[_Step]) -> None:
    """An attempt that has moved on since it was read stays behind."""
    for step in steps:
        store_all(db, [step])
