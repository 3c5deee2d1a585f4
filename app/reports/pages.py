"""Sessions as staff see them: the list, an open session live with its desk, a closed one's report, and the export."""

from typing import Annotated, Any

from fastapi import Form, Query, Response

from app.accounts import people
from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError
from app.instruments import outcomes
from app.instruments import service as instruments
from app.instruments.tables import Published
from app.reports import hasse, results
from app.reports.summary import Summary
from app.sessions import access, entering
from app.sessions.log import Log
from app.sessions.marking import delivered
from app.sessions.pages import Place, Step, Text
from app.web.context import Paging, Storage, Transaction
from app.web.downloads import streamed
from app.web.pages import Page, Pages, page_router

router = page_router()

Entered = Annotated[str, Form(max_length=200)]


@router.get("/sessions")
def sessions(page: Pages, window: Paging, actor: SignedIn, db: Transaction, instrument: str = "") -> Response:
    batch = access.listed(db, actor, window, instrument)
    used = {session.instrument_id: instruments.load(db, session.instrument_id) for session in batch.rows}
    return page.show("reports/list.html", batch=batch, instruments=used, headlines=results.headlines_of(db, batch.rows))


@router.get("/sessions/{session_id}")
def watch(
    session_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    seen: int = 0,
    revision: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    return _show(page, db, actor, access.to_see(db, actor, session_id), "", seen, revision)


@router.get("/sessions/{session_id}/desk")
def desk(session_id: str, page: Pages, actor: SignedIn, db: Transaction, seen: int = 0, item: str = "") -> Response:
    """`item` is one to enter out of turn."""
    log = access.to_change(db, actor, session_id)
    log.instrument.must_not_be_a_batch("The desk")
    return _show(page, db, actor, log, "/desk", seen, item=item)


@router.post("/sessions/{session_id}/responses")
def respond(
    session_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    step: Step,
    item: Text,
    outcome: Entered = "",
    place: Place = "",
) -> Response:
    log = access.to_change(db, actor, session_id)
    try:
        entering.respond(db, actor, log, step, item, outcome)
    except InvalidError as error:
        if not error.field or log.instrument.network or log.closings or item not in log.open_items:
            raise
        return _show(page, db, actor, log, "/desk", item=item, error=error)
    return page.go(f"/sessions/{session_id}{place or '/desk'}")


@router.post("/sessions/{session_id}/corrections")
def correct(
    session_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    step: Step,
    response: Step,
    outcome: Entered = "",
    place: Place = "",
) -> Response:
    log = access.to_change(db, actor, session_id)
    try:
        entering.correct(db, actor, log, step, response, outcome)
    except InvalidError as error:
        if not error.field or log.instrument.network:
            raise
        return _show(page, db, actor, log, place, error=error)
    return page.go(f"/sessions/{session_id}{place}", "The entry is changed.")


def _show(
    page: Page,
    db: Db,
    actor: Actor,
    whole: Log,
    place: str,
    seen: int = 0,
    revision: int | None = None,
    item: str = "",
    error: InvalidError | None = None,
) -> Response:
    """`seen` is the length of the log that a polling page already shows."""
    if whole.instrument.network:
        return page.go(f"/sessions/{whole.session.id}/console" + (f"?revision={revision}" if revision else ""))
    if whole.instrument.pooling:
        return page.go(f"/batches/{whole.session.id}" + (f"/calls?revision={revision}" if revision else ""))
    if seen == len(whole.entries):
        return Response(status_code=204)
    log = whole.as_of(revision)
    template = "reports/report.html" if log.closings else "reports/live.html"
    return page.show(
        template,
        error=error,
        place=place,
        chosen=log.instrument.item(item) if item in log.open_items else None,
        by_link=bool(log.offered and delivered(log.offered)),
        diagram=hasse.draw(log.instrument, log.belief),
        **shown(db, actor, whole, log),
    )


def shown(db: Db, actor: Actor, whole: Log, log: Log) -> dict[str, Any]:
    """What every page about a session needs. `log` is the `whole` as of the revision being read."""
    in_charge = access.may_change(actor, log.session) and len(log.entries) == len(whole.entries)
    readers = access.readers(db, log.session) if in_charge else []
    return {
        "log": log,
        "outcomes": outcomes,
        "version": db.get_one(Published, log.session.instrument_id).version,
        "revisions": whole.revisions,
        "summary": Summary(log.instrument, log.view),
        "responses": access.responses_for(actor, log),
        "in_charge": in_charge,
        "readers": readers,
        "others": [other for other in people.colleagues(db, actor) if other not in readers] if in_charge else [],
    }


@router.get("/instruments/{instrument_id}/results.csv")
def download_results(instrument_id: str, actor: SignedIn, db: Transaction, database: Storage) -> Response:
    title = instruments.find(db, actor, instrument_id).title
    return streamed(results.of_instrument(database, db, actor, instrument_id), f"{title} results", "csv")
