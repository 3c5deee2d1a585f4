"""The administrator's pages for one subject's data and the retention period. A name is posted, to stay out of logs."""

from typing import Annotated, Literal

from fastapi import Form, Response

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import ConflictError, InvalidError
from app.privacy import erasure, export, finding, retention
from app.web.context import Transaction
from app.web.downloads import download
from app.web.pages import Page, Pages, page_router
from app.wording import counted

router = page_router()

Text = Annotated[str, Form()]
Records = Annotated[list[str], Form(default_factory=list)]


@router.get("/privacy")
def privacy_page(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _front(page, db, actor)


@router.post("/subjects/search")
def search(page: Pages, actor: SignedIn, db: Transaction, text: Text = "") -> Response:
    try:
        return _front(page, db, actor, found=finding.search(db, actor, text))
    except InvalidError as error:
        return _front(page, db, actor, error)


@router.post("/subjects/preview")
def preview(page: Pages, actor: SignedIn, db: Transaction, record: Records, text: Text = "") -> Response:
    if not record:
        return _front(page, db, actor, InvalidError("Tick at least one record."), finding.search(db, actor, text))
    return page.show("privacy/subject.html", preview=erasure.preview(db, actor, record))


@router.post("/subjects/export")
def download_export(
    actor: SignedIn, db: Transaction, record: Records, kind: Annotated[Literal["json", "txt"], Form()] = "txt"
) -> Response:
    held = export.gather(db, actor, record)
    if kind == "json":
        return download(held.model_dump_json(indent=2), "subject", ".json", "application/json")
    return download(export.as_text(held), "subject", ".txt", "text/plain")


@router.post("/subjects/erase")
def erase(
    page: Pages, actor: SignedIn, db: Transaction, record: Records, confirmation: Text = "", same_person: Text = ""
) -> Response:
    try:
        done = erasure.erase(db, actor, record, confirmation, same_person=bool(same_person))
    except (ConflictError, InvalidError) as error:
        db.rollback()
        return page.show("privacy/subject.html", error=error, preview=erasure.preview(db, actor, record))
    return page.go("/privacy", f"Erased {counted(done.records, 'record')}, with {counted(done.sessions, 'session')}.")


@router.post("/retention/preview")
def preview_period(page: Pages, actor: SignedIn, db: Transaction, days: Annotated[int, Form()] = 0) -> Response:
    try:
        return page.show("privacy/retention.html", expiring=retention.preview(db, actor, days))
    except InvalidError as error:
        return _front(page, db, actor, error)


@router.post("/retention")
def set_period(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    days: Annotated[int | None, Form()] = None,
    sessions: Annotated[int, Form()] = 0,
) -> Response:
    retention.set_period(db, actor, days, sessions)
    return page.go("/privacy", f"Results are now kept for {days:,} days." if days else "Everything is now kept.")


def _front(
    page: Page, db: Db, actor: Actor, error: InvalidError | None = None, found: list[finding.Found] | None = None
) -> Response:
    return page.show("privacy/privacy.html", error=error, found=found, days=retention.period(db, actor))
