"""A lab's batches over REST. A batch's id is that of its session, whose routes correct, drop a round and close."""

from typing import Annotated, cast

from fastapi import Depends, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.files.plates import Reading
from app.jobs.api import JobSummary, summary_of
from app.lab import calls, forecast, service, setup, worklists
from app.lab.forecast import Forecast
from app.lab.setup import Choices, Setup
from app.sessions.api import Change
from app.sessions.log import Log, Status
from app.sessions.tables import Session
from app.web.context import Paging, Transaction
from app.web.downloads import Format, streamed
from app.web.lists import Listing, Since, listing_of

router = api_router("Batches")

Round = Annotated[int | None, Query(alias="round", ge=1, description="By default, the latest.")]


class NewBatch(Choices):
    file: UploadFile | None = Field(None, description="A table of specimens.")
    scanned: str = Field("", description="Ids, one on each line.")


class NewResults(Change):
    results: dict[str, Reading] = Field(description="By the pool's label.")


class BatchSummary(BaseModel):
    id: str
    instrument: str
    code: str = Field(description="The start of each of its labels.")
    status: Status


class BatchView(BatchSummary):
    step: int
    done: bool
    round: int | None
    pools: list[worklists.Pool] = Field(description="Of all rounds so far. Those to run now are `waiting`.")


class ForecastDetail(JobSummary):
    forecast: Forecast | None = Field(description="While the job runs, from the batches simulated so far.")


def _setup(wanted: Annotated[NewBatch, Form(media_type="multipart/form-data")], _: Caller) -> Setup:
    loaded = setup.from_file(wanted.file.filename or "The file", wanted.file.file.read()) if wanted.file else []
    choices = Choices(**wanted.model_dump(include=set(Choices.model_fields)))
    return Setup(specimens=setup.with_scanned(loaded, wanted.scanned), choices=choices)


def _summary(row: Session) -> BatchSummary:
    return BatchSummary(
        id=row.id, instrument=row.instrument_id, code=worklists.code_of(row.id), status=cast(Status, row.status)
    )


def _view(log: Log) -> BatchView:
    return BatchView(
        id=log.session.id,
        instrument=log.session.instrument_id,
        code=worklists.code_of(log.session.id),
        status=log.status,
        step=log.step,
        done=log.view.done,
        round=log.view.round,
        pools=worklists.pools_of(log),
    )


@router.post("/forecasts", status_code=202)
def start_forecast(wanted: Annotated[Setup, Depends(_setup)], actor: Caller, db: Transaction) -> JobSummary:
    """Takes what `POST /batches` does, and starts no batch."""
    return summary_of(forecast.submit(db, actor, wanted))


@router.get("/forecasts/{job_id}")
def get_forecast(job_id: str, actor: Caller, db: Transaction) -> ForecastDetail:
    """The job, and the tests and errors to expect."""
    job, _, found = forecast.find(db, actor, job_id)
    return ForecastDetail(**dict(summary_of(job)), forecast=found)


@router.post("/batches", status_code=201)
def start_batch(wanted: Annotated[Setup, Depends(_setup)], actor: Caller, db: Transaction) -> BatchView:
    """Safe to retry: if your latest batch is the same and has no result yet, that is the answer."""
    return _view(service.start(db, actor, wanted))


@router.get("/batches")
def list_batches(
    window: Paging, actor: Caller, db: Transaction, status: Status | None = None, changed_since: Since = None
) -> Listing[BatchSummary]:
    """Newest first."""
    window = window.having(Session.status, status).since(Session.active_at, changed_since)
    return listing_of(service.listed(db, actor, window), _summary)


@router.get("/batches/{batch_id}")
def get_batch(batch_id: str, actor: Caller, db: Transaction) -> BatchView:
    """Its pools, with those to run now."""
    return _view(service.to_see(db, actor, batch_id))


@router.get("/batches/{batch_id}/worklist.csv", response_class=Response)
def get_worklist(batch_id: str, actor: Caller, db: Transaction, number: Round = None) -> Response:
    """For a liquid handler: a row for each transfer."""
    return worklist_file(service.to_see(db, actor, batch_id), number)


@router.get("/batches/{batch_id}/sheet.csv", response_class=Response)
def get_sheet(batch_id: str, actor: Caller, db: Transaction, number: Round = None) -> Response:
    """A row for each pool, to fill in and upload."""
    return sheet_file(service.to_see(db, actor, batch_id), number)


@router.post("/batches/{batch_id}/uploads")
def read_results_file(batch_id: str, file: UploadFile, actor: Caller, db: Transaction) -> service.Upload:
    """Records nothing. To confirm, send the reply's `step` and `results` to `/results`."""
    return service.read_upload(service.to_change(db, actor, batch_id), file.filename or "The file", file.file.read())


@router.post("/batches/{batch_id}/results")
def add_pool_results(batch_id: str, told: NewResults, actor: Caller, db: Transaction) -> BatchView:
    """All are recorded, or none. Safe to retry."""
    return _view(service.record(db, actor, service.to_change(db, actor, batch_id), told.step, told.results))


@router.post("/batches/{batch_id}/reopen", status_code=204)
def reopen_batch(batch_id: str, actor: Caller, db: Transaction) -> None:
    """Go on with a closed batch that has pools to run, as after a correction."""
    service.reopen(db, actor, batch_id)


@router.get("/batches/{batch_id}/calls")
def get_calls(batch_id: str, actor: Caller, db: Transaction, revision: int | None = None) -> calls.Calls:
    """Each specimen's call and probability."""
    return calls.calls_of(service.to_see(db, actor, batch_id).as_of(revision))


@router.get("/batches/{batch_id}/calls.{kind}", response_class=Response)
def export_calls(batch_id: str, kind: Format, actor: Caller, db: Transaction, revision: int | None = None) -> Response:
    """The same as a table."""
    return calls_file(service.to_see(db, actor, batch_id).as_of(revision), kind, marked=False)


def worklist_file(log: Log, number: int | None) -> Response:
    pools = service.worklist(log, number)
    name = f"{worklists.code_of(log.session.id)} round {pools[0].round} worklist"
    return streamed(list(worklists.transfers(log, pools)), name, "csv", marked=False)


def sheet_file(log: Log, number: int | None) -> Response:
    pools = service.worklist(log, number)
    name = f"{worklists.code_of(log.session.id)} round {pools[0].round} results"
    return streamed(worklists.sheet(pools), name, "csv", marked=False)


def calls_file(log: Log, kind: Format, *, marked: bool) -> Response:
    name = f"{log.instrument.document.title} {worklists.code_of(log.session.id)} calls"
    return streamed(list(calls.table(log)), name, kind, marked=marked)
