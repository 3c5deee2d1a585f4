"""Studies over REST."""

from typing import Annotated, Literal

from fastapi import Depends, Form, UploadFile
from pydantic import Json, TypeAdapter

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.calibration.service import Responses
from app.instruments.documents import validated
from app.instruments.strategies import StrategyChoice
from app.jobs.api import JobSummary, summary_of
from app.studies import service
from app.studies.results import Study
from app.web.context import Transaction
from app.web.downloads import CsvResponse

router = api_router("Studies")

_CHOICES: TypeAdapter[list[StrategyChoice]] = TypeAdapter(Json[list[StrategyChoice]])


class StudyJob(JobSummary):
    study: Study | None


def _subjects(
    subjects: Annotated[int | None, Form(description="How many to simulate, where there is no file.")] = None,
    file: UploadFile | None = None,
    missing: Annotated[Literal["unknown", "absent"], Form()] = "unknown",
    seed: Annotated[int, Form()] = 0,
) -> service.Subjects:
    responses = Responses(file.filename, file.file.read(), missing == "absent") if file and file.filename else None
    return service.Subjects(subjects, responses, seed)


SubjectsForm = Annotated[service.Subjects, Depends(_subjects)]


@router.post("/studies", status_code=202)
def start_study(
    actor: Caller,
    instrument: Annotated[str, Form()],
    who: SubjectsForm,
    db: Transaction,
    strategies: Annotated[str, Form(description="A JSON list. The others are compared with the first.")] = "",
) -> JobSummary:
    """Compare strategies on simulated subjects, or on a `file` of recorded responses."""
    choices = validated(_CHOICES, strategies) if strategies else None
    return summary_of(service.submit(db, actor, instrument, choices, who))


@router.get("/studies/{job_id}")
def get_study(job_id: str, actor: Caller, db: Transaction) -> StudyJob:
    """The job and the figures of each strategy."""
    job, study = service.find(db, actor, job_id)
    return StudyJob(**dict(summary_of(job)), study=study)


@router.get("/studies/{job_id}/figures.csv", response_class=CsvResponse)
def get_figures(job_id: str, actor: Caller, db: Transaction) -> str:
    """A row for each figure, with its interval."""
    return service.figures_of(service.find(db, actor, job_id)[1])
