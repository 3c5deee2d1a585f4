"""Calibration over REST."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Depends, Form, UploadFile
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.actor import Actor
from app.calibration import service
from app.calibration.results import Calibration, ItemModel, Options
from app.database import Db
from app.drafts import sources
from app.errors import InvalidError
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.web.context import Paging, Transaction
from app.web.downloads import CsvResponse
from app.web.lists import Listing

router = APIRouter(tags=["Calibration"])


class JobSummary(BaseModel):
    id: str
    title: str
    status: str = Field(description="queued, running, finished, failed or cancelled.")
    progress: float
    error: str | None
    created_at: datetime


class JobDetail(JobSummary):
    calibration: Calibration | None
    draft: str | None = Field(description="The new draft, which holds the estimates.")


class Wanted(NamedTuple):
    instrument: str
    draft: str
    responses: service.Responses | None
    options: Options

    def source(self, db: Db, actor: Actor) -> sources.Source:
        if bool(self.instrument) == bool(self.draft):
            raise InvalidError("Name either an instrument or a draft.")
        return sources.find(db, actor, self.instrument or self.draft, is_draft=bool(self.draft))


def _wanted(
    anchors: Annotated[list[str], Form(default_factory=list, description="The ids of items to hold fixed.")],
    instrument: Annotated[str, Form()] = "",
    draft: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    model: Annotated[ItemModel | None, Form(description="By default, each item keeps its own.")] = None,
    monotone: Annotated[bool, Form()] = False,
    missing: Annotated[Literal["unknown", "absent"], Form()] = "unknown",
) -> Wanted:
    responses = (
        service.Responses(file.filename, file.file.read(), missing == "absent") if file and file.filename else None
    )
    return Wanted(instrument, draft, responses, Options(model=model, monotone=monotone, anchors=tuple(anchors)))


WantedForm = Annotated[Wanted, Depends(_wanted)]


def _summary(job: Job) -> JobSummary:
    return JobSummary.model_validate(job, from_attributes=True)


@router.post("/calibrations", status_code=202)
def start_calibration(actor: Caller, wanted: WantedForm, db: Transaction) -> JobSummary:
    """Calibrate an `instrument` or a `draft` from a `file` of responses, or without one from its closed sessions."""
    return _summary(service.submit(db, actor, wanted.source(db, actor), wanted.responses, wanted.options))


@router.get("/calibrations")
def list_calibrations(window: Paging, actor: Caller, db: Transaction) -> Listing[JobSummary]:
    batch = jobs.listed(db, actor, window)
    return Listing(items=list(map(_summary, batch.rows)), next_cursor=batch.next_cursor)


@router.get("/calibrations/{job_id}")
def get_calibration(job_id: str, actor: Caller, db: Transaction) -> JobDetail:
    job = jobs.find(db, actor, job_id)
    calibration, draft = service.result_of(job)
    return JobDetail(**dict(_summary(job)), calibration=calibration, draft=draft)


@router.post("/calibrations/{job_id}/cancel")
def cancel_calibration(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    return _summary(jobs.cancel(db, actor, job_id))


@router.get("/calibrations/{job_id}/people.csv", response_class=CsvResponse)
def get_people(job_id: str, actor: Caller, db: Transaction) -> str:
    """Each person's decision and probabilities."""
    return service.people_of(jobs.find(db, actor, job_id))
