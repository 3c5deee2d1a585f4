"""What every kind of job has over REST: a status, a place in the list, and a way to cancel it."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.jobs import service
from app.jobs.tables import Job
from app.web.context import Paging, Transaction
from app.web.lists import Listing

router = APIRouter(tags=["Jobs"])


class JobSummary(BaseModel):
    id: str
    kind: str
    title: str
    status: str = Field(description="queued, running, finished, failed or cancelled.")
    progress: float
    error: str | None
    path: str = Field(description="Where its result is, both as a page and below /api/v1.")
    created_at: datetime


def summary_of(job: Job) -> JobSummary:
    return JobSummary.model_validate(job, from_attributes=True)


@router.get("/jobs")
def list_jobs(window: Paging, actor: Caller, db: Transaction) -> Listing[JobSummary]:
    batch = service.listed(db, actor, window)
    return Listing(items=list(map(summary_of, batch.rows)), next_cursor=batch.next_cursor)


@router.get("/jobs/{job_id}")
def get_job(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    return summary_of(service.find(db, actor, job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    return summary_of(service.cancel(db, actor, job_id))
