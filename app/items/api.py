"""An assignment's items and exports over REST."""

from fastapi import Response
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.assignments import access
from app.assignments.access import Assigned
from app.database import Db
from app.items import amendments, exports, rescoring, statistics
from app.items.amendments import Change, Preview
from app.items.statistics import Statistics
from app.jobs import service as jobs
from app.jobs.api import JobSummary, summary_of
from app.jobs.tables import Job
from app.sessions.keys import Amendments
from app.web.context import Storage, Transaction
from app.web.downloads import CsvResponse, Format, streamed

router = api_router("Assignments")


class Scoring(BaseModel):
    amendments: Amendments = Field(description="For each faulty item the answers now accepted, or null if it is void.")
    behind: int = Field(description="The attempts that are not yet scored so.")
    job: JobSummary | None = Field(description="The job that is rescoring them.")


class ItemsView(Scoring, Statistics):
    pass


class NewDraft(BaseModel):
    draft: str
    left: list[str] = Field(description="Items to mend by hand.")


def _scoring(db: Db, assigned: Assigned, job: Job | None) -> Scoring:
    wanted = assigned.assignment.amendments or {}
    behind = len(rescoring.behind(db, assigned.assignment, wanted))
    return Scoring(amendments=wanted, behind=behind, job=summary_of(job) if job else None)


@router.get("/assignments/{assignment_id}/items")
def get_item_statistics(assignment_id: str, actor: Caller, db: Transaction) -> ItemsView:
    """How each item did in the finished attempts, and the attempts that fit the model badly."""
    assigned = access.find(db, actor, assignment_id)
    scoring = _scoring(db, assigned, rescoring.job_of(db, actor, assigned.assignment))
    return ItemsView(**dict(statistics.of(db, assigned)), **dict(scoring))


@router.post("/assignments/{assignment_id}/items/{item:path}/preview")
def preview_scoring(assignment_id: str, item: str, change: Change, actor: Caller, db: Transaction) -> Preview:
    """What a change of scoring would do. Nothing is changed."""
    return amendments.preview(db, access.find(db, actor, assignment_id), item, change)


@router.put("/assignments/{assignment_id}/items/{item:path}/scoring")
def change_scoring(assignment_id: str, item: str, change: Change, actor: Caller, db: Transaction) -> Scoring:
    """Rescore, void or restore an item in every attempt, past and future. Sending it again finishes a stopped job."""
    assigned = access.find(db, actor, assignment_id)
    return _scoring(db, assigned, rescoring.amend(db, actor, assigned, item, change))


@router.post("/assignments/{assignment_id}/draft", status_code=201)
def draft_mended_version(assignment_id: str, actor: Caller, db: Transaction) -> NewDraft:
    """Start the instrument's next version, with the new keys, and with the void items as pilots."""
    draft, left = amendments.draft_with(db, actor, access.find(db, actor, assignment_id))
    return NewDraft(draft=draft.id, left=left)


@router.get("/rescorings/{job_id}")
def get_rescoring(job_id: str, actor: Caller, db: Transaction) -> JobSummary:
    """The job that applies a change of scoring."""
    return summary_of(jobs.find(db, actor, job_id, "rescoring"))


@router.get("/assignments/{assignment_id}/results.{kind}", response_class=CsvResponse)
def export_results(assignment_id: str, kind: Format, actor: Caller, db: Transaction, database: Storage) -> Response:
    """A row for each attempt, and for each student who has made none."""
    rows = exports.table(database, access.find(db, actor, assignment_id), "results")
    return streamed(rows, "results", kind, marked=False)


@router.get("/assignments/{assignment_id}/responses.{kind}", response_class=CsvResponse)
def export_responses(assignment_id: str, kind: Format, actor: Caller, db: Transaction, database: Storage) -> Response:
    """A row for each attempt and a column for each item, as calibration reads them."""
    rows = exports.table(database, access.find(db, actor, assignment_id), "responses")
    return streamed(rows, "responses", kind, marked=False)
