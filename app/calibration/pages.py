"""Calibration in the browser: the form, the wait, and the results."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.calibration import service
from app.calibration.api import WantedForm
from app.drafts.access import PageSource
from app.drafts.tables import Draft
from app.errors import InvalidError
from app.jobs import service as jobs
from app.web.context import Paging, Transaction
from app.web.downloads import spreadsheet
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/instruments/{source_id}/calibrate")
@router.get("/drafts/{source_id}/calibrate")
def form(source: PageSource, page: Pages) -> Response:
    return page.show("calibration/form.html", source=source)


@router.post("/calibrations")
def start(page: Pages, actor: SignedIn, wanted: WantedForm, db: Transaction) -> Response:
    source = wanted.source(db, actor)
    try:
        job = service.submit(db, actor, source, wanted.responses, wanted.options)
    except InvalidError as error:
        return page.show("calibration/form.html", source=source, error=InvalidError(str(error), "file"))
    return page.go(f"/calibrations/{job.id}")


@router.get("/calibrations")
def calibrations(page: Pages, window: Paging, actor: SignedIn, db: Transaction) -> Response:
    return page.show("calibration/list.html", batch=jobs.listed(db, actor, window))


@router.get("/calibrations/{job_id}")
def calibration(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job = jobs.find(db, actor, job_id)
    found, draft_id = service.result_of(job)
    if found is None:
        return page.show("calibration/waiting.html", job=job)
    return page.show("calibration/results.html", job=job, found=found, draft=db.get(Draft, draft_id))


@router.post("/calibrations/{job_id}/cancel")
def cancel(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.go(f"/calibrations/{jobs.cancel(db, actor, job_id).id}")


@router.get("/calibrations/{job_id}/people.csv")
def people(job_id: str, actor: SignedIn, db: Transaction) -> Response:
    job = jobs.find(db, actor, job_id)
    return spreadsheet(service.people_of(job), f"{job.title} people")
