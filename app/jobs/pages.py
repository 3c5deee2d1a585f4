"""The list of jobs, and cancelling one. Until a job has a result, its own page shows `jobs/waiting.html`."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.jobs import service
from app.web.context import Paging, Transaction
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/jobs")
def jobs(page: Pages, window: Paging, actor: SignedIn, db: Transaction) -> Response:
    return page.show("jobs/list.html", batch=service.listed(db, actor, window))


@router.post("/jobs/{job_id}/cancel")
def cancel(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.go(service.cancel(db, actor, job_id).path)
