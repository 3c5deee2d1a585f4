"""Calibration in the browser: the form, the wait, and the results."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.calibration import service
from app.calibration.api import WantedForm
from app.drafts.access import PageSource
from app.drafts.tables import Draft
from app.errors import InvalidError
from app.jobs import service as jobs
from app.web.context import Transaction
from app.web.downloads import spreadsheet
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/instruments/{source_id}/calibrate")
@router.get("/drafts/{source_id}/calibrate")
def form(source: PageSource, page: Pages) -> Response:
    source.instrument.must_not_be_a_batch("Calibration")
    return page.show("calibration/form.html", source=source)


@router.post("/calibrations")
def start(page: Pages, actor: SignedIn, wanted: WantedForm, db: Transaction) -> Response:
    source = wanted.source(db, actor)
    try:
        job = service.submit(db, actor, source, wanted.responses, wanted.options)
    except InvalidError as error:
        return page.show("calibration/form.html", source=source, error=InvalidError(str(error), "file"))
    return page.go(job.path)


@router.get("/calibrations/{job_id}")
def calibration(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job = jobs.find(db, actor, job_id, "calibration")
    found, draft_id = service.result_of(job)
    if found is None:
        return page.show("jobs/waiting.html", job=job)
    return page.show("calibration/results.html", job=job, found=found, draft=db.get(Draft, draft_id))


@router.get("/calibrations/{job_id}/people.csv")
def people(job_id: str, actor: SignedIn, db: Transaction) -> Response:
    job = jobs.find(db, actor, job_id, "calibration")
    return spreadsheet(service.people_of(job), f"{job.title} people")
