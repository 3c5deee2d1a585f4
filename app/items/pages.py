"""An assignment's Items tab, the page of each item, and the exports."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import ValidationError

from app.accounts.access import SignedIn
from app.assignments import access
from app.assignments.access import Assigned
from app.database import Db
from app.errors import InvalidError, listing
from app.instruments import outcomes
from app.items import amendments, exports, rescoring, statistics
from app.items.amendments import Change
from app.items.figures import ItemFigures
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.questions.prompt import choices_of
from app.questions.schema import MultipleChoice
from app.sessions import keys
from app.web.context import Storage, Transaction
from app.web.downloads import Format, streamed
from app.web.pages import Page, Pages, page_router

router = page_router()

_SHOWN = 50
_DONE = {"rescore": "is rescored", "void": "is void", "restore": "is scored as first written"}


@router.get("/assignments/{assignment_id}/items")
def items(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, start: Annotated[int, Query(ge=0)] = 0
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    amended, job = assigned.assignment.amendments or {}, rescoring.job_of(db, actor, assigned.assignment)
    return page.show(
        "items/list.html",
        assigned=assigned,
        found=None if job else statistics.of(db, assigned),
        amended=amended,
        behind=len(rescoring.behind(db, assigned.assignment, amended)),
        job=job,
        start=start,
        end=start + _SHOWN,
    )


@router.get("/assignments/{assignment_id}/items/{name:path}")
def item(assignment_id: str, name: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_item(page, db, access.find(db, actor, assignment_id), name)


@router.post("/assignments/{assignment_id}/items/{name:path}")
def change_scoring(assignment_id: str, name: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    """Shows what would change, until the form comes back confirmed."""
    assigned = access.find(db, actor, assignment_id)
    try:
        change = _change(page, assigned, name)
        if page.form.get("confirmed"):
            job = rescoring.amend(db, actor, assigned, name, change)
            return _onward(page, assignment_id, job, f"Item {name} {_DONE[change.action]}.")
        return page.show(
            "items/preview.html",
            assigned=assigned,
            item=amendments.item_of(assigned, name),
            change=change,
            key=amendments.after(assigned, name, change).get(name),
            preview=amendments.preview(db, assigned, name, change),
        )
    except InvalidError as error:
        if not error.field:
            raise
        return _show_item(page, db, assigned, name, error)


@router.post("/assignments/{assignment_id}/rescoring")
def resume(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job = rescoring.resume(db, actor, access.find(db, actor, assignment_id))
    return _onward(page, assignment_id, job, "Every attempt is up to date.")


@router.post("/assignments/{assignment_id}/draft")
def draft(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    made, left = amendments.draft_with(db, actor, access.find(db, actor, assignment_id))
    rest = f" Still to mend by hand: {listing(left)}." if left else ""
    return page.go(f"/drafts/{made.id}", f"This is a draft of the next version. Void items are pilots in it.{rest}")


@router.get("/rescorings/{job_id}")
def progress(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job = jobs.find(db, actor, job_id, "rescoring")
    if job.result:
        return _onward(page, job.result["assignment"], None, "Every attempt is up to date.")
    return page.show("jobs/waiting.html" if job.status in jobs.OPEN else "items/stopped.html", job=job)


@router.get("/assignments/{assignment_id}/results.{kind}")
def results(assignment_id: str, kind: Format, actor: SignedIn, db: Transaction, database: Storage) -> Response:
    assigned = access.find(db, actor, assignment_id)
    return streamed(exports.table(database, assigned, "results"), f"{assigned.assignment.title} results", kind)


@router.get("/assignments/{assignment_id}/responses.{kind}")
def responses(assignment_id: str, kind: Format, actor: SignedIn, db: Transaction, database: Storage) -> Response:
    assigned = access.find(db, actor, assignment_id)
    return streamed(exports.table(database, assigned, "responses"), f"{assigned.assignment.title} responses", kind)


def _onward(page: Page, assignment_id: str, job: Job | None, done: str) -> Response:
    return page.go(f"/assignments/{assignment_id}/items", "" if job else done)


def _change(page: Page, assigned: Assigned, name: str) -> Change:
    """Ticked choices are each a right answer, or together one where several are to be picked. So is each line."""
    question, action = amendments.item_of(assigned, name).question, page.form.get("action")
    values = [str(value) for value in page.form.getlist("key")]
    key: list[object] = [*values] if choices_of(question) else [*"\n".join(values).splitlines()]
    if isinstance(question, MultipleChoice):
        key = [values, *(keys.key_of(question) if page.form.get("keep") else [])]
    try:
        return Change.model_validate({"action": action, "key": key if action == "rescore" else []})
    except ValidationError:
        raise InvalidError("Give up to 100 answers, of up to 200 characters each.", "key") from None


def _show_item(page: Page, db: Db, assigned: Assigned, name: str, error: InvalidError | None = None) -> Response:
    shown, amended = amendments.item_of(assigned, name), assigned.assignment.amendments or {}
    figures = next((one for one in statistics.of(db, assigned).items if one.id == name), ItemFigures(id=name))
    return page.show(
        "items/item.html",
        error=error,
        assigned=assigned,
        item=shown,
        figures=figures,
        amended=amended,
        key=amended.get(name) or keys.key_of(shown.question) if shown.question and amendments.has_key(shown) else None,
        outcomes=outcomes,
    )
