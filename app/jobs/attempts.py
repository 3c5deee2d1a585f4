"""One try at a job. Every write is conditional on still holding it, so a job ends once however many servers run."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, or_, select, update

from app.columns import now
from app.database import Database, Db
from app.errors import ConflictError
from app.jobs import service
from app.jobs.tables import Job

LEASE = timedelta(seconds=20)
_GONE = "The job was cancelled."


@dataclass(frozen=True)
class JobAttempt:
    job_id: str
    number: int
    lost: int = 0
    """How many earlier attempts went quiet."""

    @property
    def _held(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.number, Job.status == "running")

    def set(self, db: Db, **values: object) -> bool:
        """False if the job was cancelled or taken over meanwhile."""
        return db.scalar(update(Job).where(self._held).values(**values).returning(Job.id)) is not None

    def renew(self, db: Db) -> bool:
        return self.set(db, lease_until=now() + LEASE)

    def end(self, db: Db, status: str, **values: object) -> bool:
        return service.end(db, self._held, status, **values)

    def job(self, database: Database) -> tuple[Job, dict[str, Any], bytes]:
        """With its request and its attachment."""
        with database.transaction() as db:
            job = db.get_one(Job, self.job_id)
            if job.request is None or job.attachment is None:
                raise ConflictError(_GONE)
            return job, job.request, job.attachment

    def report(self, database: Database, share: float) -> None:
        """Raises if the job is no longer this attempt's, which ends the work."""
        with database.transaction() as db:
            if not self.set(db, progress=share):
                raise ConflictError(_GONE)

    def finish(self, db: Db, result: dict[str, Any], output: bytes | None = None) -> None:
        """Raises if the job is no longer this attempt's, so that nothing else in the transaction is kept."""
        if not self.end(db, "finished", progress=1, result=result, output=output):
            raise ConflictError(_GONE)


def claim(db: Db) -> JobAttempt | None:
    """The oldest job that is waiting, or whose server has gone quiet."""
    free = or_(Job.status == "queued", (Job.status == "running") & (Job.lease_until < now()))
    job_id = db.scalar(select(Job.id).where(free).order_by(Job.id).limit(1))
    if job_id is None:
        return None
    taken = {"status": "running", "attempt": Job.attempt + 1, "lease_until": now() + LEASE, "progress": 0}
    won = db.execute(
        update(Job).where(Job.id == job_id, free).values(taken).returning(Job.attempt, Job.restarts)
    ).first()
    return JobAttempt(job_id, won.attempt, won.attempt - 1 - won.restarts) if won else None
