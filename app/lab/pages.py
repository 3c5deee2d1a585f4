"""A lab's batches in the browser, once they have started: the rounds, their results and the calls."""

from typing import Annotated

from fastapi import Form, Query, Response, UploadFile
from pydantic import TypeAdapter

from app.accounts import people
from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import AscertainError, ConflictError, InvalidError
from app.files import plates
from app.files.plates import Reading
from app.instruments import service as instruments
from app.instruments.documents import validated
from app.lab import api, calls, handover, service, worklists
from app.lab.api import Round
from app.sessions import access
from app.sessions import service as sessions
from app.sessions.log import Conclusion, Log, Remarks
from app.sessions.pages import Step
from app.web.context import Paging, Transaction
from app.web.downloads import Format
from app.web.pages import Page, Pages, page_router
from app.wording import counted

router = page_router()

Typed = Annotated[str, Form()]
Chosen = Annotated[Reading, Form()]
_RESULTS = TypeAdapter(dict[str, Reading])
_POOL = "pool:"


@router.get("/batches")
def batches(page: Pages, window: Paging, actor: SignedIn, db: Transaction, instrument: str = "") -> Response:
    """With `instrument`, on to its batch if it has one."""
    if instrument and (own := service.listed(db, actor, window, instrument).rows):
        return page.go(f"/batches/{own[0].id}")
    batch = service.listed(db, actor, window)
    return page.show(
        "lab/list.html",
        batch=batch,
        documents={row.id: instruments.load(db, row.instrument_id).document for row in batch.rows},
        code_of=worklists.code_of,
        unstarted=[instruments.find(db, actor, instrument)] if instrument else service.unstarted(db, actor),
    )


@router.get("/batches/{batch_id}")
def bench(batch_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    log = service.to_see(db, actor, batch_id)
    if log.view.done or not access.may_change(actor, log.session):
        return report(batch_id, page, actor, db)
    return _show_round(page, actor, db, log)


def _show_round(page: Page, actor: Actor, db: Db, log: Log, error: AscertainError | None = None) -> Response:
    successors = [(user.email, f"{user.name} ({user.email})") for user in handover.successors(db, actor, log.session)]
    return _show(page, actor, log, "results" if log.view.done else "round", error, successors=successors)


@router.get("/batches/{batch_id}/worklist")
def worklist(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, number: Round = None) -> Response:
    log = service.to_see(db, actor, batch_id)
    plated, specimens = service.worklist(log, number), worklists.specimens_of(log)
    return _show(page, actor, log, "worklist", plated=plated, specimens=specimens, plates=plates)


@router.get("/batches/{batch_id}/worklist.csv")
def download_worklist(batch_id: str, actor: SignedIn, db: Transaction, number: Round = None) -> Response:
    return api.worklist_file(service.to_see(db, actor, batch_id), number)


@router.get("/batches/{batch_id}/sheet.csv")
def download_sheet(batch_id: str, actor: SignedIn, db: Transaction, number: Round = None) -> Response:
    return api.sheet_file(service.to_see(db, actor, batch_id), number)


@router.get("/batches/{batch_id}/results")
def results(batch_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show(page, actor, service.to_see(db, actor, batch_id), "results")


@router.post("/batches/{batch_id}/results")
def record(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, step: Step) -> Response:
    log = service.to_change(db, actor, batch_id)
    told = {name.removeprefix(_POOL): value for name, value in page.form.items() if name.startswith(_POOL)}
    try:
        service.record(db, actor, log, step, validated(_RESULTS, told))
    except (InvalidError, ConflictError) as error:
        stale = ConflictError(
            "Nothing was recorded: the batch changed since that page was shown. Check, and try again."
        )
        return _show_round(page, actor, db, log, error if step == log.step else stale)
    return page.go(f"/batches/{batch_id}", f"Recorded {counted(len(told), 'result')}.")


@router.post("/batches/{batch_id}/uploads")
def upload(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, file: UploadFile) -> Response:
    log = service.to_change(db, actor, batch_id)
    try:
        found = service.read_upload(log, file.filename or "The file", file.file.read())
    except InvalidError as error:
        return _show_round(page, actor, db, log, InvalidError(str(error), "file"))
    return _show(page, actor, log, "upload", found=found, name=file.filename)


@router.post("/batches/{batch_id}/corrections")
def correct(
    batch_id: str, page: Pages, actor: SignedIn, db: Transaction, step: Step, response: Step, result: Chosen
) -> Response:
    log = service.to_change(db, actor, batch_id)
    before = log.view.calls or {}
    log = sessions.correct(db, actor, log, step, response, worklists.OUTCOMES[result], Remarks())
    pools = worklists.pools_of(log)
    changed = sum(call != before[name] for name, call in (log.view.calls or {}).items())
    notice = "The result is corrected." + (f" That changed {counted(changed, 'call')}." if changed else "")
    if not log.view.done and any(pool.step == response and pool.round < (log.view.round or 0) for pool in pools):
        notice += " This round was planned before that. If it is not pipetted yet, drop it for a better one."
    return page.go(f"/batches/{batch_id}", notice)


@router.post("/batches/{batch_id}/extras")
def extra(
    batch_id: str, page: Pages, actor: SignedIn, db: Transaction, step: Step, result: Chosen, ids: Typed = ""
) -> Response:
    log = service.to_change(db, actor, batch_id)
    try:
        service.record_extra(db, actor, log, step, ids, result)
    except InvalidError as error:
        return _show(page, actor, log, "results", InvalidError(str(error), "ids"))
    return page.go(f"/batches/{batch_id}", "The extra test is recorded.")


@router.post("/batches/{batch_id}/drop-round")
def drop_round(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, step: Step) -> Response:
    sessions.drop_round(db, actor, batch_id, step)
    return page.go(f"/batches/{batch_id}", "The pools that were waiting are dropped.")


@router.post("/batches/{batch_id}/hand-over")
def hand_over(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, email: Typed = "") -> Response:
    log = service.to_change(db, actor, batch_id)
    try:
        successor = handover.hand_over(db, actor, batch_id, email)
    except InvalidError as error:
        return _show_round(page, actor, db, log, error)
    return page.go(f"/batches/{batch_id}", f"The batch is now with {successor.name}.")


@router.post("/batches/{batch_id}/close")
def close(batch_id: str, page: Pages, actor: SignedIn, db: Transaction, step: Step) -> Response:
    sessions.close(db, actor, service.to_change(db, actor, batch_id).session.id, step, Conclusion())
    return page.go(f"/batches/{batch_id}", "The report is final.")


@router.post("/batches/{batch_id}/reopen")
def reopen(batch_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.reopen(db, actor, batch_id)
    return page.go(f"/batches/{batch_id}")


@router.get("/batches/{batch_id}/calls")
def report(
    batch_id: str, page: Pages, actor: SignedIn, db: Transaction, revision: Annotated[int | None, Query(ge=1)] = None
) -> Response:
    whole = service.to_see(db, actor, batch_id)
    log = whole.as_of(revision)
    readers = access.readers(db, log.session)
    others = people.colleagues(db, actor) if access.may_change(actor, log.session) else []
    sharing = {"readers": readers, "others": [other for other in others if other not in readers], "place": ""}
    return _show(
        page, actor, log, "calls", None, revisions=whole.revisions, superseded=log.step < whole.step, **sharing
    )


@router.get("/batches/{batch_id}/calls.{kind}")
def download_calls(
    batch_id: str, kind: Format, actor: SignedIn, db: Transaction, revision: int | None = None
) -> Response:
    return api.calls_file(service.to_see(db, actor, batch_id).as_of(revision), kind, marked=True)


def _show(
    page: Page, actor: Actor, log: Log, part: str, error: AscertainError | None = None, **values: object
) -> Response:
    shared = {
        "log": log,
        "part": part,
        "path": f"/batches/{log.session.id}",
        "code": worklists.code_of(log.session.id),
        "pools": worklists.pools_of(log),
        "calls": calls.calls_of(log),
        "in_charge": access.may_change(actor, log.session),
    }
    return page.show(f"lab/{part}.html", error=error, status=0, **shared | values)
