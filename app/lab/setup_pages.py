"""Setting a batch up in the browser: its specimens and limits, its forecast, and its start."""

from fastapi import Response, UploadFile

from app.accounts.access import SignedIn
from app.errors import InvalidError
from app.files.specimens import Listed
from app.jobs import service as jobs
from app.lab import forecast, service, setup
from app.lab.pages import Typed
from app.lab.setup import Choices, Setup
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router

router = page_router()


@router.get("/batches/new")
def new(page: Pages, actor: SignedIn, db: Transaction, like: str = "") -> Response:
    """`like` is a forecast whose limits are to be changed."""
    if like:
        _, wanted, _ = forecast.find(db, actor, like)
        return _show_new(page, wanted.choices, wanted.specimens, like=like)
    return _show_new(page, service.last_choices(db, actor), [])


@router.post("/batches")
def create(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    file: UploadFile | None = None,
    kept: Typed = "",
    scanned: Typed = "",
    like: Typed = "",
    then: Typed = "",
) -> Response:
    actor.must_examine()
    loaded: list[Listed] = []
    try:
        loaded = setup.from_file(file.filename, file.file.read()) if file and file.filename else setup.carried(kept)
        wanted = Setup(specimens=setup.with_scanned(loaded, scanned), choices=Choices.typed(page.form))
        path = (
            f"/batches/{service.start(db, actor, wanted).session.id}"
            if then == "start"
            else forecast.submit(db, actor, wanted).path
        )
    except InvalidError as error:
        return _show_new(page, None, loaded, error, like)
    if like:
        jobs.cancel(db, actor, like)
    return page.go(path)


def _show_new(
    page: Page, choices: Choices | None, kept: list[Listed], error: InvalidError | None = None, like: str = ""
) -> Response:
    typed = page.form or (choices.as_typed() if choices else setup.UNTYPED)
    carried = setup.LISTED.dump_json(kept).decode()
    return page.show("lab/new.html", error=error, form=typed, kept=kept, carried=carried, like=like, usual=choices)


@router.get("/forecasts/{job_id}")
def show_forecast(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job, wanted, found = forecast.find(db, actor, job_id)
    return page.show("lab/forecast.html", job=job, wanted=wanted, found=found)


@router.post("/forecasts/{job_id}/start")
def start_as_forecast(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    log = service.start(db, actor, forecast.find(db, actor, job_id)[1])
    jobs.cancel(db, actor, job_id)
    return page.go(f"/batches/{log.session.id}")


@router.post("/instruments/{instrument_id}/batches")
def start_published(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.go(f"/batches/{service.start_published(db, actor, instrument_id).session.id}")
