"""Studies in the browser: the form and the results."""

from fastapi import Response
from starlette.datastructures import FormData

from app.accounts.access import SignedIn
from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyChoice
from app.instruments.strategy_form import read_strategy
from app.studies import contenders, plots, service, verdict
from app.studies.api import SubjectsForm
from app.web.context import Transaction
from app.web.downloads import spreadsheet
from app.web.pages import Page, Pages, page_router

router = page_router()


@router.get("/instruments/{instrument_id}/study")
def form(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _form(page, instrument_id, service.instrument_for(db, actor, instrument_id))


@router.post("/studies/of/{instrument_id}")
def start(instrument_id: str, page: Pages, actor: SignedIn, who: SubjectsForm, db: Transaction) -> Response:
    instrument = service.instrument_for(db, actor, instrument_id)
    try:
        job = service.submit(db, actor, instrument_id, _choices(instrument, page.form), who)
    except InvalidError as error:
        return _form(page, instrument_id, instrument, error)
    return page.go(job.path)


@router.get("/studies/{job_id}")
def study(job_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    job, found = service.find(db, actor, job_id)
    if found is None:
        return page.show("jobs/waiting.html", job=job)
    return page.show("studies/results.html", job=job, study=found, plots=plots, verdict=verdict)


@router.get("/studies/{job_id}/figures.csv")
def figures(job_id: str, actor: SignedIn, db: Transaction) -> Response:
    job, found = service.find(db, actor, job_id)
    return spreadsheet(service.figures_of(found), f"{job.title} study")


def _form(page: Page, instrument_id: str, instrument: Instrument, error: InvalidError | None = None) -> Response:
    return page.show(
        "studies/form.html",
        error=error,
        instrument=instrument,
        instrument_id=instrument_id,
        letters=contenders.LETTERS,
        usual=[(strategy, contenders.name_of(instrument, strategy)) for strategy in contenders.usual(instrument)],
        subjects=contenders.usual_subjects(instrument),
    )


def _choices(instrument: Instrument, typed: FormData) -> list[StrategyChoice]:
    choices = []
    for letter in contenders.LETTERS:
        if f"with-{letter}" in typed:
            try:
                choices.append(read_strategy(typed, instrument.strategy, f"{letter}-"))
                instrument.strategy_with(choices[-1])
            except InvalidError as error:
                field = error.field if error.field in typed else f"with-{letter}"
                raise InvalidError(str(error), field) from None
    return choices
