"""Plans in the browser: the form and the answer."""

from fastapi import Response
from markupsafe import Markup
from pydantic import ValidationError

from app.accounts.access import SignedIn
from app.errors import ConflictError, InvalidError
from app.instruments import plans
from app.instruments.instrument import Instrument
from app.planning import drawing, service, wording
from app.planning.results import MAX_SECONDS, Options
from app.web.context import Transaction
from app.web.downloads import download
from app.web.pages import Page, Pages, page_router
from app.wording import beside_its_field

router = page_router()


@router.get("/instruments/{instrument_id}/solve")
def form(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _form(page, instrument_id, service.instrument_for(db, actor, instrument_id))


@router.post("/instruments/{instrument_id}/solve")
def start(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    instrument = service.instrument_for(db, actor, instrument_id)
    try:
        job = service.submit(db, actor, instrument_id, _options(page))
    except InvalidError as error:
        return _form(page, instrument_id, instrument, error)
    return page.go(job.path)


@router.get("/plans/{job_id}")
def plan(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job, found = service.find(db, actor, job_id)
    if found is None:
        return page.show("jobs/waiting.html", job=job)
    return page.show("planning/plan.html", job=job, plan=found, wording=wording, svg=Markup(drawing.svg(found.tree)))


@router.get("/plans/{job_id}/tree.svg")
def tree(job_id: str, actor: SignedIn, db: Transaction) -> Response:
    job, found = service.find(db, actor, job_id)
    if found is None:
        raise ConflictError("The search has not finished.")
    return download(drawing.svg(found.tree), f"{job.title} strategy", ".svg", "image/svg+xml")


def _form(page: Page, instrument_id: str, instrument: Instrument, error: InvalidError | None = None) -> Response:
    return page.show(
        "planning/form.html",
        error=error,
        instrument=instrument,
        instrument_id=instrument_id,
        assumed=plans.assumed_cost(instrument),
        seconds=Options().seconds,
        most_seconds=MAX_SECONDS,
    )


def _options(page: Page) -> Options:
    try:
        return Options.model_validate({name: page.form[name] for name in Options.model_fields if page.form.get(name)})
    except ValidationError as error:
        raise beside_its_field(error.errors()) from None
