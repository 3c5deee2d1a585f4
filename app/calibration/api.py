"""Calibration over REST."""

from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, Form, UploadFile
from pydantic import Field

from app.accounts.access import Caller
from app.accounts.actor import Actor
from app.accounts.routing import api_router
from app.calibration import service
from app.calibration.results import Calibration, Density, ItemModel, Options
from app.database import Db
from app.drafts import sources
from app.errors import InvalidError
from app.jobs import service as jobs
from app.jobs.api import JobSummary, summary_of
from app.web.context import Transaction
from app.web.downloads import CsvResponse

router = api_router("Calibration")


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
    density: Annotated[Density | None, Form(description="For scores. By default, each keeps its own.")] = None,
    missing: Annotated[Literal["unknown", "absent"], Form()] = "unknown",
) -> Wanted:
    responses = (
        service.Responses(file.filename, file.file.read(), missing == "absent") if file and file.filename else None
    )
    return Wanted(
        instrument, draft, responses, Options(model=model, monotone=monotone, anchors=tuple(anchors), density=density)
    )


WantedForm = Annotated[Wanted, Depends(_wanted)]


@router.post("/calibrations", status_code=202)
def start_calibration(actor: Caller, wanted: WantedForm, db: Transaction) -> JobSummary:
    """Calibrate an `instrument` or a `draft` from a `file` of responses, or without one from its closed sessions."""
    return summary_of(service.submit(db, actor, wanted.source(db, actor), wanted.responses, wanted.options))


@router.get("/calibrations/{job_id}")
def get_calibration(job_id: str, actor: Caller, db: Transaction) -> JobDetail:
    """The job and, once it has finished, the fit and the new draft."""
    job = jobs.find(db, actor, job_id, "calibration")
    calibration, draft = service.result_of(job)
    return JobDetail(**dict(summary_of(job)), calibration=calibration, draft=draft)


@router.get("/calibrations/{job_id}/people.csv", response_class=CsvResponse)
def get_people(job_id: str, actor: Caller, db: Transaction) -> str:
    """Each person's decision and probabilities."""
    return service.people_of(jobs.find(db, actor, job_id, "calibration"))
