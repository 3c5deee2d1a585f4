"""The console in the browser, and the report that it ends in."""

from typing import Annotated

from fastapi import Query, Response

from app.accounts.access import SignedIn
from app.console.advice import advise
from app.console.search import search
from app.reports.pages import shown
from app.sessions import access
from app.web.context import Transaction
from app.web.pages import Pages, page_router

router = page_router()

Words = Annotated[str, Query(max_length=200)]


@router.get("/sessions/{session_id}/console")
def console(
    session_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    q: Annotated[str | None, Query(max_length=200)] = None,
    target: Words = "",
    revision: int | None = None,
) -> Response:
    """With `q`, even an empty one, the search has the focus."""
    whole = access.to_see(db, actor, session_id)
    log = whole.as_of(revision)
    return page.show(
        "console/report.html" if log.closings else "console/console.html",
        advice=advise(log, target),
        target=target,
        q=q,
        matches=search(log.instrument, q) if q else [],
        **shown(db, actor, whole, log),
    )


@router.get("/sessions/{session_id}/console/matches")
def matches(
    session_id: str, page: Pages, actor: SignedIn, db: Transaction, q: Words = "", target: Words = ""
) -> Response:
    """The part of the console that changes as one types."""
    log = access.to_change(db, actor, session_id)
    return page.show("console/matches.html", log=log, q=q, target=target, matches=search(log.instrument, q))
