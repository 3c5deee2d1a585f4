"""What every kind of job has over REST: a status, a place in the list, and a way to cancel it."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.jobs import service
from app.jobs.tables import Job
from app.web.context import Paging, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Jobs")


Status = Literal["queued", "running", "finished", "failed", "cancelled"]


class JobSummary(BaseModel):
    id: str
    kind: str
    title: str
    status: Status
    progress: float
    error: str | None
    path: str = Field(description="Where its result is, both as a page and below /api/v1.")
    created_at: datetime


def summary_of(job: Job) -> JobSummary:
    return JobSummary.model_validate(job, from_attributes=True)


@router.get("/jobs")
def list_jobs(
    window: Paging,
    actor: Caller,
    db: Transaction,
    status: Status | None = None,
    kind: Annotated[str | None, Query(description="Such as `calibration` or `study`.")] = None,
) -> Listing[JobSummary]:
    """Long work of any kind, newest first."""
    return listing_of(service.listed(db, actor, window.having(Job.status, status).having(Job.kind, kind)), summary_of)


@router.get("/jobs/{job_id}")
def get_job(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    """Ask until its `status` is neither `queued` nor `running`, then fetch its `path`."""
    return summary_of(service.find(db, actor, job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    """A job that has ended stays as it is."""
    return summary_of(service.cancel(db, actor, job_id))
